"""Starting an episode, what each action does, and what it earns."""

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.cascades.proposals import EDITS
from ggr_gym.compilation.kernels import copy, fill, jitable, kernel
from ggr_gym.envs.open_cascades.generator import LONGEST, Problems
from ggr_gym.envs.open_cascades.observation import update_mask, update_observation
from ggr_gym.envs.open_cascades.score import score_on_new_words
from ggr_gym.envs.open_cascades.state import END, LEFT, OFFERED, SIDE, TOTALS, USED, Scratch, State


@kernel
def start(generated: Problems, state: State, scratch: Scratch, rows: Array, slots: Array) -> None:
    for index, row in enumerate(rows):
        copy(generated.inputs[slots[index]], state.words[row])
        fill(state.grams[row], 0)
        fill(state.rules[row], 0)
        state.status[row].fill(0)
        state.status[row, LEFT] = generated.counts[slots[index]]
        update_observation(generated.outputs[slots[index]], state, scratch, row)
        episode = state.episodes[row]
        episode.first_error = state.status[row, TOTALS + EDITS]
        episode.accuracy = episode.score = 0
        episode.is_success = False
        state.reward[row] = 0
        state.done[row] = False


@kernel
def step(
    generated: Problems, slots: Array, state: State, scratch: Scratch, rows: Array, actions: Array
) -> None:
    for row in rows:
        action = actions[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.done[row] = True
            continue
        status = state.status[row]
        rule = state.grams[row, status[USED]]
        if action < OFFERED:
            rule[0] = words.gram_at(state.proposals[row, action], 0, LONGEST)
            rule[1] = words.gram_at(state.proposals[row, action], LONGEST, LONGEST)
        else:
            _spell(rule, status, action - END)
        for place in range(2 * LONGEST):
            letter = words.letter_at(rule[place // LONGEST], place % LONGEST)
            state.rules[row, status[USED], place] = letter
        if action < OFFERED or status[SIDE] == len(rule):
            _apply(generated, slots[row], state, scratch, row)
        else:
            update_mask(state, row, 0, True, state.outcomes[row, action])


@jitable
def _spell(rule: Array, status: Array, letter: int) -> None:
    """The letter 0 ends a side, and so does its last."""
    size = words.size_of(rule[status[SIDE]])
    rule[status[SIDE]] |= letter << (words.BITS * size)
    if not letter or size + 1 == LONGEST:
        status[SIDE] += 1


@jitable
def _apply(generated: Problems, slot: int, state: State, scratch: Scratch, row: int) -> None:
    status, episode = state.status[row], state.episodes[row]
    rule = state.grams[row, status[USED]]
    if not words.rewrite(state.words[row], rule[0], rule[1], scratch.words[0]):
        rule[1] = rule[0]  # it is spent, and does nothing
    before = status[TOTALS + EDITS]
    status[USED] += 1
    status[LEFT] -= 1
    status[SIDE] = 0
    update_observation(generated.outputs[slot], state, scratch, row)
    state.reward[row] = (before - status[TOTALS + EDITS]) / episode.first_error
    if not (status[TOTALS + EDITS] and status[LEFT]):
        state.done[row] = True
        episode.is_success = status[TOTALS + EDITS] == 0
        episode.score = 1.0 if episode.is_success else 0.0
        score_on_new_words(generated, slot, state.grams[row, : status[USED]], episode, scratch)
