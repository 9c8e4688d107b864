"""Rule search: an episode writes one rule, and earns by how well it holds on all the pairs."""

from collections.abc import Callable
from functools import cached_property

from ggr_gym.compiled import Array, Bound
from ggr_gym.envs.rules.pens import Pen
from ggr_gym.envs.rules.reward import Reward, score
from ggr_gym.envs.rules.sources import PairSource
from ggr_gym.envs.rules.writing import RuleWriting


class RuleFinding(RuleWriting):
    """Builds one rule of a language, about the focus that its source deals."""

    def __init__(self, size: int, source: PairSource, pen: Pen, reward: Reward) -> None:
        super().__init__(size, source, pen, reward.beta)
        data = self.table.examples, self.table.tasks, self.pool.alphabet_sizes, pen.members
        self._pay = Bound(score, *data, reward, pen.episodes, self.trial, self.reward)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.pen.episodes, "is_success", "confirmed", relative_err="rho")

    def start(self, rows: Array, problems: Array) -> None:
        self.source.deal(rows, problems)
        self.pen.show_choices()

    def step(self, actions: Array) -> None:
        self.pen.chosen[:] = actions
        if self.pen.move():
            may_score = self._pay()
            if may_score and self.conventions.scored:
                self._grade()
        self.pen.show_choices()

    @cached_property
    def _grade(self) -> Callable[[], object]:
        return self.source.grader(self)
