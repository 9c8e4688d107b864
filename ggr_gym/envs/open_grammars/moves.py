"""The rules of the game: what an action does, what is shown, and how the result is judged."""

from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, accessor, copy, fill, jitable, kernel, records
from ggr_gym.envs.core import rng as chance
from ggr_gym.envs.open_grammars import generator, mutations
from ggr_gym.envs.open_grammars.generator import HELD_OUT, LONGEST_HELD_OUT, Problems, Scratch
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import ERROR_PRICES, PRICE_OF_A_SYMBOL, Deriver, Pairs
from ggr_gym.rules.grammar_tables.table import (
    IN_CLASS,
    MOST_ITEMS,
    OPERATOR_SHAPES,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    UNUSED,
)

OFFERED = 12
DRAWN = 32
"""Random revisions for each step. Those that are not far worse are offered."""
WAIT, STOP, ACCEPT = range(3)
EMPTY = ACCEPT + OFFERED
PROMOTE, TOGGLE, RESHAPE = range(EMPTY + 1, EMPTY + 4)
SELECT = RESHAPE + OPERATOR_SHAPES
"""After one action for each row comes one for each item to append."""
LEFT, SELECTED, WRONG, ERROR, GRAMMAR_SIZE, STATUS = range(6)
LEGAL, WAITS, STOPS, BY_HAND, CHANGE, GROWTH, MENDED, SPOILT, NEW_RULES, HINTS = range(10)
_NO_WORD = -2
_RADIX = 1_000_003


class State(NamedTuple):
    """By row."""

    episodes: Array
    streams: Array
    errors: Array
    revised: Array  # the word whose rules each proposal changes
    grammars: Array
    proposals: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Work(NamedTuple):
    deriver: Deriver
    errors: Array
    held_out: Scratch
    wanted: Array
    stream: Array
    depth: int
    steps: int


def new_episodes(size: int) -> Array:
    return records(size, first_cost=int, cost=int, score=float, is_success=np.bool_)


@kernel
def start(
    made: Problems, all_pairs: Pairs, state: State, work: Work, rows: Array, slots: Array
) -> None:
    for index, row in enumerate(rows):
        slot = slots[index]
        pairs = _of_slot(all_pairs, slot)
        copy(made.inputs[slot], pairs.inputs)
        fit.index_pairs(pairs, made.outputs[slot])
        table.clear(state.grammars[row])
        state.streams[row, 0] = chance.scramble(made.streams[slot, 0])
        state.status[row, LEFT] = work.steps
        state.status[row, SELECTED] = 0
        _show(pairs, made.outputs[slot], state, work, row, mutations.EVERY_WORD)
        episode = state.episodes[row]
        episode.first_cost = episode.cost
        episode.score = 0
        episode.is_success = False
        state.reward[row] = 0
        state.done[row] = False


@kernel
def step(
    made: Problems,
    all_pairs: Pairs,
    slots: Array,
    state: State,
    work: Work,
    rows: Array,
    actions: Array,
) -> None:
    for row in rows:
        action = actions[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.done[row] = True
            continue
        episode, slot = state.episodes[row], slots[row]
        before = episode.cost
        word = _revise(state, row, action)
        state.status[row, LEFT] -= 1
        _show(_of_slot(all_pairs, slot), made.outputs[slot], state, work, row, word)
        state.reward[row] = (before - episode.cost) / episode.first_cost
        if action == STOP or not state.status[row, LEFT]:
            state.done[row] = True
            episode.is_success = state.status[row, WRONG] == 0
            work.stream[0] = made.streams[slot, 0]
            episode.score = _accuracy(made.sketches[slot], state.grammars[row], work)


@accessor
def _of_slot(pairs: Pairs, slot: int) -> Pairs:
    return Pairs(pairs.inputs[slot], pairs.sizes[slot], pairs.places[slot], pairs.has_word[slot])


@jitable
def _revise(state: State, row: int, action: int) -> int:
    """Returns the word whose rules have changed."""
    sketch, selected = state.grammars[row], state.status[row, SELECTED]
    rule = sketch[selected]
    if action >= SELECT + len(sketch):
        edits.insert(rule, rule[SIZE], item_of(action, len(sketch)))
    elif action >= SELECT:
        state.status[row, SELECTED] = action - SELECT
        return _NO_WORD
    elif action >= RESHAPE:
        edits.reshape(sketch, selected, action - RESHAPE)
    elif action == TOGGLE:
        rule[IN_CLASS] = 1 - rule[IN_CLASS]
    elif action == PROMOTE:
        edits.rerank(sketch, selected, 0)
    elif action == EMPTY:
        edits.empty(rule)
    elif action >= ACCEPT:
        first = (action - ACCEPT) * len(sketch)
        copy(state.proposals[row, first : first + len(sketch)], sketch)
        return int(state.revised[row, action - ACCEPT])
    else:
        return _NO_WORD
    return int(selected // ROWS_OF_A_WORD)


@kernel
def foresee(state: State, rows: Array, outcomes: Array) -> None:
    """Two episodes with one grammar count as one, though they would draw other proposals."""
    for index, row in enumerate(rows):
        sketch = state.grammars[row]
        standing = _content(sketch)
        for action in range(outcomes.shape[1]):
            outcomes[index, action] = standing + action
            if ACCEPT <= action < EMPTY and state.mask[row, action]:
                first = (action - ACCEPT) * len(sketch)
                outcomes[index, action] = _content(state.proposals[row, first:][: len(sketch)])
            elif action >= EMPTY:
                outcomes[index, action] += outcomes.shape[1] * state.status[row, SELECTED]


@jitable
def _content(sketch: Array) -> int:
    content = 0
    for row in range(len(sketch)):
        if sketch[row, SHAPE] != UNUSED:
            own = row
            for number in sketch[row]:
                own = own * _RADIX + number
            content += chance.digest(own, 0)
    return content


@jitable
def item_of(action: int, rows: int) -> int:
    return action - SELECT - rows


@kernel
def _show(pairs: Pairs, outputs: Array, state: State, work: Work, row: int, word: int) -> None:
    """Only the pairs that have this word are derived anew."""
    sketch, status, hints = state.grammars[row], state.status[row], state.hints[row]
    errors = state.errors[row]
    status[ERROR] = 0
    for pair in range(len(errors)):
        if word != _NO_WORD and pairs.has_word[pair, word]:
            errors[pair] = fit.edits_of(sketch, pairs, pair, work.deriver)
        status[ERROR] += ERROR_PRICES[errors[pair]]
    status[GRAMMAR_SIZE] = table.size_of(sketch)
    state.episodes[row].cost = status[ERROR] + PRICE_OF_A_SYMBOL * status[GRAMMAR_SIZE]
    status[WRONG] = 0
    for error in state.errors[row]:
        status[WRONG] += min(error, 1)
    fill(hints, 0)
    hints[WAIT, LEGAL] = hints[WAIT, WAITS] = 1
    hints[STOP, LEGAL] = hints[STOP, STOPS] = status[WRONG] == 0
    for action in range(EMPTY, len(hints)):
        hints[action, LEGAL] = hints[action, BY_HAND] = _is_legal(sketch, status[SELECTED], action)
    _offer(pairs, outputs, state, work, row)
    for action in range(len(hints)):
        state.mask[row, action] = hints[action, LEGAL]


@jitable
def _is_legal(sketch: Array, selected: int, action: int) -> bool:
    """For an edit by hand."""
    rule = sketch[selected]
    if action >= SELECT + len(sketch):
        has_room = rule[SHAPE] != UNUSED and rule[SIZE] < MOST_ITEMS
        return has_room and edits.may_hold(rule, item_of(action, len(sketch)))
    if action >= SELECT:
        return action - SELECT != selected
    if action >= RESHAPE:
        return selected % ROWS_OF_A_WORD > 0 and action - RESHAPE != rule[SHAPE]
    if action == TOGGLE:
        return bool(rule[SHAPE] == table.ALONE)
    if action == PROMOTE:
        return table.is_operator(sketch, selected)
    return bool(rule[SIZE] > 0)


@jitable
def _offer(pairs: Pairs, outputs: Array, state: State, work: Work, row: int) -> None:
    sketch, errors, proposals = state.grammars[row], state.errors[row], state.proposals[row]
    operators = edits.operators_in(sketch)
    count = 0
    for _ in range(DRAWN):
        if count == OFFERED:
            break
        tried = proposals[count * len(sketch) : (count + 1) * len(sketch)]
        copy(sketch, tried)
        word = mutations.mutate(state.streams[row], tried, pairs, outputs)
        if _are_equal(sketch, tried):
            continue
        growth = table.size_of(tried) - state.status[row, GRAMMAR_SIZE]
        most = float(len(errors) - PRICE_OF_A_SYMBOL * growth)
        change = mutations.change_in_errors(
            tried, word, pairs, errors, work.errors, work.deriver, most
        )
        if change != mutations.HOPELESS:
            hints = state.hints[row, ACCEPT + count]
            state.revised[row, count] = word
            hints[LEGAL] = 1
            hints[CHANGE] = change + PRICE_OF_A_SYMBOL * growth
            hints[GROWTH] = growth
            hints[NEW_RULES] = edits.operators_in(tried) - operators
            for pair in range(len(errors)):
                hints[MENDED] += (errors[pair] > 0) & (work.errors[pair] == 0)
                hints[SPOILT] += (errors[pair] == 0) & (work.errors[pair] > 0)
            count += 1
    fill(proposals[count * len(sketch) :], 0)


@jitable
def _are_equal(one: Array, other: Array) -> bool:
    ours, theirs = one.flat, other.flat
    differences = 0
    for index in range(one.size):
        differences |= ours[index] ^ theirs[index]
    return differences == 0


@jitable
def _accuracy(truth: Array, sketch: Array, work: Work) -> float:
    """On inputs with two operators more than those in view."""
    deriver = work.held_out.deriver
    drawn = right = 0
    for _ in range(HELD_OUT):
        length = generator.draw_input(
            work.stream, truth, work.depth + 2, LONGEST_HELD_OUT, work.held_out
        )
        if length:
            drawn += 1
            size = deriver.phrases[0].size
            copy(deriver.written[0, :size], work.wanted)
            fit.derive(sketch, work.held_out.text[:length], deriver)
            if deriver.phrases[0].size == size and _are_equal(
                deriver.written[0, :size], work.wanted
            ):
                right += 1
    return right / max(drawn, 1)
