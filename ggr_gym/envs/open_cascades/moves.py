"""The rules of the game: what an action does, what is shown, and how the result is judged."""

from typing import NamedTuple

import numpy as np

from ggr_gym.cascades import proposals, words
from ggr_gym.cascades.proposals import EDITS, MEASURES, Proposer
from ggr_gym.compilation.kernels import Array, Record, copy, fill, jitable, kernel, records
from ggr_gym.envs.core import rng as chance
from ggr_gym.envs.open_cascades import generator
from ggr_gym.envs.open_cascades.generator import LONGEST, Problems

OFFERED = 48
"""Actions below it apply a proposal. This one ends a side, and each above it spells a letter."""
END = OFFERED
RULES = 14
"""By default."""
HELD_OUT = 100
USED, LEFT, SIDE, TOTALS = range(4)
STATUS = TOTALS + MEASURES
LEGAL, SPELLS, SOURCE_SIZE, TARGET_SIZE, CHANGED, WORSENED, CHANGES = range(7)
HINTS = CHANGES + MEASURES


class State(NamedTuple):
    """By row."""

    episodes: Array
    grams: Array  # the rules so far, and then the one that is being spelled
    outcomes: Array
    words: Array
    rules: Array
    proposals: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Scratch(NamedTuple):
    proposer: Proposer
    prices: Array
    chosen: Array
    costs: Array
    words: Array
    stream: Array


def new_episodes(size: int) -> Array:
    return records(size, first_error=int, accuracy=float, score=float, is_success=np.bool_)


def new_scratch(rows: int, pairs: int, width: int) -> Scratch:
    return Scratch(
        proposals.new_proposer(pairs, width, LONGEST, rows),
        np.ones(MEASURES, np.int64),
        np.zeros(OFFERED, np.int64),
        np.zeros(OFFERED, np.int64),
        np.zeros((3, width), np.int16),
        np.zeros(1, np.uint64),
    )


@kernel
def start(made: Problems, state: State, scratch: Scratch, rows: Array, slots: Array) -> None:
    for index, row in enumerate(rows):
        copy(made.inputs[slots[index]], state.words[row])
        fill(state.grams[row], 0)
        fill(state.rules[row], 0)
        state.status[row].fill(0)
        state.status[row, LEFT] = made.counts[slots[index]]
        _offer(made.outputs[slots[index]], state, scratch, row)
        episode = state.episodes[row]
        episode.first_error = state.status[row, TOTALS + EDITS]
        episode.accuracy = episode.score = 0
        episode.is_success = False
        state.reward[row] = 0
        state.done[row] = False


@kernel
def step(
    made: Problems, slots: Array, state: State, scratch: Scratch, rows: Array, actions: Array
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
            _apply(made, slots[row], state, scratch, row)
        else:
            _allow(state, row, 0, True, state.outcomes[row, action])


@jitable
def _spell(rule: Array, status: Array, letter: int) -> None:
    """The letter 0 ends a side, and so does its last."""
    size = words.size_of(rule[status[SIDE]])
    rule[status[SIDE]] |= letter << (words.BITS * size)
    if not letter or size + 1 == LONGEST:
        status[SIDE] += 1


@jitable
def _apply(made: Problems, slot: int, state: State, scratch: Scratch, row: int) -> None:
    status, episode = state.status[row], state.episodes[row]
    rule = state.grams[row, status[USED]]
    if not words.rewrite(state.words[row], rule[0], rule[1], scratch.words[0]):
        rule[1] = rule[0]  # it is spent, and does nothing
    before = status[TOTALS + EDITS]
    status[USED] += 1
    status[LEFT] -= 1
    status[SIDE] = 0
    _offer(made.outputs[slot], state, scratch, row)
    state.reward[row] = (before - status[TOTALS + EDITS]) / episode.first_error
    if not (status[TOTALS + EDITS] and status[LEFT]):
        state.done[row] = True
        episode.is_success = status[TOTALS + EDITS] == 0
        episode.score = 1.0 if episode.is_success else 0.0
        _test(made, slot, state.grams[row, : status[USED]], episode, scratch)


@jitable
def _offer(wanted: Array, state: State, scratch: Scratch, row: int) -> None:
    """The proposals that lower the measures most, in the order of their finding."""
    work = scratch.proposer
    proposals.propose(state.words[row], wanted, work)
    count = proposals.cheapest(work, scratch.prices, scratch.chosen, scratch.costs)
    chosen = scratch.chosen[:count]
    fill(state.proposals[row], 0)
    fill(state.hints[row], 0)
    content = work.counts[0].content + state.status[row, USED]
    for index in chosen:
        action = 0
        for other in chosen:
            if other < index:
                action += 1
        _show(work.proposals[index], state.proposals[row, action], state.hints[row, action])
        state.outcomes[row, action] = content + work.proposals[index].effect
    for measure in range(MEASURES):
        state.status[row, TOTALS + measure] = work.totals[measure]
    _allow(state, row, count, False, content)


@jitable
def _show(proposal: Record, letters: Array, hints: Array) -> None:
    for place in range(LONGEST):
        letters[place] = words.letter_at(proposal.source, place)
        letters[LONGEST + place] = words.letter_at(proposal.target, place)
    hints[SOURCE_SIZE] = words.size_of(proposal.source)
    hints[TARGET_SIZE] = words.size_of(proposal.target)
    hints[CHANGED] = proposal.changed
    hints[WORSENED] = proposal.worsened
    for measure in range(MEASURES):
        hints[CHANGES + measure] = proposal.change[measure]


@jitable
def _allow(state: State, row: int, offered: int, is_spelling: bool, content: int) -> None:
    """`content` is a hash of the state."""
    for action in range(state.mask.shape[1]):
        is_legal = action < offered or action > END or (action == END and is_spelling)
        state.mask[row, action] = state.hints[row, action, LEGAL] = is_legal
        state.hints[row, action, SPELLS] = action >= END
        if action >= END:
            state.outcomes[row, action] = chance.digest(content, action)


@jitable
def _test(made: Problems, slot: int, rules: Array, episode: Record, scratch: Scratch) -> None:
    """Compare the rules with the hidden ones, on new words."""
    stream = scratch.stream
    stream[0] = made.streams[slot, 0]
    ours, theirs = scratch.words[1:2], scratch.words[2:3]
    right = 0
    for _ in range(HELD_OUT):
        generator.draw_word(stream, made.letters, ours[0])
        copy(ours, theirs)
        _run(rules, ours, scratch.words[0])
        _run(made.rules[slot, : made.counts[slot]], theirs, scratch.words[0])
        if generator.are_equal(ours[0], theirs[0]):
            right += 1
    episode.accuracy = right / HELD_OUT


@jitable
def _run(rules: Array, word: Array, scratch: Array) -> None:
    for number in range(len(rules)):
        words.rewrite(word, rules[number, 0], rules[number, 1], scratch)


def action_toward(rule: Array, draft: Array, side: int, offered: Array) -> int:
    """The next action that writes a rule. Each is a row of letters, as in the key `rules`."""
    if not draft.any() and (matches := (offered == rule).all(1)).any():
        return int(matches.argmax())
    place = side * LONGEST + np.count_nonzero(draft[side * LONGEST :][:LONGEST])
    return END + int(rule[place])


def as_letters(source: int, target: int) -> Array:
    places = range(LONGEST)
    return np.array([words.letter_at(int(gram), at) for gram in (source, target) for at in places])
