"""The arguments of the two rule families, translated into an MDP's source and pen."""

import os
from collections.abc import Iterable, Mapping, Sequence

from ggr_gym.envs.classic.effects import ignoring
from ggr_gym.envs.classic.spans.pen import SpanPen
from ggr_gym.envs.rules import growing, induction_problems, problems
from ggr_gym.envs.rules.endless import EndlessTable
from ggr_gym.envs.rules.growing import Prices
from ggr_gym.envs.rules.induction import GrammarGrowing
from ggr_gym.envs.rules.pens import CursorPen, Pen
from ggr_gym.envs.rules.problems import Task
from ggr_gym.envs.rules.reward import choose_reward
from ggr_gym.envs.rules.search import RuleFinding
from ggr_gym.envs.rules.sizes import Sizes
from ggr_gym.envs.rules.sources import EndlessLanguages, ListedFoci, ListedLanguages, PairSource
from ggr_gym.errors import InputError, require_count, require_positive
from ggr_gym.rules.symbols import WORD
from ggr_gym.rules.syntax import declare_classes
from ggr_gym.tasks import LANGUAGES, training_data
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokenization

# With the cursor no reward is below 0, or a learner would stop trying variables.
_CURSOR_PRICES = Prices(float(growing.CURSOR_POINTS), symbol=0.0, forfeit=0.0)
_WITHHOLDS = "its reward tells of the sub-phrases that are withheld"


class RuleSearch(RuleFinding):
    """Rule search, from the arguments that its page lists."""

    def __init__(
        self,
        size: int,
        task: Task = "random",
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
        tokens: Tokenization = "words",
    ) -> None:
        sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        ).checked()
        require_positive("beta", beta)
        pen = _pen(task, sizes, classes, cursor, hints, withheld, hint_reward, equal_length)
        ignored = _ignored(task, hints)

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
            corpus = problems.load(_read(task, tokens), split, grammars, noise)
            source = ListedFoci(size, corpus.table, corpus.pool(sizes, split))
            ignored |= ignoring("examples" if task == "random" else "examples grammars", task)

        paid = choose_reward(reward, beta, sizes, source.table.longest)
        super().__init__(size, source, pen, paid)
        self.ignored = ignored
        self.reveals = _WITHHOLDS if withheld and task == "endless" else None


class GrammarInduction(GrammarGrowing):
    """Grammar induction, from the arguments that its page lists."""

    def __init__(
        self,
        size: int,
        task: Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        classes: Mapping[str, Iterable[str]] | None = None,
        attempts: int = 32,
        grammars: int = 16,
        examples: int = 200,
        sub_phrases: bool = True,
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
        words_given: bool = False,
        nested: bool = False,
        tokens: Tokenization = "words",
    ) -> None:
        sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        ).checked()
        require_count("attempts", attempts, 1, growing.MAX_ATTEMPTS)
        nested = bool(nested)
        pen = _pen(task, sizes, classes, cursor, hints, withheld, hint_reward, nested, nested)

        source: PairSource
        if task == "endless":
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
                words_given=bool(words_given),
            )
            source = EndlessLanguages(size, table)
        elif words_given:
            raise InputError("only task='endless' knows its words; leave out words_given")
        else:
            drawn = grammars, examples, sub_phrases, noise
            corpus = induction_problems.load(_read(task, tokens), split, *drawn)
            pool = corpus.pool(sizes, None)
            count = len(corpus.table.tasks) // 2  # the others are held out
            if not set(range(count)) <= set(pool.task_of.tolist()):
                raise InputError(
                    "a problem has no example that fits; raise max_input and max_output"
                )
            source = ListedLanguages(size, count, corpus.table, pool)

        prices = _CURSOR_PRICES if cursor else _span_prices(attempts, sizes)
        super().__init__(size, source, pen, attempts, prices, 2 if nested else 1, bool(words_given))
        ignored = _ignored(task, hints)
        if isinstance(task, list | tuple):
            ignored["grammars"] = "on a list, each item of which is one problem"
        self.ignored = ignored
        self.reveals = _WITHHOLDS if withheld and task == "endless" else None


def _pen(
    task: Task,
    sizes: Sizes,
    classes: Mapping[str, Iterable[str]] | None,
    cursor: bool,
    hints: bool,
    withheld: float,
    hint_reward: float,
    equal_length: bool,
    nested: bool = False,
) -> Pen:
    declared = [WORD, *declare_classes(classes).values()]
    if cursor and nested:
        raise InputError("the cursor cannot nest calls; leave out cursor or nested")
    if cursor:
        return CursorPen(sizes, declared, equal_length, hints, withheld, hint_reward)
    if withheld or hint_reward or task == "endless":
        raise InputError(
            "withheld, hint_reward and task='endless' need the cursor; add cursor=True"
        )
    return SpanPen(sizes, declared, equal_length, hints, nested)


def _read(task: Task, tokens: Tokenization) -> Task:
    """A file's pairs, where they are not split into words."""
    if tokens != "words" and _is_file(task):
        return training_data(str(task), tokens=tokens, also=problems.NAMES)
    return task


def _is_file(task: Task) -> bool:
    return isinstance(task, str | os.PathLike) and task not in (*problems.NAMES, *LANGUAGES)


def _span_prices(attempts: int, sizes: Sizes) -> Prices:
    """A masked action earns 1 less than the worst that an episode can."""
    worst = growing.SYMBOL_PRICE * attempts * (sizes.max_input + sizes.max_symbols)
    return Prices(float(growing.POINTS), growing.SYMBOL_PRICE, -1 - worst)


def _ignored(task: Task, hints: bool) -> dict[str, str]:
    if task == "endless":
        ignored = ignoring("grammars max_words max_literals", task)
    else:
        ignored = ignoring("primitives operators modifiers idioms", task)
    if not _is_file(task):
        ignored["tokens"] = "unless the task is a file"
    if not hints:
        ignored["hint_reward"] = "with hints=False"
    return ignored
