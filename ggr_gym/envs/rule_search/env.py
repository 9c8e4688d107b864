"""Rule search: an episode writes one rule, and earns by how well it holds on all the pairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from ggr_gym.compilation.kernels import Array, Bound
from ggr_gym.envs.core.dynamics import ignoring
from ggr_gym.envs.rule_search.reward import choose_reward, score
from ggr_gym.envs.rule_writing import problems
from ggr_gym.envs.rule_writing.action_sets import Bonuses
from ggr_gym.envs.rule_writing.base import RuleWriting, choose_action_set
from ggr_gym.envs.rule_writing.generator import EndlessTable
from ggr_gym.envs.rule_writing.problems import Task
from ggr_gym.envs.rule_writing.sizes import Sizes, longest_target
from ggr_gym.envs.rule_writing.sources import EndlessLanguages, ListedTargets, PairSource
from ggr_gym.errors import require_positive
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokenization

_USUAL_HINT_REWARD = 0.1


class RuleSearch(RuleWriting):
    """Builds one rule of a language, for the target example that its source deals."""

    def __init__(
        self,
        size: int,
        task: Task | None = None,
        split: Split | None = "train",
        *,
        reward: str = "generality",
        beta: float = 1.0,
        hints: bool = True,
        hint_reward: float | None = None,
        progress_reward: float = 0.0,
        cursor: bool = True,
        classes: Mapping[str, Iterable[str]] | None = None,
        equal_length: bool = False,
        withheld: float = 0.0,
        pairs: int | None = None,
        max_input: int | None = None,
        max_output: int | None = None,
        max_variables: int = 3,
        max_symbols: int = 20,
        max_words: int = 16,
        max_literals: int = 10,
        examples: int = 100,
        primitives: int | Sequence[int] = (3, 4, 5),
        operators: int | Sequence[int] = (2, 3, 4),
        modifiers: float = 0.4,
        idioms: float = 0.15,
        noise: float = 0.0,
        grammars: int = 16,
        tokens: Tokenization = "words",
    ) -> None:
        require_positive("beta", beta)
        if task is None:
            task = "endless" if cursor else "random"
        if hint_reward is None:
            hint_reward = _USUAL_HINT_REWARD if cursor and hints and reward == "generality" else 0
        if pairs is None:  # beside hints, more pairs only distract a plain network
            pairs = 3 if cursor and hints else 8
        longest = longest_target(task, max_input, max_output)
        sizes = Sizes(*longest, max_variables, max_symbols, max_words, max_literals, pairs)
        action_set = choose_action_set(
            sizes.checked(),
            classes,
            Bonuses(hint_reward, progress_reward),
            cursor=cursor,
            hints=hints,
            withheld=withheld,
            equal_length=equal_length,
            is_endless=task == "endless",
        )

        source: PairSource
        if task == "endless":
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
            source = EndlessLanguages(size, table)
        else:
            corpus = problems.load(problems.tokenized(task, tokens), split, grammars, noise)
            source = ListedTargets(size, corpus.table, corpus.pool(sizes, split))
        paid = choose_reward(reward, beta, sizes, source.table.longest, hint_reward if hints else 0)
        super().__init__(size, source, action_set, beta)
        data = self.table.examples, self.table.tasks, self.pool.alphabet_sizes, action_set.members
        self._pay = Bound(score, *data, paid, action_set.episodes, self.trial, self.reward)

        self._note_effects(task, hints, withheld)
        if task != "endless":
            unused = "examples" if task == "random" else "examples grammars"
            self.ignored = {**self.ignored, **ignoring(unused, task)}

    @property
    def metrics(self) -> dict[str, Array]:
        names = "is_success", "confirmed", "err"
        return self._metrics_in(self.action_set.episodes, *names, relative_err="rho")

    def start(self, rows: Array, problems: Array) -> None:
        self.source.deal(rows, problems)
        self.action_set.show_choices()

    def step(self, actions: Array) -> None:
        self.action_set.chosen[:] = actions
        if self.action_set.move():
            may_score = self._pay()
            if may_score and self.conventions.scored:
                self._grade()
        self.action_set.show_choices()

    @cached_property
    def _grade(self) -> Callable[[], object]:
        return self.source.grader(self)
