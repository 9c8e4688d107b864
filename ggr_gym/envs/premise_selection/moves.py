"""Starting an episode, and what each action does to it. The observation is most of the state."""

from typing import NamedTuple

from ggr_gym.compiled import Array, jitable, kernel
from ggr_gym.envs.premise_selection.problems import Pool
from ggr_gym.envs.premise_selection.walks import (
    FAR,
    PICKED,
    PREDICATE,
    SUBJECT,
    mark_useful,
    shortest_proof,
)

# The first two actions. Action 2 + i picks premise i.
REFUSE, SUBMIT, FIRST_PICK = range(3)
# The columns of a constant.
IS_SUBJECT, IS_PREDICATE, TIMES_PICKED = range(3)
HINTS = 6
FORFEIT = -1.0


class State(NamedTuple):
    premises: Array
    hypothesis: Array
    constants: Array
    hints: Array  # with no columns if there are no hints
    mask: Array
    reward: Array
    done: Array
    episodes: Array
    useful: Array
    steps: Array  # scratch space


@kernel
def start(pool: Pool, state: State, rows: Array, problems: Array) -> None:
    for index in range(len(rows)):
        row, problem = rows[index], pool.problems[problems[index]]
        premises, hypothesis, episode = (
            state.premises[row],
            state.hypothesis[row],
            state.episodes[row],
        )
        count = problem.last - problem.first
        premises.fill(0)
        for column in range(3):
            hypothesis[column] = problem.hypothesis[column]
            for premise in range(count):
                premises[premise, column] = pool.premises[problem.first + premise, column]
        state.constants[row].fill(0)
        state.constants[row, hypothesis[SUBJECT], IS_SUBJECT] = 1
        state.constants[row, hypothesis[PREDICATE], IS_PREDICATE] = 1
        for action in range(state.mask.shape[1]):
            state.mask[row, action] = action != SUBMIT and action < FIRST_PICK + count

        length = shortest_proof(premises[:count], hypothesis, 0, state.steps)
        mark_useful(premises[:count], hypothesis, state.steps, state.useful[row])
        episode.problem, episode.premises, episode.picks = problems[index], count, 0
        episode.derivable, episode.proof_length = length < FAR, length if length < FAR else 0
        episode.is_success = episode.proved = episode.refused = state.done[row] = False
        _show_hints(state, row)


@kernel
def step(state: State, actions: Array, early_stop: bool) -> None:
    for row in range(len(actions)):
        action, episode = actions[row], state.episodes[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.reward[row], state.done[row] = FORFEIT, True
        elif action >= FIRST_PICK:
            _pick(state, row, action - FIRST_PICK)
            state.done[row] = early_stop and not state.useful[row, action - FIRST_PICK]
        else:
            if action == SUBMIT:
                # The picks are minimal if the smallest proof among them needs them all.
                premises = state.premises[row, : episode.premises]
                needed = shortest_proof(premises, state.hypothesis[row], 1, state.steps)
                episode.proved = needed == episode.picks
            episode.refused = action == REFUSE
            episode.is_success = episode.proved or (episode.refused and not episode.derivable)
            state.reward[row], state.done[row] = episode.is_success, True


@jitable
def _pick(state: State, row: int, premise: int) -> None:
    state.episodes[row].picks += 1
    state.premises[row, premise, PICKED] = 1
    state.mask[row, FIRST_PICK + premise], state.mask[row, SUBMIT] = False, True
    for term in range(SUBJECT, PREDICATE + 1):
        state.constants[row, state.premises[row, premise, term], TIMES_PICKED] += 1
    _show_hints(state, row)


@jitable
def _show_hints(state: State, row: int) -> None:
    """Each premise's row repeats what `constants` says of its two terms."""
    state.hints[row].fill(0)
    for premise in range(state.episodes[row].premises if state.hints.shape[2] else 0):
        for side in range(2):
            term = state.premises[row, premise, SUBJECT + side]
            for column in range(3):
                state.hints[row, premise, 3 * side + column] = (
                    state.constants[row, term, column] > 0
                )
