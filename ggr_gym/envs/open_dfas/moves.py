"""Starting an episode, what each action does, and what it earns."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_dfas.generator import LETTERS, Problems
from ggr_gym.envs.open_dfas.observation import update_observation
from ggr_gym.envs.open_dfas.score import score_episode
from ggr_gym.envs.open_dfas.state import ACCEPTED_STRINGS, MERGED, STEPS, Scratch, State
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import ACCEPTED, KEEP, NONE, REJECTED, Trial


@kernel
def start(generated: Problems, state: State, trial: Trial, rows: Array, slots: Array) -> None:
    for index, row in enumerate(rows):
        labels = generated.labels[slots[index]]
        size = hypotheses.plant(state.tables[row])
        for number, label in enumerate(labels):
            string = generated.strings[slots[index], number]
            size = hypotheses.add_trace(state.tables[row], size, string, label, 1)
        episode = state.episodes[row]
        episode.states = 1
        episode.decided = 0
        fill(state.refuted[row], False)
        episode.accuracy = episode.score = 0
        episode.is_success = False
        state.status[row].fill(0)
        state.status[row, ACCEPTED_STRINGS] = labels.sum()
        state.reward[row] = 0
        state.done[row] = False
        update_observation(state, trial, row)


@kernel
def step(
    generated: Problems,
    slots: Array,
    state: State,
    early_stop: bool,
    scratch: Scratch,
    rows: Array,
    actions: Array,
) -> None:
    trial = scratch.trial
    for row in rows:
        action = actions[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.done[row] = True
            continue
        merged = _decide(state, trial, row, action)
        state.status[row, STEPS] += 1
        state.status[row, MERGED] += merged
        state.reward[row] = merged / generated.strings.shape[1]
        can_go_on = update_observation(state, trial, row)
        is_full = state.episodes[row].states == state.kept.shape[1]
        if not can_go_on or (early_stop and is_full):
            state.done[row] = True
            state.mask[row, KEEP] = True
            score_episode(generated, slots[row], state.tables[row], state.episodes[row], scratch)


@jitable
def _decide(state: State, trial: Trial, row: int, action: int) -> int:
    """Returns the number of strings that were merged with another."""
    table, kept, episode = state.tables[row], state.kept[row], state.episodes[row]
    episode.decided = _decided_after(state, row, action)
    offer, choice = divmod(action, len(kept) + 1)
    source = kept[state.frontier[row, offer, 0]]
    letter = state.frontier[row, offer, 1]
    if choice == KEEP:
        hypotheses.keep(table, kept, episode.states, source, letter)
        episode.states += 1
        return 0
    hypotheses.merge(table, trial, source, letter, kept[choice - 1])
    return int(trial.found[0].agreed[ACCEPTED] + trial.found[0].agreed[REJECTED])


@kernel
def hash_outcomes(state: State, rows: Array, outcomes: Array) -> None:
    for index, row in enumerate(rows):
        for action in range(outcomes.shape[1]):
            if state.mask[row, action]:
                outcomes[index, action] = _decided_after(state, row, action)


@jitable
def _decided_after(state: State, row: int, action: int) -> int:
    """A hash of all decisions, which their order does not change."""
    kept = state.kept[row]
    offer, choice = divmod(action, len(kept) + 1)
    arc = LETTERS * kept[state.frontier[row, offer, 0]] + state.frontier[row, offer, 1]
    target = NONE if choice == KEEP else kept[choice - 1]
    return int(state.episodes[row].decided + rng.mix_hash(rng.mix_hash(0, arc), target))
