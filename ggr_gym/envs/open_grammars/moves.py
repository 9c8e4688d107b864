"""Starting an episode, what each action does, and what it earns."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import accessor, copy, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_grammars import mutations
from ggr_gym.envs.open_grammars.generator import Problems
from ggr_gym.envs.open_grammars.observation import update_observation
from ggr_gym.envs.open_grammars.score import held_out_accuracy
from ggr_gym.envs.open_grammars.state import (
    ACCEPT,
    EMPTY,
    LEFT,
    NO_WORD,
    PROMOTE,
    RESHAPE,
    SELECT,
    SELECTED,
    STOP,
    TOGGLE,
    WRONG,
    State,
    Work,
    item_of,
)
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import Pairs
from ggr_gym.rules.grammar_tables.table import IN_CLASS, ROWS_OF_A_WORD, SHAPE, SIZE, UNUSED

_RADIX = 1_000_003


@kernel
def start(
    generated: Problems, all_pairs: Pairs, state: State, work: Work, rows: Array, slots: Array
) -> None:
    for index, row in enumerate(rows):
        slot = slots[index]
        pairs = _of_slot(all_pairs, slot)
        copy(generated.inputs[slot], pairs.inputs)
        fit.index_pairs(pairs, generated.outputs[slot])
        table.clear(state.grammars[row])
        state.streams[row, 0] = rng.scramble(generated.streams[slot, 0])
        state.status[row, LEFT] = work.steps
        state.status[row, SELECTED] = 0
        update_observation(pairs, generated.outputs[slot], state, work, row, mutations.EVERY_WORD)
        episode = state.episodes[row]
        episode.first_cost = episode.cost
        episode.score = 0
        episode.is_success = False
        state.reward[row] = 0
        state.done[row] = False


@kernel
def step(
    generated: Problems,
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
        update_observation(
            _of_slot(all_pairs, slot), generated.outputs[slot], state, work, row, word
        )
        state.reward[row] = (before - episode.cost) / episode.first_cost
        if action == STOP or not state.status[row, LEFT]:
            state.done[row] = True
            episode.is_success = state.status[row, WRONG] == 0
            work.stream[0] = generated.streams[slot, 0]
            episode.score = held_out_accuracy(
                generated.grammar_tables[slot], state.grammars[row], work
            )


@accessor
def _of_slot(pairs: Pairs, slot: int) -> Pairs:
    return Pairs(pairs.inputs[slot], pairs.sizes[slot], pairs.places[slot], pairs.has_word[slot])


@jitable
def _revise(state: State, row: int, action: int) -> int:
    """Returns the word whose rules have changed."""
    grammar_table, selected = state.grammars[row], state.status[row, SELECTED]
    rule = grammar_table[selected]
    if action >= SELECT + len(grammar_table):
        edits.insert(rule, rule[SIZE], item_of(action, len(grammar_table)))
    elif action >= SELECT:
        state.status[row, SELECTED] = action - SELECT
        return NO_WORD
    elif action >= RESHAPE:
        edits.reshape(grammar_table, selected, action - RESHAPE)
    elif action == TOGGLE:
        rule[IN_CLASS] = 1 - rule[IN_CLASS]
    elif action == PROMOTE:
        edits.rerank(grammar_table, selected, 0)
    elif action == EMPTY:
        edits.empty(rule)
    elif action >= ACCEPT:
        first = (action - ACCEPT) * len(grammar_table)
        copy(state.proposals[row, first : first + len(grammar_table)], grammar_table)
        return int(state.revised[row, action - ACCEPT])
    else:
        return NO_WORD
    return int(selected // ROWS_OF_A_WORD)


@kernel
def hash_outcomes(state: State, rows: Array, outcomes: Array) -> None:
    """Two episodes with one grammar count as one, though they would draw other proposals."""
    for index, row in enumerate(rows):
        grammar_table = state.grammars[row]
        standing = _content(grammar_table)
        for action in range(outcomes.shape[1]):
            outcomes[index, action] = standing + action
            if ACCEPT <= action < EMPTY and state.mask[row, action]:
                first = (action - ACCEPT) * len(grammar_table)
                outcomes[index, action] = _content(
                    state.proposals[row, first:][: len(grammar_table)]
                )
            elif action >= EMPTY:
                outcomes[index, action] += outcomes.shape[1] * state.status[row, SELECTED]


@jitable
def _content(grammar_table: Array) -> int:
    content = 0
    for row in range(len(grammar_table)):
        if grammar_table[row, SHAPE] != UNUSED:
            own = row
            for number in grammar_table[row]:
                own = own * _RADIX + number
            content += rng.mix_hash(own, 0)
    return content
