"""Rule search: its arguments, and the reward for a finished rule."""

from collections.abc import Iterable, Mapping, Sequence

from ggr_gym.compiled import Array
from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.rule_search import grading, problems
from ggr_gym.envs.rule_search.actions import Sizes
from ggr_gym.envs.rule_search.endless import EndlessTable
from ggr_gym.envs.rule_search.reward import choose_reward, score
from ggr_gym.envs.rule_search.writing import RuleWriting
from ggr_gym.errors import require_positive
from ggr_gym.rules.engine.table import Table
from ggr_gym.tasks.task import Split


class RuleSearch(RuleWriting):
    """Builds one rule of a language. `envs/reference` has its page."""

    def __init__(
        self,
        size: int,
        task: problems.Task = "random",
        split: Split | None = "train",
        *,
        reward: str = "relative",
        beta: float = 1.0,
        hints: bool = True,
        classes: Mapping[str, Iterable[str]] | None = None,
        equal_length: bool = False,
        grammars: int = 16,
        noise: float = 0.0,
        max_input: int = 12,
        max_output: int = 48,
        max_variables: int = 4,
        max_symbols: int = 20,
        max_words: int = 16,
        max_literals: int = 10,
        pairs: int = 4,
        cursor: bool = False,
        withheld: float = 0.0,
        hint_reward: float = 0.0,
        primitives: int | Sequence[int] = (3, 4, 5),
        operators: int | Sequence[int] = (2, 3, 4),
        modifiers: float = 0.4,
        idioms: float = 0.15,
        examples: int = 100,
    ) -> None:
        sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        ).checked()
        require_positive("beta", beta)
        table: Table
        if isinstance(task, str) and task == "endless":
            table = EndlessTable(
                size,
                split,
                sizes,
                held_out=False,
                examples=examples,
                noise=noise,
                primitives=primitives,
                operators=operators,
                modifiers=modifiers,
                idioms=idioms,
            )
            pool, count, self.run_length = table.pool, ENDLESS, table.run_length
        else:
            source = problems.load(task, split, grammars, noise)
            table, pool = source.table, source.pool(sizes, split)
            count = len(pool.foci)
        super().__init__(
            size,
            count,
            table,
            pool,
            sizes,
            hints,
            classes,
            equal_length,
            has_cursor=cursor,
            withheld=withheld,
            hint_reward=hint_reward,
            beta=beta,
        )
        self._reward = choose_reward(reward, beta, sizes, table.longest)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._episodes, "is_success", "confirmed", relative_err="rho")

    def start(self, rows: Array, problems: Array) -> None:
        if self._endless and self._board:
            self._endless.deal(self._board, rows, problems)
        else:
            self._begin(rows, problems)
            self._show_choices()

    def step(self, actions: Array) -> None:
        if self._move(actions):
            data = self.table.examples, self.table.tasks, self.pool.alphabet_sizes, self._members
            may_score = score(*data, self._reward, self._episodes, self._trial, self.reward)
            if may_score and self.conventions.scored:
                self._grade()
        self._show_choices()

    def _grade(self) -> None:
        if self._endless:
            data = self._endless.languages, self.table.examples, self.table.tasks, self._members
            grading.against_the_truth(*data, self._beta, self._trial, self._episodes)
        else:
            grading.against_the_expert(self._searching(), self._episodes)
