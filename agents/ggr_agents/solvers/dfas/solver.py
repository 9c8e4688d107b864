"""The solver of Open DFAs: ever wider beams for the likeliest machine.

It has no learned guide. Evidence that was learned did no better than Bayes's rule.
"""

from functools import cache, partial

from ggr_agents.solvers.deadlines import Deadline, widths
from ggr_agents.solvers.dfas.acceptors import of_a_random_dfa, random_dfa_prior, tree_of
from ggr_agents.solvers.dfas.beam import Found, MergeSearch
from ggr_agents.solvers.layers import Weights
from ggr_agents.solvers.solver import Plan, Solver
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.open_dfas.state import STEPS
from ggr_gym.transducers.learning.hypotheses import KEEP


class DFASolver(Solver):
    problem_keys = ("strings", "labels")
    state_keys = ("arcs", "status")
    usual_effort = 100_000

    def __init__(self, seen: Observation, weights: Weights | None, seed: int = 0) -> None:
        super().__init__(seen, weights, seed)
        labels = zip(map(_as_text, seen["strings"].tolist()), seen["labels"].tolist(), strict=True)
        self._search = MergeSearch(of_a_random_dfa(tree_of(dict(labels))))
        self._prior = random_dfa_prior(len(seen["arcs"]))

    @staticmethod
    @cache
    def compile() -> None:
        tree = tree_of({("a",): True, ("a", "a"): False})
        MergeSearch(of_a_random_dfa(tree)).run(1, random_dfa_prior(3))

    @property
    def judged(self) -> int:
        return self._search.states

    def solve(self, deadline: Deadline) -> Plan:
        best: Found | None = None
        for width in widths(deadline, self._search.widest):
            found = self._search.run(width, self._prior, deadline=deadline)
            if not best or _merit(found) > _merit(best):
                best = found
            if not self._search.was_full:
                break
        assert best
        return partial(_toward, best.choices)


def _as_text(letters: list[int]) -> tuple[str, ...]:
    return tuple(str(letter) for letter in letters if letter)


def _merit(found: Found) -> tuple[bool, float]:
    return found.is_complete, found.odds


def _toward(choices: list[int], seen: Observation, mask: Array) -> int:
    """The search decides the heaviest frontier state, whose actions come first."""
    step = int(seen["status"][STEPS])
    return choices[step] if step < len(choices) and mask[choices[step]] else KEEP
