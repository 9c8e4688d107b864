"""Starting an episode, and what each action does to it."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.envs.premise_selection.problems import Pool
from ggr_gym.envs.premise_selection.state import (
    FIRST_PICK,
    IS_PREDICATE,
    IS_SUBJECT,
    REFUSE,
    SUBMIT,
    TIMES_PICKED,
    UNREAD,
    Settings,
    State,
)
from ggr_gym.envs.premise_selection.trees import mark_branches, smallest_tree
from ggr_gym.envs.premise_selection.walks import (
    FAR,
    KIND,
    PICKED,
    PREDICATE,
    SUBJECT,
    link_premises,
    mark_useful,
    shortest_proof,
)

FORFEIT = -1.0
_PROGRESS_SHARE = 0.5  # of a proof's reward, paid out pick by pick


@kernel
def start(pool: Pool, settings: Settings, state: State, rows: Array, problems: Array) -> None:
    for episode in state.episodes:
        episode.changed = False
    for index in range(len(rows)):
        row = rows[index]
        problem = pool.problems[problems[index]]
        premises, hypothesis = state.premises[row], state.hypothesis[row]
        episode = state.episodes[row]
        count = problem.last - problem.first
        fill(premises, 0)
        for column in range(3):
            hypothesis[column] = problem.hypothesis[column]
            for premise in range(count):
                premises[premise, column] = pool.premises[problem.first + premise, column]
        fill(state.constants[row], 0)
        state.constants[row, hypothesis[SUBJECT], IS_SUBJECT] = not settings.has_trees
        state.constants[row, hypothesis[PREDICATE], IS_PREDICATE] = 1
        for action in range(state.mask.shape[1]):
            state.mask[row, action] = action != SUBMIT and action < FIRST_PICK + count

        episode.premises = count
        episode.picks = 0
        if settings.has_trees:
            _copy_conditions(pool, state, row, problems[index])
            length = smallest_tree(state, row, 0)
            mark_branches(state, row)
        else:
            episode.links = link_premises(premises[:count], hypothesis, state.links[row])
            links = state.links[row, : episode.links]
            length = shortest_proof(links, premises, hypothesis, 0, state.steps)
            if settings.early_stop or settings.rewards_progress or settings.progress_reward:
                mark_useful(links, hypothesis, state.steps, state.useful[row])
        episode.derivable = length < FAR
        episode.proof_length = length if length < FAR else 0
        episode.is_success = episode.proved = episode.refused = state.done[row] = False
        episode.score = episode.advanced = episode.bonus = episode.looks = 0
        if settings.has_looks:
            _cover(state, row, settings.looks)
        episode.changed = True


@jitable
def _copy_conditions(pool: Pool, state: State, row: int, problem: int) -> None:
    fill(state.conditions[row], 0)
    for column, given in enumerate(pool.given[problem]):
        for premise in range(state.episodes[row].premises):
            first = pool.problems[problem].first
            state.conditions[row, premise, column] = pool.conditions[first + premise, column]
        if given:
            state.constants[row, given - 1, IS_SUBJECT] = 1


@kernel
def step(settings: Settings, state: State, actions: Array) -> None:
    first_look = FIRST_PICK + state.premises.shape[1]
    for row in range(len(actions)):
        action, episode = actions[row], state.episodes[row]
        state.reward[row] = 0
        episode.changed = False
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.reward[row] = FORFEIT
            state.done[row] = True
        elif action >= first_look:
            _look(state, row, action - first_look)
        elif action >= FIRST_PICK:
            _pick(settings, state, row, action - FIRST_PICK)
        else:
            if action == SUBMIT:
                # The picks are minimal if the smallest proof among them needs them all.
                if settings.has_trees:
                    needed = smallest_tree(state, row, 1)
                else:
                    needed = shortest_among_picks(state, row)
                episode.proved = needed == episode.picks
            episode.refused = action == REFUSE
            episode.is_success = episode.proved or (episode.refused and not episode.derivable)
            episode.score = 1 if episode.is_success else 0
            state.done[row] = True
            state.reward[row] = episode.score * (1 - episode.advanced)
        if state.done[row] and not episode.is_success:
            # Useful picks are worth nothing by themselves.
            state.reward[row] -= episode.advanced + episode.bonus


@jitable
def shortest_among_picks(state: State, row: int) -> int:
    """The length of the smallest chain of picked premises that is a proof, or FAR."""
    links = state.links[row, : state.episodes[row].links]
    return shortest_proof(links, state.premises[row], state.hypothesis[row], 1, state.steps)


@jitable
def _pick(settings: Settings, state: State, row: int, premise: int) -> None:
    episode = state.episodes[row]
    is_useful = state.useful[row, premise]
    episode.picks += 1
    state.premises[row, premise, PICKED] = state.shown[row, premise, PICKED] = 1
    state.mask[row, FIRST_PICK + premise], state.mask[row, SUBMIT] = False, True
    for condition in state.conditions[row, premise]:
        if condition:
            state.constants[row, condition - 1, TIMES_PICKED] += 1
    for term in range(PREDICATE if settings.has_trees else SUBJECT, PREDICATE + 1):
        state.constants[row, state.premises[row, premise, term], TIMES_PICKED] += 1
    if is_useful and episode.picks <= episode.proof_length:
        share = _PROGRESS_SHARE if settings.rewards_progress else 0.0
        episode.advanced += share / episode.proof_length
        episode.bonus += settings.progress_reward / episode.proof_length
        state.reward[row] = (share + settings.progress_reward) / episode.proof_length
    state.done[row] = settings.early_stop and not is_useful
    episode.changed = True


@jitable
def _cover(state: State, row: int, looks: int) -> None:
    """Show each premise's terms, in an order that says nothing, and hide its kind."""
    episode = state.episodes[row]
    first_look = FIRST_PICK + state.premises.shape[1]
    state.status[row, 0] = episode.looks = looks
    fill(state.shown[row], 0)
    fill(state.shown_conditions[row], 0)
    for premise in range(episode.premises):
        one, other = state.premises[row, premise, SUBJECT], state.premises[row, premise, PREDICATE]
        shown = state.shown[row, premise]
        shown[KIND] = UNREAD
        shown[SUBJECT] = min(one, other)
        shown[PREDICATE] = max(one, other)
        if state.conditions.size:
            listed = state.shown_conditions[row, premise]
            _list_with(state.conditions[row, premise], other + 1, listed)
            shown[SUBJECT] = shown[PREDICATE] = 0
        state.mask[row, first_look + premise] = looks > 0


@jitable
def _list_with(conditions: Array, conclusion: int, listed: Array) -> None:
    """The conditions are in order, and have room for one more."""
    place = 0
    while 0 < conditions[place] < conclusion:
        place += 1
    for column in range(len(listed)):
        listed[column] = conditions[column if column <= place else column - 1]
    listed[place] = conclusion


@jitable
def _look(state: State, row: int, premise: int) -> None:
    episode = state.episodes[row]
    first_look = FIRST_PICK + state.premises.shape[1]
    for column in range(3):
        state.shown[row, premise, column] = state.premises[row, premise, column]
    for column, condition in enumerate(state.conditions[row, premise]):
        state.shown_conditions[row, premise, column] = condition
    state.status[row, 0] = episode.looks = episode.looks - 1
    state.mask[row, first_look + premise] = False
    if not episode.looks:
        state.mask[row, first_look:].fill(0)
