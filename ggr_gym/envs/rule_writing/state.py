"""The state of an episode that writes a rule. Each class holds the fields of one owner.

Every array has room for the largest arguments, so that all arguments share one compiled code.
"""

from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, Records, array, records
from ggr_gym.envs.rule_writing.sizes import LARGEST, Sizes
from ggr_gym.rules.engine.encoding import RuleCode

EMPTY = -1
"""A slot with no symbol in it."""
MAX_PIECES = 32
_SLOTS = LARGEST.max_variables + LARGEST.max_words + LARGEST.max_literals


class WrittenRule(Record):
    """A rule in the codes of rules/engine/encoding.py."""

    pattern_end: int  # `codes[:pattern_end]` is the pattern
    rule_end: int  # `codes[pattern_end:rule_end]` is the right side
    variable_count: int  # the rows of `variables` that are in use
    # A row for each variable: its shortest and longest match, its class, and its position.
    variables: Array = array(np.int32, LARGEST.max_variables, 4)
    codes: Array = array(np.int32, LARGEST.max_input + 3 * LARGEST.max_symbols)  # its symbols


class Problem(Record):
    """The target example, and the limits of a rule about it. Neither changes during a rule."""

    max_variables: int  # in a rule
    max_symbols: int  # on a right side
    max_input: int  # tokens in the input of a pair that is shown
    max_output: int  # tokens in its output
    equal_length: int  # 1 if a call may be as long as the pattern, and otherwise 0
    task: int  # the language, which is also the root of the trie of its inputs
    target: int  # the example
    length: int  # of the target's input
    wanted_length: int  # of its output
    may_copy: bool  # some token of the language stands in both an input and an output
    text: Array = array(np.int32, LARGEST.max_input + _SLOTS)  # its input, then each slot's token
    wanted: Array = array(np.int32, LARGEST.max_output)  # its output
    # shares[i, j] is the share of the output that T(text[i:j]) covers, or −1 if that is unknown.
    shares: Array = array(np.float32, LARGEST.max_input, LARGEST.max_input + 1)


class Draft(Problem, WrittenRule):
    """How far the rule so far reproduces the target. Both action sets keep this up to date."""

    read: int  # tokens of the input that the pattern covers
    written: int  # tokens of the output that are reproduced, or MISSING after a mismatch
    symbols: int  # on the right side
    value_start: Array = array(np.int64, _SLOTS)  # where each variable's or slot's tokens lie
    value_length: Array = array(np.int64, _SLOTS)  # and how many they are, in `text`


class CursorState(Record):
    """What the cursor's actions keep."""

    failed: bool  # an item did not continue the output
    may_grow: bool  # the pattern ends in a variable, which can take the next token too
    advanced: float  # what `progress_reward` has paid for this rule
    hint_balance: float  # what `hint_reward` has paid for it, less its deposit
    shown_count: int  # the pairs that are shown beside the target
    shown: Array = array(np.int32, LARGEST.pairs)  # the example that each of them is
    ranks: Array = array(np.int32, LARGEST.pairs)  # how closely each is related to the target
    spelled: Array = array(np.int32, LARGEST.pairs)  # the symbols of a call of each, or 0 if none
    callees: Array = array(np.int32, LARGEST.max_variables)  # the example that each value is


class SpanState(Record):
    """What the span actions keep. A slot holds a variable or a token that an action can write."""

    changed: bool  # the mask and the hints are out of date
    slot_count: int  # the variables come first, then input words, then output literals
    call_symbols: int  # in the call that is open
    call_tokens: int  # in that call's input, for the target
    call_node: int  # where that input leads in the trie
    call_nests: bool  # that call holds another
    piece_count: int  # the items of `pieces` that are in use
    candidate_count: int  # those of `candidates`
    slots: Array = array(np.int32, _SLOTS)  # the code of each slot's symbol, or EMPTY
    in_pattern: Array = array(np.int8, _SLOTS)  # whether the pattern has that symbol
    in_output: Array = array(np.int8, _SLOTS)  # whether the right side has it
    call_slots: Array = array(np.int16, LARGEST.max_input)  # the symbols of the open call
    pieces: Array = array(np.int32, MAX_PIECES)  # short examples whose output is in the target's
    candidates: Array = array(np.int32, MAX_PIECES)  # the pieces that the open call could become


class ExpertState(Record):
    """The rule that the expert has chosen for the target."""

    has_best: bool  # it has searched, so the other fields hold
    best_quality: float  # of that rule
    calls_pairs: bool  # it has calls of several symbols
    best_pattern: Array = array(np.int8, LARGEST.max_input)  # its verb for each input token


class Outcome(Record):
    """What became of the rule."""

    forfeited: bool  # it ended on a masked action
    awaits_reward: bool  # it has just ended
    awaits_score: bool  # it has its reward, and may score above 0
    is_success: bool  # it reproduces the target, and holds beyond it
    err: float  # its Err_β
    rho: float  # its relative Err_β
    confirmed: int  # the examples whose output it gives
    score: float  # from 0 to 1


class Episode(Draft, CursorState, SpanState, ExpertState, Outcome):
    """One record holds every part, since a kernel takes that as one pointer."""


def new_episodes(count: int, sizes: Sizes, equal_length: bool) -> Records[Episode]:
    episodes = records(Episode, count)
    episodes["max_variables"] = sizes.max_variables
    episodes["max_symbols"] = sizes.max_symbols
    episodes["max_input"] = sizes.max_input
    episodes["max_output"] = sizes.max_output
    episodes["equal_length"] = equal_length
    episodes["slot_count"] = sizes.max_variables + sizes.max_words + sizes.max_literals
    return episodes


def used_by_cursor(episodes: Records[Episode], sizes: Sizes) -> list[Array]:
    """The parts of the records that the cursor reads. They are a tenth of the whole."""
    lengths = {
        "codes": _codes_used(sizes),
        "text": sizes.max_input,
        "wanted": sizes.max_output,
        "value_start": sizes.max_variables,
        "value_length": sizes.max_variables,
    }
    long_fields = [episodes[name][:, :length] for name, length in lengths.items()]
    return [_bytes_through(episodes, "shown", "ranks", "spelled", "variables"), *long_fields]


def used_by_rules(rules: Records[Records[WrittenRule]], sizes: Sizes) -> Array:
    """The bytes of each rule, up to the last of its `codes` that a rule of these sizes uses."""
    unused = rules["codes"].shape[-1] - _codes_used(sizes)
    whole = _bytes_through(rules, "codes")
    return whole[..., : whole.shape[-1] - unused * rules["codes"].itemsize]


def _codes_used(sizes: Sizes) -> int:
    return sizes.max_input + 3 * sizes.max_symbols  # a symbol may have a bracket on each side


def _bytes_through(stored: Array, *names: str) -> Array:
    """The front of each record, as far as it holds these fields and every smaller one."""
    fields: Any = stored.dtype.fields
    end = max(fields[name][1] + fields[name][0].itemsize for name in names)
    return stored.view(np.uint8).reshape(*stored.shape, -1)[..., :end]


@jitable
def code_of(written: WrittenRule, members: Array) -> RuleCode:
    return RuleCode(
        written.codes[: written.pattern_end],
        written.codes[written.pattern_end : written.rule_end],
        written.variables[: written.variable_count],
        members,
    )


@jitable
def call_limit(episode: Episode) -> int:
    """The most symbols that the open call, or the next one, may have."""
    room = episode.max_symbols - episode.symbols + episode.call_symbols
    return int(min(room, episode.pattern_end - 1 + episode.equal_length))
