"""The solver of Open cascades: a beam search from both ends, with a ranking of its states."""

from functools import cache, cached_property, partial

import numpy as np

from ggr_agents.solvers.cascades import annealing
from ggr_agents.solvers.cascades import counts as counting
from ggr_agents.solvers.cascades.beam import CascadeSearch
from ggr_agents.solvers.cascades.ranking import inputs_of, ranking_by
from ggr_agents.solvers.deadlines import Deadline
from ggr_agents.solvers.layers import Weights, on_one_thread
from ggr_agents.solvers.solver import Example, GuidedSolver, Plan
from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.compilation.kernels import copy, kernel
from ggr_gym.envs.core.dynamics import Observation, ObservationBatch
from ggr_gym.envs.open_cascades.expert import action_toward, as_letters
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.open_cascades.state import LEFT, OFFERED, SIDE, USED

_JUDGED_OF_A_STATE = 50  # about so many children are priced when a state is expanded
_USUAL_WORDS = 16_000_000  # in all the solutions that it judges, where it is given no seconds
_SPELLING = -1e6  # the score of the last resort


class CascadeSolver(GuidedSolver):
    """An example is the network's inputs for some rival states, and the one that led to a fit."""

    problem_keys = ("inputs", "outputs")
    state_keys = ("rules", "proposals", "status")

    def __init__(self, seen: Observation, weights: Weights | None, seed: int = 0) -> None:
        super().__init__(seen, weights, seed)
        self._ends = seen["inputs"].copy(), seen["outputs"].copy()
        self.usual_effort = _USUAL_WORDS // len(seen["inputs"])
        self._most_rules = int(seen["status"][USED] + seen["status"][LEFT])
        self._ranking = None if weights is None else ranking_by(weights)

    @staticmethod
    @cache
    def compile() -> None:
        inputs, outputs = np.array([[[1, 0], [3, 0]], [[2, 0], [4, 0]]], np.int16)
        with on_one_thread():
            CascadeSearch(inputs, outputs, 2, 1, lambda counts: counts[:, 0]).run(1)
        annealing.anneal(annealing.new_chain(np.stack([inputs, outputs]), [], 2, 1), 1.0)

    @property
    def judged(self) -> int:
        return self._search.judged

    def solve(self, deadline: Deadline) -> Plan:
        with on_one_thread():
            return partial(_toward, self._search.solve(deadline).rules)

    def practise(self, effort: int) -> tuple[Plan, list[Example]]:
        """With noise on the scores, so that the network also hears of states that it passes by."""
        ranking, rng = self._ranking, np.random.default_rng(self.seed)
        assert ranking, "only a learned guide practises"
        self._ranking = lambda counts: ranking(counts) + rng.gumbel(size=len(counts)) / 2
        search = self._search
        with on_one_thread():
            search.run(max(1, effort // (_JUDGED_OF_A_STATE * self._most_rules)))
        choices = [] if search.best.wrong else search.choices_to_the_fit()
        examples = [(inputs_of(counts), np.array(place)) for counts, place in choices]
        return partial(_toward, search.best.rules), list(examples)

    def scores(self, states: ObservationBatch, mask: Array) -> Array:
        """It ranks what the proposed rules would leave."""
        assert self._ranking, "the prices by hand are those of `scripted`"
        scores = np.full(mask.shape, _SPELLING)
        rows, offers = mask[:, :OFFERED].nonzero()
        if len(rows):
            counts = np.zeros((len(rows), counting.COUNTS), np.int32)
            counts[:, counting.LEFT] = states["status"][rows, LEFT] - 1
            state = np.stack(self._ends)
            counter = counting.new_counter(state.shape[2])
            rules = states["proposals"][rows, offers]
            _count_after(states["words"][rows], rules, state, state[0, 0].copy(), counter, counts)
            scores[rows, offers] = self._ranking(counts)
        return scores

    @cached_property
    def _search(self) -> CascadeSearch:
        return CascadeSearch(*self._ends, self._most_rules, LONGEST, self._ranking)


def _toward(rules: list[tuple[int, int]], seen: Observation, mask: Array) -> int:
    """Toward these rules. It spells out a rule that is not proposed."""
    used, side = seen["status"][[USED, SIDE]]
    if used >= len(rules):
        return int(mask.argmax())
    return action_toward(as_letters(*rules[used]), seen["rules"][used], side, seen["proposals"])


@kernel
def _count_after(
    before: Array, rules: Array, state: Array, word: Array, counter: counting.Counter, counts: Array
) -> None:
    """`state` has the outputs at its second end. Its first, and `word`, are scratch space."""
    for index in range(len(rules)):
        copy(before[index], state[0])
        source = words.gram_at(rules[index], 0, LONGEST)
        target = words.gram_at(rules[index], LONGEST, LONGEST)
        words.rewrite(state[0], source, target, word)
        counting.count(state, LONGEST, counter, counts[index])
