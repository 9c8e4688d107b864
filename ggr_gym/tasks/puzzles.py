"""Grammar puzzles: a few pairs that determine a hidden grammar, and longer pairs to test one on."""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, combinations, cycle, islice, product
from typing import NamedTuple

from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import SPLITS, Split
from ggr_gym.text import Tokens

Pairs = Mapping[Tokens, Tokens]
LEVELS = ("lexicon", "repetition", "infix", "classes", "nested")

# Each kind of operator has a pattern, and the right sides that it may have. `{word}` is its
# input word, and `{mark}` an output token of its own.
_ONE_SIDED = [
    "T($x) T($x)",
    "T($x) T($x) T($x)",
    "{mark} T($x)",
    "T($x) {mark}",
    "T($x) {mark} T($x)",
]
_TWO_SIDED = [
    "T($y) T($x)",
    "T($x) T($y) T($x)",
    "T($y) T($x) T($y)",
    "T($x) {mark} T($y)",
    "{mark} T($y) T($x)",
]
_KINDS = {
    "infix": ("$x {word} $y", _TWO_SIDED),
    "postfix": ("$x {word}", _ONE_SIDED),
    "prefix": ("{word} $x", _ONE_SIDED),
    "reshaping": ("{word} $x", ["Reverse(T($x))", "Rotate(T($x))", "Echo(T($x))"]),
    "classed": ("$x:word {word}", ["{mark} T($x)", "T($x) {mark}", "T($x) T($x)"]),
}
_FUNCTIONS = {
    "Reverse": ["Reverse($a:word $x:word*) = Reverse($x) $a", "Reverse() ="],
    "Rotate": ["Rotate($a:word $x:word*) = $x $a"],
    "Echo": ["Echo($x:word* $a:word) = $x $a $a"],
}
OPERATORS = {
    "lexicon": [],
    "repetition": ["prefix", "postfix"],
    "infix": ["infix", "infix", "postfix"],
    "classes": ["infix", "postfix", "classed"],
    # Reshaping binds loosest, or it would never meet an output of several different tokens.
    "nested": ["reshaping", "reshaping", "infix", "postfix"],
}
SYLLABLES = ["".join(each) for each in product("bdfgklmnprstvz", "aeiou", "bdgkmnprxz")]
_FURTHER = "postfix", "infix", "prefix"  # the kinds of the operators beyond a level's own
WORDS, PAIRS, _HELD_OUT = 4, 24, 20
_DRAWS = 2000
_SHOWN_LIMITS = (7, 16)
_HELD_OUT_LIMITS = (14, 120)  # input and output tokens


class Puzzle(NamedTuple):
    level: str
    shown: Pairs
    held_out: Pairs
    """Every input is longer than all that are shown."""
    grammar: Grammar


class _Operator(NamedTuple):
    kind: str
    word: str
    mark: str
    right_side: str
    members: Tokens = ()
    """The words that a rule of a class is for, where they are not all."""


@lru_cache(maxsize=256)
def puzzle(
    index: int,
    split: Split = "train",
    level: str | None = None,
    words: int = WORDS,
    operators: int | None = None,
    pairs: int = PAIRS,
) -> Puzzle:
    """Puzzle number `index` of a split. With no `level`, they take turns.

    A draw is dropped unless its shown pairs use every rule, and refute every rival grammar that
    would answer the held-out inputs otherwise.

    >>> drawn = puzzle(0, level="infix")
    >>> drawn.grammar.accuracy(drawn.held_out)
    1.0
    """
    require_count("index", index, 0)
    require_choice("split", split, SPLITS)
    level = LEVELS[index % len(LEVELS)] if level is None else level
    require_choice("level", level, LEVELS)
    own = OPERATORS[level]
    kinds = list(islice(chain(own, cycle(_FURTHER)), len(own) if operators is None else operators))
    for number in range(_DRAWS):
        rng = random.Random(f"puzzle {split} {level} {index} {number}")
        if drawn := _draw(level, kinds, words, pairs, rng):
            return drawn
    raise InputError(f"{pairs} pairs do not determine a grammar of these sizes; raise pairs")


def _draw(level: str, kinds: list[str], size: int, pairs: int, rng: random.Random) -> Puzzle | None:
    names = rng.sample(SYLLABLES, 2 * (size + len(kinds)))
    words = names[::2]
    marks = [name.upper() for name in names[1::2]]
    lexicon = {words.pop(): marks.pop() for _ in range(size)}
    operators: list[_Operator] = []
    for kind, word, mark in zip(kinds, words, marks, strict=True):
        taken = {each.right_side for each in operators if each.kind == "reshaping"}
        sides = rng.sample([side for side in _KINDS[kind][1] if side not in taken], 2)
        if kind == "classed":
            members = tuple(rng.sample(list(lexicon), size // 2))
            operators.append(_Operator(kind, word, mark, sides[1], members))
        operators.append(_Operator(kind, word, mark, sides[0]))
    grammar = _grammar(lexicon, operators)
    vocabulary = list(lexicon)

    def phrases(lengths: range) -> Iterator[Tokens]:
        count = max(60, 5 * pairs // 2)
        return (_phrase(vocabulary, operators, rng.choice(lengths), rng) for _ in range(count))

    simple: list[Tokens] = [(word,) for word in lexicon if operators]
    simple += [(w, each.word) for each in operators if each.members for w in vocabulary]
    longest, most = _SHOWN_LIMITS
    shown = _labelled(grammar, [*simple, *phrases(range(2, longest + 1))], most, pairs)
    longer = phrases(range(longest + 1, _HELD_OUT_LIMITS[0] + 1))
    held_out = _labelled(grammar, list(longer), _HELD_OUT_LIMITS[1], _HELD_OUT)
    if len(held_out) < _HELD_OUT or not _uses_every_rule(grammar, shown):
        return None
    rivals = (_grammar(lexicon, each) for each in _rivals(operators))
    if any(each.accuracy(shown) == 1 > each.accuracy(held_out) for each in rivals):
        return None
    return Puzzle(level, dict(sorted(shown.items(), key=lambda p: len(p[0]))), held_out, grammar)


def _grammar(lexicon: Mapping[str, str], operators: Sequence[_Operator]) -> Grammar:
    lines = [f"class some = {' '.join(each.members)}" for each in operators if each.members]
    for each in operators:
        pattern = _KINDS[each.kind][0].replace(":word", ":some" if each.members else ":word")
        lines.append(f"T({pattern}) = {each.right_side}".format(word=each.word, mark=each.mark))
    lines += [f"T({word}) = {output}" for word, output in lexicon.items()]
    lines += [] if operators else ["T($x:word $y) = T($x) T($y)"]
    called = {each.right_side.partition("(")[0] for each in operators}
    lines += [line for name, rules in _FUNCTIONS.items() if name in called for line in rules]
    return Grammar.parse("\n".join(lines))


def _phrase(
    words: Sequence[str], operators: Sequence[_Operator], length: int, rng: random.Random
) -> Tokens:
    """An input of this length. The grammar decides how it is bracketed, and may refuse it."""
    if length == 1 or not operators:
        return tuple(rng.choices(words, k=length))
    shortest = {"infix": 3, "classed": 2 if length == 2 else length + 1}
    chosen = rng.choice([each for each in operators if shortest.get(each.kind, 2) <= length])
    left = rng.randint(1, length - 2) if chosen.kind == "infix" else 0
    parts = [_phrase(words, operators, size, rng) for size in (left, length - 1 - left) if size]
    if chosen.kind in ("prefix", "reshaping"):
        return (chosen.word, *parts[0])
    return (*parts[0], chosen.word, *(parts[1] if left else ()))


def _labelled(grammar: Grammar, inputs: list[Tokens], longest: int, most: int) -> Pairs:
    pairs = dict(zip(inputs, grammar.attempt(inputs), strict=True)).items()
    usable = [(i, o) for i, o in pairs if isinstance(o, tuple) and len(o) <= longest]
    return dict(usable[:most])


def _uses_every_rule(grammar: Grammar, shown: Pairs) -> bool:
    deriver = Deriver(grammar.rules, format=grammar.format)
    return len({step.rule for text in shown for step in deriver.steps(text)}) == len(grammar)


def _rivals(operators: list[_Operator]) -> Iterator[list[_Operator]]:
    """The same rules with two of them in another order, or with one other right side."""
    for first, second in combinations(range(len(operators)), 2):
        others = [*operators[:second], *operators[second + 1 :]]
        yield [*others[:first], operators[second], *others[first:]]
    for place, operator in enumerate(operators):
        for side in {*_KINDS[operator.kind][1]} - {operator.right_side}:
            yield [*operators[:place], operator._replace(right_side=side), *operators[place + 1 :]]
