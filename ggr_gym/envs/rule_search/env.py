"""Rule search: an episode writes one rule, and earns by how well it holds on all the pairs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.dynamics import ignoring
from ggr_gym.envs.rule_search import score
from ggr_gym.envs.rule_search.judging import VERDICTS_OF_A_ROW, Judge, Verdict
from ggr_gym.envs.rule_search.reward import DEPOSIT, choose_reward, reward_finished_rules
from ggr_gym.envs.rule_writing import problems
from ggr_gym.envs.rule_writing.action_sets import Bonuses
from ggr_gym.envs.rule_writing.base import RuleWriting, choose_action_set
from ggr_gym.envs.rule_writing.generator import EndlessTable
from ggr_gym.envs.rule_writing.problems import Task
from ggr_gym.envs.rule_writing.sizes import Sizes, longest_target
from ggr_gym.envs.rule_writing.sources import EndlessLanguages, ListedTargets, PairSource
from ggr_gym.errors import require_positive, require_share
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokenization

_USUAL_HINT_REWARD = 0.2


class RuleSearch(RuleWriting):
    """An episode writes one rule of a grammar, such as `T($x twice) = T($x) T($x)`.

    A problem is a set of training pairs, each an input and its output under an unknown function T,
    and one of those pairs, the *target example*. The agent turns spans of the target's input into
    variables, and then writes a right side that gives the target's output. A good rule also holds
    for many of the other pairs.

    ## Observation

    The agent sees the target example, a few related pairs, and the rule so far. With `hints` it
    also sees how much of the target's output each action could explain.

    ## Actions

    An action takes the next token of the input into the pattern, or adds an item to the right side.

    ## Reward

    The default reward follows from the paper's Err_β in two steps. Err_β adds up how far a rule's
    output is from the true one, over all its instances, so it is 0 for a rule that the data never
    tests. Dividing it by the error of writing nothing gives ρ, which runs from 0 for a rule that is
    always right to 1. The rule then earns (1 − ρ)⁴ times its generality, which is
    g = log(inputs that it gets right) / log(pairs). So the best rule has an Err_β of 0 and holds
    widely. Memorising earns 0, as does a failed rule: if failing cost more, a learner would stop
    trying variables.

    | `reward` | At the end |
    |---|---|
    | `generality` | g · (1 − ρ)⁴ |
    | `err` | −Err_β, with the weights of `beta`. |
    | `relative` | −ρ + g · (1 − ρ)⁴ − 0.002 · symbols, with 1 added to both counts of g. |

    Under the last two, a failed rule earns less than any finished one. **Under `err`, memorising is
    optimal**, since a rule without variables makes no error. The generality counts distinct inputs,
    since a count of assignments would pay for splitting a variable.

    `hint_reward` guides the steps towards a good rule. Each action earns `hint_reward` times its
    hint `share`. So that following hints cannot pay by itself, these rewards come out of a deposit
    of 5 times `hint_reward`, which the first action costs. When the rule ends, anything that was
    paid beyond the deposit is taken back. What is left of the deposit is returned in full if
    g · (1 − ρ)⁴ is at least 0.5, and in proportion below that. So the steps of a good rule add up
    to just its reward, and those of a failed one to at most 0.

    ## Episode end

    An episode ends when the rule is finished or fails. With `forgiving=False` a masked action ends
    it too, and earns no more than the worst rule can.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRRuleSearch-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["err"], info["score"])
    0.0 1.0

    ```
    """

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
        require_share("hint_reward", hint_reward, "the best reward")
        deposit = DEPOSIT * hint_reward if hints else 0
        if pairs is None:  # beside hints, more pairs only distract a plain network
            pairs = 3 if cursor and hints else 8
        longest = longest_target(task, max_input, max_output)
        sizes = Sizes(*longest, max_variables, max_symbols, max_words, max_literals, pairs)
        action_set = choose_action_set(
            sizes.checked(),
            classes,
            Bonuses(hint_reward, progress_reward, deposit),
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
        settings = choose_reward(reward, beta, sizes, source.table.longest, deposit)
        super().__init__(size, source, action_set, beta)
        self._judge = Judge(
            self.table.examples,
            self.table.tasks,
            self.table.contents,
            self.pool.alphabet_sizes,
            action_set.members,
            float(beta),
            self.trial,
            records(Verdict, VERDICTS_OF_A_ROW * size),
        )
        self._reward_finished_rules = Bound(
            reward_finished_rules, self._judge, settings, action_set.episodes, self.reward
        )

        self._note_effects(task, hints, withheld)
        if task != "endless":
            unused = "examples" if task == "random" else "examples grammars"
            self.ignored = {**self.ignored, **ignoring(unused, task)}

    @property
    def metrics(self) -> dict[str, Array]:
        names = "is_success", "confirmed", "err"
        return self._metrics_in(self.action_set.episodes, *names, relative_err="rho")

    def start(self, rows: Array, problems: Array) -> None:
        self.source.assign(rows, problems)
        self.action_set.show_choices()

    def step(self, actions: Array) -> None:
        self.action_set.chosen[:] = actions
        if self.action_set.move():
            may_score = self._reward_finished_rules()
            if may_score and self.conventions.scored:
                self._score_finished_rules()
        self.action_set.show_choices()

    @cached_property
    def _score_finished_rules(self) -> Callable[[], object]:
        """Scores the rules that have just been finished."""
        episodes = self.action_set.episodes
        if not isinstance(self.source, EndlessLanguages):
            return Bound(score.against_the_expert, self.search, episodes)
        return Bound(score.against_the_truth, self.source.table.languages, self._judge, episodes)
