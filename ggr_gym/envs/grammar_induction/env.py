"""Grammar induction: an episode writes rule after rule, and earns by the fall in the error."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.envs.grammar_induction import moves
from ggr_gym.envs.grammar_induction.problems import load_samples
from ggr_gym.envs.grammar_induction.reward import choose_prices, new_evaluator
from ggr_gym.envs.grammar_induction.state import MAX_ATTEMPTS, new_grammars
from ggr_gym.envs.rule_writing import problems
from ggr_gym.envs.rule_writing.action_sets import Bonuses
from ggr_gym.envs.rule_writing.base import RuleWriting, choose_action_set
from ggr_gym.envs.rule_writing.generator import EndlessTable
from ggr_gym.envs.rule_writing.problems import Corpus, Task
from ggr_gym.envs.rule_writing.random_rules import MAX_PRIMITIVES
from ggr_gym.envs.rule_writing.sizes import Sizes, longest_target
from ggr_gym.envs.rule_writing.sources import EndlessLanguages, ListedLanguages, PairSource
from ggr_gym.envs.rule_writing.state import used_by_rules
from ggr_gym.errors import InputError, require_count
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokenization

_METRICS = ("is_success", "train_accuracy", "held_out_accuracy", "rules")
_SHOWN_RULES, _DRAWN_RULES = 24, 13
_USUAL_HINT_REWARD = 0.5


class GrammarInduction(RuleWriting):
    """An episode builds a grammar for some training pairs, rule after rule.

    Each rule is written for one pair, the *target example*. Of the pairs that the grammar still
    gets wrong, the environment chooses the one that has been tried least, and in a tie the
    shortest. An episode has a fixed number of *attempts*, and each rule uses one.

    The order of a grammar's rules matters, so the environment puts a finished rule in the place
    where it leaves the least error. A rule with no variable goes in front. A rule is dropped if it
    does not derive its target example, or does not lower the error.

    ## Observation

    As in rule search, the agent sees the target example, a few related pairs, and the rule so far.
    It also sees the grammar's error, and the attempts that are left.

    ## Actions

    An action takes the next token of the input into the pattern, or adds an item to the right side.

    ## Reward

    Each finished rule earns 10 times the amount by which it lowers the grammar's error. A failed
    rule earns nothing. With `cursor=False` the factor is 100, and each symbol costs 0.01.

    The error is a mean over the training pairs. A pair's own error is three times its edit
    distance, divided by the length of its output, and at most 1. It is also 1 if the pair has no
    derivation within about 5,000 steps.
    Without the factor of three, a policy learns to give one constant answer. The pairs
    weigh equally, since with the weights of Err_β, memorising `walk twice` would pay more than the
    whole rule for `and`.

    `hint_reward` and `progress_reward` only move reward between the steps of one rule. What they
    have paid is taken back when that rule ends, so neither failing nor writing more rules pays.

    ## Episode end

    An episode ends when its attempts are used, or when no wrong pair is left that is short enough
    to be a target example. With `forgiving=False` a masked action ends it too, and earns no more
    than any other end would.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRGrammarInduction-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["rules"], info["held_out_accuracy"])
    7 1.0

    ```
    """

    def __init__(
        self,
        size: int,
        task: Task | None = None,
        split: Split = "train",
        *,
        attempts: int | None = None,
        hints: bool = True,
        hint_reward: float | None = None,
        progress_reward: float = 0.0,
        cursor: bool = True,
        nested: bool = False,
        classes: Mapping[str, Iterable[str]] | None = None,
        withheld: float = 0.0,
        words_given: bool = False,
        pairs: int = 8,
        max_input: int | None = None,
        max_output: int | None = None,
        max_variables: int = 3,
        max_symbols: int = 20,
        max_words: int = 16,
        max_literals: int = 10,
        examples: int | None = None,
        primitives: int | Sequence[int] = (3, 4, 5),
        operators: int | Sequence[int] = (2, 3, 4),
        modifiers: float = 0.4,
        idioms: float = 0.15,
        noise: float = 0.0,
        grammars: int = 16,
        sub_phrases: bool = True,
        tokens: Tokenization = "words",
    ) -> None:
        if task is None:
            task = "endless" if cursor else "random"
        is_endless = task == "endless"
        if attempts is None:
            attempts = 16 if is_endless else 32
        if examples is None:
            examples = 60 if is_endless else 200
        if hint_reward is None:
            hint_reward = _USUAL_HINT_REWARD if cursor and hints else 0
        require_count("attempts", attempts, 1, MAX_ATTEMPTS)
        longest = longest_target(task, max_input, max_output)
        sizes = Sizes(*longest, max_variables, max_symbols, max_words, max_literals, pairs)
        action_set = choose_action_set(
            sizes.checked(),
            classes,
            Bonuses(hint_reward, progress_reward),
            cursor=cursor,
            hints=hints,
            withheld=withheld,
            equal_length=nested,
            is_endless=is_endless,
            nested=nested,
        )

        source: PairSource
        if is_endless:
            if not sub_phrases:
                raise InputError(
                    "an endless language has all its sub-phrases; hide them with withheld"
                )
            table = EndlessTable(
                size,
                split,
                sizes,
                held_out=True,
                examples=examples,
                noise=noise,
                primitives=primitives,
                operators=operators,
                modifiers=modifiers,
                idioms=idioms,
                words_given=words_given,
            )
            source = EndlessLanguages(size, table)
        elif words_given:
            raise InputError("only task='endless' knows its words; leave out words_given")
        else:
            data = problems.tokenized(task, tokens)
            corpus = load_samples(data, split, grammars, examples, sub_phrases, noise)
            source = _listed(size, corpus, sizes)

        super().__init__(size, source, action_set, progress=Box(0, 1, (2,), np.float32))
        self._place_of = np.full(len(self.table.pairs), MISSING)
        self._place_of[self.pool.targets] = np.arange(len(self.pool.targets))
        self._format = 2 if nested else 1
        self._words_given = words_given
        given = MAX_PRIMITIVES if words_given else 0
        self._grammars = new_grammars(size, attempts, self.table.most_examples, given)
        self._evaluator = new_evaluator(self.table, action_set.members, self._grammars)
        self._evaluator.memo.usage["may_grow"] = nested
        self._rows, self._targets = np.zeros((2, size), dtype=np.int64)
        prices = choose_prices(cursor, attempts, sizes)
        judged = self._evaluator, self._grammars, action_set.episodes
        self._add_rules = Bound(moves.add_rules, *judged, prices, self.reward, self._rows)

        self._note_effects(task, hints, withheld)
        if isinstance(task, list | tuple):
            reason = "on a list, each item of which is one problem"
            self.ignored = {**self.ignored, "grammars": reason}

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._grammars.states, *_METRICS, relative_err="edit_error")

    def start(self, rows: Array, problems: Array) -> None:
        moves.start(self._grammars, rows, self.source.assign(rows, problems))
        if self._words_given:
            table: Any = self.table
            hidden = table.languages
            moves.give_words(self._evaluator, self._grammars, hidden.rules, hidden.slots, rows)
        self._go_on(rows.copy())
        self.action_set.show_choices()

    def step(self, actions: Array) -> None:
        self.action_set.chosen[:] = actions
        if self.action_set.move():
            finished = self._add_rules()
            self._go_on(self._rows[:finished])
        self.action_set.show_choices()

    def stages(self) -> Array:
        return np.asarray(self._grammars.attempts - self._grammars.states["attempts"])

    def episode_arrays(self) -> list[Array]:
        states, _, order, tries, errors, _ = self._grammars
        return [*super().episode_arrays(), states, order, tries, errors]

    def save_row(self, row: int) -> tuple[bytes, ...]:
        """Of the room for rules, only the part in use is saved."""
        kept = self._grammars.rules[row, : self._grammars.states[row].rules]
        return *super().save_row(row), kept.tobytes()

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved[:-1])
        self._grammars.states["task"][row] = self.source.slots[row]
        self._grammars.rules[row].view(np.uint8).data[: len(saved[-1])] = saved[-1]

    def copy_rows(self, sources: Array, targets: Array) -> None:
        kept = self._grammars.states["rules"][sources].max(initial=0)
        in_use = used_by_rules(self._grammars.rules, self.sizes)[:, :kept]
        in_use[targets] = in_use[sources]
        super().copy_rows(sources, targets)

    def grammar(self, row: int = 0) -> Grammar:
        """The rules that an episode has kept so far, in their order."""
        states, rules, order, *_ = self._grammars
        kept = rules[row, order[row, : states[row].rules]]
        return Grammar(map(self._decode, kept), format=self._format)

    def target(self, row: int = 0) -> int:
        """The place in `pool` of the example that the present rule is about."""
        return int(self._place_of[self.action_set.episodes[row].target])

    def show(self, row: int) -> str:
        return "\n".join([super().show(row), "", *self._summary(row, _SHOWN_RULES)])

    def _beside(self, row: int) -> Sequence[str]:
        return self._summary(row, _DRAWN_RULES)

    def _summary(self, row: int, most: int) -> list[str]:
        state = self._grammars.states[row]
        rules = list(map(str, self.grammar(row)))
        if self._words_given:  # the given words' rules are hidden from the agent
            words = set(map(str, self.hidden_grammar(row))).intersection(rules[: state.entries])
            rules = [rule for rule in rules if rule not in words]
        return [f"error {state.edit_error:.3f}, attempts left {state.attempts}", *rules[-most:]]

    def _go_on(self, rows: Array) -> None:
        progress = self.observation["progress"]
        count = moves.choose_targets(
            self._evaluator, self._grammars, self._place_of, rows, self._targets, progress
        )
        self.action_set.begin(rows[:count], self._targets[:count])


def _listed(size: int, corpus: Corpus, sizes: Sizes) -> ListedLanguages:
    pool = corpus.pool(sizes, None)
    count = len(corpus.table.tasks) // 2  # the others are held out
    if not set(range(count)) <= set(pool.task_of.tolist()):
        raise InputError("a problem has no example that fits; raise max_input and max_output")
    return ListedLanguages(size, count, corpus.table, pool)
