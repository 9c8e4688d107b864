"""The expert: of the rules that reproduce a target, the one that does best on all the data.

It tries each way to turn promising spans into variables, and gives each pattern its cheapest right
side. It then plays that pattern.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing import cursor, items
from ggr_gym.envs.rule_writing.evidence import output_share, study_spans, target_share
from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, GROW, KEEP, START, WRITE
from ggr_gym.envs.rule_writing.partial_rules import load_target
from ggr_gym.envs.rule_writing.shown_pairs import SCATTERED, SPAN, choose_pairs
from ggr_gym.envs.rule_writing.sizes import LARGEST
from ggr_gym.envs.rule_writing.state import Episode, code_of
from ggr_gym.rules.engine.encoding import flip
from ggr_gym.rules.engine.table import MISSING, Examples, TaskRange
from ggr_gym.rules.error.tally import relative_error
from ggr_gym.rules.error.trial import Trial, run_trial

_MOST_PATTERNS = 400
_COSTS = np.array([0, 0, 0, 6, 2, 3, 5])  # of an item, by verb
_SYMBOL_PRICE = 0.001
_LITERAL_SIZE = 3  # more than a variable, so that a variable wins where the data cannot tell
_TIE = 1e-9  # the last bits of a power differ between processors, and must decide nothing


class Search(NamedTuple):
    examples: Examples
    tasks: Records[TaskRange]
    members: Array
    may_copy: Array
    beta: float
    hidden_pairs: int  # if not 0, it may call so many pairs in place of those that are shown
    # Scratch space.
    candidate: Records[Episode]  # one episode
    trial: Trial
    usable: Array  # the spans that may become variables
    spans: Array  # the start and end of each variable of the candidate
    plan: Array  # for each output position: the cost of the rest, and its first verb and index


def scratch() -> tuple[Array, Array, Array]:
    return (
        np.zeros((LARGEST.max_input, LARGEST.max_input + 1), np.bool_),
        np.zeros((LARGEST.max_variables + 1, 2), np.int64),
        np.zeros((LARGEST.max_output + 1, 3), np.int64),
    )


@kernel
def find_best_rule(search: Search, episode: Episode) -> None:
    """Fill in the episode's `ExpertState`.

    A depth-first search tries each set of disjoint usable spans as the variables. For each it
    writes the cheapest right side that gives the target, and tries that rule on all the pairs.
    """
    candidate = search.candidate[0]
    chosen = search.spans
    _prepare(search, episode)
    episode.has_best = True
    episode.best_quality = 0
    best = -np.inf
    depth = 0
    is_new = True
    patterns = 0
    while depth >= 0 and patterns < _MOST_PATTERNS:
        if is_new:
            patterns += 1
            for calls_pairs in range(2):
                if _write_candidate(search, episode, depth, calls_pairs):
                    task = search.tasks[episode.task]
                    rule = code_of(candidate, search.members)
                    confirmed = run_trial(search.examples, task, rule, search.trial)
                    rho = relative_error(search.trial.tally, search.beta)
                    merit = quality(rho, confirmed + 1) - _SYMBOL_PRICE * _size(candidate)
                    if merit > best + _TIE:
                        best = merit
                        episode.best_quality = quality(rho, confirmed)
                        _remember(episode, chosen[:depth], calls_pairs)
            chosen[depth, 0] = chosen[depth - 1, 1] if depth else 0
            chosen[depth, 1] = episode.length + 1
        is_new = depth < episode.max_variables and _next_span(search.usable, episode, chosen[depth])
        depth += 1 if is_new else -1


@jitable
def _size(candidate: Episode) -> float:
    """Of its literals and its variables."""
    size = 0
    for code in candidate.codes[: candidate.rule_end]:
        if code >= 0:
            size += _LITERAL_SIZE
        elif code <= flip(0):
            size += 1
    return size


@jitable
def _prepare(search: Search, episode: Episode) -> None:
    """A span is usable if its output fits, it is copied, or it is a word of a pair that fits."""
    examples = search.examples
    candidate = search.candidate[0]
    if search.hidden_pairs:
        episode.may_copy = search.may_copy[episode.task]
        choose_pairs(
            examples, search.tasks[episode.task], episode, search.hidden_pairs, 0.0, SCATTERED
        )
    study_spans(examples, episode)
    for start in range(episode.length):
        episode.best_pattern[start] = KEEP
        for end in range(start + 1, episode.length + 1):
            is_copied = (
                episode.may_copy and target_share(episode, episode.text, start, end - start) > 0
            )
            search.usable[start, end] = is_copied or episode.shares[start, end] > 0
    for index in range(episode.shown_count):
        pair = examples.rows[episode.shown[index]]
        candidate.shown[index] = episode.shown[index]
        candidate.ranks[index] = episode.ranks[index]
        if SCATTERED < episode.ranks[index] < SPAN and output_share(episode, examples.tokens, pair):
            for start in range(episode.length):
                search.usable[start, start + 1] |= (
                    pair.input_bits >> (episode.text[start] & 63)
                ) & 1 > 0
    candidate.shown_count, candidate.may_copy = episode.shown_count, episode.may_copy


@jitable
def _next_span(usable: Array, episode: Episode, span: Array) -> bool:
    """Move a span to the next usable one: shorter, or else further on."""
    while span[0] < episode.length:
        span[1] -= 1
        if span[1] == span[0]:
            span[0] = span[0] + 1
            span[1] = episode.length + 1
        elif usable[span[0], span[1]]:
            return True
    return False


@jitable
def _remember(episode: Episode, chosen: Array, calls_pairs: int) -> None:
    episode.calls_pairs = calls_pairs > 0
    episode.best_pattern[: episode.length].fill(KEEP)
    for variable in range(len(chosen)):
        episode.best_pattern[chosen[variable, 0] : chosen[variable, 1]].fill(GROW)
        episode.best_pattern[chosen[variable, 0]] = START


@jitable
def _write_candidate(search: Search, episode: Episode, variables: int, calls_pairs: int) -> bool:
    """Returns whether the candidate is a new, whole rule that uses each of its variables."""
    examples = search.examples
    candidate = search.candidate[0]
    if calls_pairs and not variables:
        return False
    load_target(examples, candidate, episode.task, episode.target)
    variable = 0
    for position in range(candidate.length):
        is_inside = variable < variables and search.spans[variable, 0] <= position
        verb = KEEP
        if is_inside:
            verb = START if search.spans[variable, 0] == position else GROW
        cursor.read(examples, candidate, verb, 0)
        if is_inside and search.spans[variable, 1] == position + 1:
            variable += 1
    _plan(examples, candidate, calls_pairs, search.plan)
    has_pair = False
    while candidate.written < candidate.wanted_length and not candidate.failed:
        verb, index = search.plan[candidate.written, 1], search.plan[candidate.written, 2]
        has_pair |= verb == CALL_PAIR
        if not items.is_well_formed(candidate, verb, index):
            return False
        items.write(examples, candidate, verb, index)
    used = 0
    for code in candidate.codes[candidate.pattern_end : candidate.rule_end]:
        if code <= flip(0):
            used |= 1 << flip(code)
    return not candidate.failed and used == (1 << variables) - 1 and has_pair == calls_pairs


@kernel
def _plan(examples: Examples, episode: Episode, calls_pairs: int, plan: Array) -> None:
    """The cheapest items for the rest of the output, from its end backwards."""
    plan[episode.wanted_length, 0] = 0
    for position in range(episode.wanted_length - 1, episode.written - 1, -1):
        best = plan[position]
        best[0] = _COSTS[WRITE] + plan[position + 1, 0]
        best[1] = WRITE
        best[2] = 0
        for verb in range(CALL, CALL_PAIR + calls_pairs):
            for index in range(
                episode.shown_count if verb == CALL_PAIR else episode.variable_count
            ):
                if items.is_well_formed(episode, verb, index):
                    length = items.covers(examples, episode, verb, index, position)
                    if length and _COSTS[verb] + plan[position + length, 0] < best[0]:
                        best[0] = _COSTS[verb] + plan[position + length, 0]
                        best[1] = verb
                        best[2] = index


@jitable
def next_move(search: Search, episode: Episode) -> tuple[int, int]:
    """The verb and the index that the cursor should take. MISSING if the rule is past help."""
    if not episode.has_best:
        find_best_rule(search, episode)
    if episode.read < episode.length:
        return episode.best_pattern[episode.read], 0
    if not 0 <= episode.written < episode.wanted_length:
        return MISSING, 0
    items.resolve(search.examples, episode)
    _plan(search.examples, episode, int(episode.calls_pairs), search.plan)
    return search.plan[episode.written, 1], search.plan[episode.written, 2]


@jitable
def legal_action(table: Array, mask: Array, verb: int, index: int, fallback: int) -> int:
    """That action if it is legal, else the one of the verb `fallback`, else the first legal one.

    `table` has the verb and the index of each action.
    """
    plain = MISSING
    for action in range(len(table)):
        if mask[action]:
            if table[action, 0] == verb and table[action, 1] == index:
                return action
            if plain == MISSING or table[action, 0] == fallback:
                plain = action
    return plain


@kernel
def choose_actions(
    search: Search,
    episodes: Records[Episode],
    table: Array,
    masks: Array,
    done: Array,
    actions: Array,
) -> None:
    for row in range(len(actions)):
        verb, index = (MISSING, 0) if done[row] else next_move(search, episodes[row])
        actions[row] = legal_action(table, masks[row], verb, index, MISSING)


@jitable
def quality(rho: float, confirmed: int) -> float:
    """What a score compares: the inputs confirmed besides the target, times (1 − ρ)⁴."""
    return max(0, confirmed - 1) * math.pow(1 - rho, 4.0)
