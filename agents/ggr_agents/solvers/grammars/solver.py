"""The solver of Open grammars: a prior from the pairs, and annealing under it."""

from functools import cache, cached_property, partial

import numpy as np

from ggr_agents.solvers.deadlines import Deadline
from ggr_agents.solvers.grammars import prior as priors
from ggr_agents.solvers.grammars.annealing import Annealing, Schedule
from ggr_agents.solvers.grammars.by_hand import guesses_by_hand
from ggr_agents.solvers.grammars.network import learned_guesses
from ggr_agents.solvers.grammars.prior import Guesses, Prior
from ggr_agents.solvers.grammars.revisions import Mix
from ggr_agents.solvers.grammars.statistics import statistics_of
from ggr_agents.solvers.layers import Layers, Weights, on_one_thread
from ggr_agents.solvers.solver import Example, GuidedSolver, Plan
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.core.dynamics import Observation, ObservationBatch
from ggr_gym.envs.open_grammars.expert import action_toward
from ggr_gym.envs.open_grammars.mutations import EVERY_WORD
from ggr_gym.envs.open_grammars.state import (
    ACCEPT,
    CHANGE,
    GROWTH,
    LEFT,
    LEGAL,
    OFFERED,
    SELECTED,
    STOP,
    WAIT,
)
from ggr_gym.rules.grammar_tables import table
from ggr_gym.rules.grammar_tables.table import MOST_ITEMS, ROWS_OF_A_WORD

# The same stochastic search tuned both schedules, for the same time, on validation problems.
_LEARNED = Schedule(
    hot=1.7,
    cold=1.4,
    first_cycle=300.0,
    growth=1.27,
    trust=0.22,
    fading=0.87,
    noise=1.0,
    worth=4.0,
    price=1.7,
    mix=Mix(from_prior=0.1, of_rank=0.06, of_class=0.07),
)
_BY_HAND = Schedule(
    hot=2.1,
    cold=1.1,
    first_cycle=1200.0,
    growth=1.28,
    trust=0.29,
    fading=0.87,
    noise=0.95,
    worth=2.0,
    price=1.4,
    mix=Mix(from_prior=0.15, of_rank=0.1, of_class=0.05),
)
# For choosing among the environment's proposals, in units of description length.
_WORTH = 3.0  # of a nat of surprise
_DISCOUNT = 4.5  # on a new symbol, until the last steps
_PATIENCE = 0.03  # how much worse a proposal may be than waiting, for each step that is left
_LAST_STEPS = 16
_NEVER = -1e6  # the score of an action that is only taken if no other is legal


def prior_for(inputs: Array, outputs: Array, words: int, weights: Weights | None) -> Prior:
    """Inputs and outputs are padded rows of numbers, and the words have the lowest."""
    symbols = max(words, int(outputs.max()) + 1)
    with on_one_thread():
        statistics = statistics_of(inputs[None], outputs[None], words, symbols)
        if weights is None:
            guesses = guesses_by_hand(statistics)
        else:
            guesses = Guesses(*(each[0] for each in learned_guesses(Layers(weights), statistics)))
    return priors.prior_of(guesses, is_shown=statistics.tokens[0].any((0, 1)))


def annealing_for(
    inputs: Array, outputs: Array, words: int, weights: Weights | None, seed: int
) -> Annealing:
    prior = prior_for(inputs, outputs, words, weights)
    return Annealing(inputs, outputs, prior, _BY_HAND if weights is None else _LEARNED, seed)


class GrammarSolver(GuidedSolver):
    """An example is the two sides of some pairs, and a grammar table that fits them all."""

    problem_keys = ("inputs", "outputs")
    state_keys = ("grammar", "status")
    usual_effort = 400_000
    beam_interval = 64  # or all of a beam would soon end in one local minimum

    def __init__(self, seen: Observation, weights: Weights | None, seed: int = 0) -> None:
        super().__init__(seen, weights, seed)
        self._sides = seen["inputs"].copy(), seen["outputs"].copy()
        self._words = len(seen["grammar"]) // ROWS_OF_A_WORD
        self._written_at = -1  # the steps that were left when its first grammar stood

    @staticmethod
    @cache
    def compile() -> None:
        inputs, outputs = np.array([[[0, 1], [0, 0]], [[2, 3], [2, 2]]], np.int16)
        annealing = annealing_for(inputs, outputs, 2, None, 0)
        annealing.run(Deadline(100_000, lambda: annealing.judged))

    @property
    def judged(self) -> int:
        return self._annealing.judged

    def solve(self, deadline: Deadline) -> Plan:
        return partial(_toward, self._annealing.run(deadline))

    def practise(self, effort: int) -> tuple[Plan, list[Example]]:
        plan = self.solve(self.after_judging(effort))
        return plan, [] if self._annealing.wrong else [(*self._sides, self._annealing.best)]

    def scores(self, states: ObservationBatch, mask: Array) -> Array:
        """It writes the prior's likeliest grammar, and then chooses among the proposals."""
        scores = np.full(mask.shape, _NEVER)
        for row, status in enumerate(states["status"]):
            grammar_table = states["grammar"][row]
            if status[LEFT] > self._written_at:
                action = action_toward(self._first, grammar_table, status[SELECTED], False)
                if action != WAIT:
                    scores[row, action] = 0
                    continue
                self._written_at = status[LEFT]
            scores[row, [WAIT, STOP]] = -0.5, 0
            if "hints" in states:
                proposals, hints = states["proposals"][row], states["hints"][row]
                _score_proposals(
                    self._prior,
                    grammar_table,
                    proposals,
                    hints,
                    status[LEFT],
                    scores[row],
                )
        return scores

    @cached_property
    def _annealing(self) -> Annealing:
        return annealing_for(*self._sides, self._words, self.weights, self.seed)

    @cached_property
    def _prior(self) -> Prior:
        return prior_for(*self._sides, self._words, self.weights)

    @cached_property
    def _first(self) -> Array:
        (likeliest,) = table.new_grammar_tables(1, self._words)
        stream = np.zeros(1, np.uint64)
        priors.draw_grammar(stream, self._prior, 0.0, likeliest, np.zeros(MOST_ITEMS))
        return np.asarray(likeliest)


def _toward(grammar_table: Array, seen: Observation, mask: Array) -> int:
    return action_toward(grammar_table, seen["grammar"], seen["status"][SELECTED], mask[STOP])


@kernel
def _score_proposals(
    prior: Prior, grammar_table: Array, proposals: Array, hints: Array, left: int, scores: Array
) -> None:
    """Early in an episode a slightly worse grammar is taken too, as annealing would."""
    rows = len(grammar_table)
    early = max(0, left - _LAST_STEPS)
    scores[WAIT] -= _PATIENCE * early
    for offer in range(OFFERED):
        own = hints[ACCEPT + offer]
        if own[LEGAL]:
            proposed = proposals[offer * rows : (offer + 1) * rows]
            surprise = priors.change_in_surprise(prior, grammar_table, proposed, EVERY_WORD)
            discount = _DISCOUNT * own[GROWTH] if early else 0.0
            scores[ACCEPT + offer] = discount - own[CHANGE] - _WORTH * surprise
