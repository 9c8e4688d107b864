"""A rule-search episode as one record, sized for the largest arguments."""

from typing import Any

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, records
from ggr_gym.envs.rule_writing.sizes import LARGEST, Sizes
from ggr_gym.rules.engine.encoding import RuleCode

EMPTY = -1
"""A slot with no symbol in it."""
MAX_PIECES = 32


def new_episodes(count: int, sizes: Sizes, equal_length: bool) -> Array:
    slots = LARGEST.max_variables + LARGEST.max_words + LARGEST.max_literals
    episodes = records(
        count,
        # The arguments.
        max_variables=int,
        max_symbols=int,
        slot_count=int,
        equal_length=int,
        max_input=int,
        max_output=int,
        # The problem.
        task=int,  # also the root of its trie
        target=int,
        length=int,  # of the target's input
        wanted_length=int,  # of its output
        # Progress.
        read=int,  # tokens of the input that the pattern covers
        symbols=int,  # on the right side
        call_symbols=int,  # in the open call
        call_nests=bool,  # that call holds another
        call_tokens=int,  # in that call's input, for the target
        call_node=int,  # where that input leads in the trie
        written=int,  # tokens of the output reproduced so far, or MISSING after a mismatch
        piece_count=int,
        candidate_count=int,
        changed=bool,  # the mask and the hints are out of date
        unscored=bool,  # the episode has ended, and awaits its reward
        forfeited=bool,  # it ended on a masked action
        advanced=float,  # by `progress_reward`
        charged=float,  # by `hint_reward`
        # The outcome.
        is_success=bool,
        ungraded=bool,  # it has its reward, and awaits its score
        err=float,  # the rule's Err_β
        rho=float,  # the rule's relative Err_β
        confirmed=int,
        score=float,
        # The cursor and the expert.
        failed=bool,  # an item did not continue the output
        may_grow=bool,
        may_copy=bool,
        aimed=bool,  # the expert has chosen its rule
        calls_pairs=bool,  # that rule has calls of several symbols
        best=float,  # its quality
        aim=("i1", LARGEST.max_input),  # its verb for each input token
        shown_count=int,
        shown=("i4", LARGEST.pairs),  # the examples shown beside the target
        ranks=("i4", LARGEST.pairs),
        spelled=("i4", LARGEST.pairs),  # the symbols of a call of each, or 0 if that is no call
        callees=("i4", LARGEST.max_variables),  # the example that each variable's value is
        # The rule. Its `codes` are the first of the long fields.
        **rule_fields(),
        # The target, the hints, and the actions that take whole spans.
        pieces=("i4", MAX_PIECES),  # short examples whose output occurs in the target's output
        candidates=("i4", MAX_PIECES),  # the pieces that the open call could still become
        text=("i4", LARGEST.max_input + slots),  # the input, then each slot's token
        wanted=("i4", LARGEST.max_output),
        call_slots=("i2", LARGEST.max_input),  # the symbols of the open call
        slots=("i4", slots),  # the code of each slot's symbol
        value_start=(int, slots),  # where the tokens that it stands for lie in `text`
        value_length=(int, slots),
        in_pattern=("i1", slots),
        in_output=("i1", slots),
        # shares[i, j]: the share of the output that T(text[i:j]) covers, or −1 if it is unknown
        shares=("f4", (LARGEST.max_input, LARGEST.max_input + 1)),
    )
    episodes["max_variables"], episodes["max_symbols"] = sizes.max_variables, sizes.max_symbols
    episodes["slot_count"] = sizes.max_variables + sizes.max_words + sizes.max_literals
    episodes["max_input"], episodes["max_output"] = sizes.max_input, sizes.max_output
    episodes["equal_length"] = equal_length
    return episodes


def used_by_cursor(episodes: Array, sizes: Sizes) -> list[Array]:
    """The parts of the records that the cursor reads. They are a tenth of the whole."""
    lengths = {
        "text": sizes.max_input,
        "wanted": sizes.max_output,
        "value_start": sizes.max_variables,
        "value_length": sizes.max_variables,
    }
    others = (episodes[name][:, :length] for name, length in lengths.items())
    return [through_codes(episodes, sizes), *others]


def through_codes(written: Array, sizes: Sizes) -> Array:
    """The bytes of each record, up to the last of its `codes` that a rule of these sizes uses."""
    fields: Any = written.dtype.fields
    codes, offset = fields["codes"]
    used = (sizes.max_input + 3 * sizes.max_symbols) * codes.base.itemsize
    return written.view(np.uint8).reshape(*written.shape, -1)[..., : offset + used]


def rule_fields() -> dict[str, Any]:
    """`codes[:pattern_end]` is the pattern, and `codes[pattern_end:rule_end]` the right side."""
    return {
        "pattern_end": int,
        "rule_end": int,
        "variable_count": int,
        "variables": ("i4", (LARGEST.max_variables, 4)),
        "codes": ("i4", LARGEST.max_input + 3 * LARGEST.max_symbols),
    }


@jitable
def code_of(written: Record, members: Array) -> RuleCode:
    return RuleCode(
        written.codes[: written.pattern_end],
        written.codes[written.pattern_end : written.rule_end],
        written.variables[: written.variable_count],
        members,
    )


@jitable
def call_limit(episode: Record) -> int:
    """The most symbols that the open call, or the next one, may have."""
    room = episode.max_symbols - episode.symbols + episode.call_symbols
    return int(min(room, episode.pattern_end - 1 + episode.equal_length))
