"""Random operators over a random lexicon: the grammars behind the random languages."""

import random
from dataclasses import dataclass

from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import (
    WORD,
    Call,
    Item,
    Symbol,
    TokenClass,
    Variable,
    variable_name,
    variables_in,
)
from ggr_gym.text import Tokens

_WORDS = [onset + rhyme for onset in "bdfgklmnpstz" for rhyme in ("ap", "ek", "im", "ov", "uz")]
_OUTPUTS = [chr(code) for code in range(ord("A"), ord("Z") + 1)]

# Whether a word stands before the first argument, and after the last.
_FIXITIES = {
    "prefix": (True, False),
    "postfix": (False, True),
    "infix": (False, False),
    "bracket": (True, True),
}


@dataclass(frozen=True)
class Syntax:
    """A grammar's rules, and what it takes to draw phrases for them."""

    rules: list[Rule]
    patterns: list[tuple[Symbol, ...]]  # of the operators, from the loosest to the tightest
    primitives: Tokens

    def draw_phrase(self, rng: random.Random, operators: int, level: int = 0) -> Tokens:
        """A phrase of up to `operators` operators, with none looser than `level` outermost."""
        if not operators or level == len(self.patterns):
            return (rng.choice(self.primitives),)
        level = rng.randrange(level, len(self.patterns))
        pattern = self.patterns[level]
        phrases = [i for i, s in enumerate(pattern) if isinstance(s, Variable) and s.repeat]
        shares = rng.choices(phrases, k=operators - 1) if phrases else []
        phrase: list[str] = []
        for position, symbol in enumerate(pattern):
            if isinstance(symbol, str):
                phrase.append(symbol)
            elif symbol.repeat:
                inner = _argument_level(pattern, position, level)
                phrase += self.draw_phrase(rng, shares.count(position), inner)
            else:
                phrase.append(rng.choice(symbol.token_class.members or self.primitives))
        return tuple(phrase)


def _argument_level(pattern: tuple[Symbol, ...], position: int, level: int) -> int:
    """Brackets hold anything. Other operators nest in themselves on one side only."""
    starts_with_word = isinstance(pattern[0], str)
    if starts_with_word and isinstance(pattern[-1], str):
        return 0
    return level if position == (len(pattern) - 1 if starts_with_word else 0) else level + 1


def draw_syntax(rng: random.Random) -> Syntax:
    return _Designer(rng).syntax()


class _Designer:
    """Draws one grammar, from its tightest operator to its loosest."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.unused_words = rng.sample(_WORDS, len(_WORDS))
        self.outputs = rng.sample(_OUTPUTS, 14)
        self.primitives = self.words(rng.randint(3, 6))
        self.rules = [
            Rule((word,), (output, *self.literals(0.15)))
            for word, output in zip(self.primitives, self.outputs, strict=False)
        ]
        self.patterns: list[tuple[Symbol, ...]] = []
        self.unary: list[tuple[Symbol, ...]] = []  # patterns that later rules may call

    def syntax(self) -> Syntax:
        rng = self.rng
        # One infix operator over phrases keeps every language large enough to hold phrases out.
        fixities = ["infix", *rng.choices(list(_FIXITIES), [3, 3, 2, 2], k=rng.randint(1, 4))]
        free = [True] + [False] * (len(fixities) - 1)
        kinds = list(zip(fixities, free, strict=True))
        kinds += [("modifier", False)] * self.chance(0.4)
        rng.shuffle(kinds)
        for fixity, over_phrases in sorted(kinds, key=lambda kind: kind[0] != "bracket"):
            if fixity == "modifier":
                self.add_modifiers()
            else:
                self.add_operator(fixity, over_phrases)
        return Syntax(self.rules[::-1], self.patterns[::-1], self.primitives)

    def add_operator(self, fixity: str, over_phrases: bool) -> None:
        rng = self.rng
        before, after = _FIXITIES[fixity]
        arity = rng.choices([1, 2, 3], [0, 6, 1] if fixity == "infix" else [7, 2, 1])[0]
        pattern: list[Symbol] = [*self.name()] if before else []
        for index in range(arity):
            single = not over_phrases and fixity != "bracket" and self.chance(0.25)
            pattern.append(Variable(variable_name(index), WORD, "" if single else "+"))
            if index < arity - 1 or after:
                pattern += self.name()
        self.add(tuple(pattern))
        singles = [variable for variable in variables_in(pattern) if not variable.repeat]
        if singles and self.chance(0.4):
            self.add_exception(tuple(pattern), rng.choice(singles))
        if arity == 1 and not singles:
            self.unary.append(tuple(pattern))

    def add(self, pattern: tuple[Symbol, ...], output: tuple[Item, ...] = ()) -> None:
        self.patterns.append(pattern)
        self.rules.append(Rule(pattern, output or self.right_side(pattern)))

    def add_exception(self, pattern: tuple[Symbol, ...], argument: Variable) -> None:
        """A class of primitives for which the operator means something else."""
        members = tuple(self.rng.sample(self.primitives, 2))
        narrowed = Variable(argument.name, TokenClass(f"kind{len(self.rules)}", members), "")
        special = tuple(narrowed if symbol == argument else symbol for symbol in pattern)
        self.rules.append(Rule(special, self.right_side(special)))

    def add_modifiers(self) -> None:
        """A class of words that mean nothing alone, and operators that take one as an argument."""
        rng = self.rng
        members = self.words(rng.randint(2, 3))
        phrase, word = Variable("x"), Variable("y", TokenClass("modifier", members), "")
        order = rng.choice([1, -1])
        for member in members:
            marked: list[Item] = [Call((phrase,)), rng.choice(self.outputs)]
            output = tuple(rng.sample(marked, 2))
            self.rules.append(Rule((phrase, member)[::order], output))
        modified: tuple[Symbol, ...] = (phrase, word)[::order]
        self.patterns.append(modified)
        for _ in range(rng.randint(1, 2)):
            calls: list[Item] = [Call(modified)] * rng.randint(1, 4)
            calls += [Call((phrase,))] * self.chance(0.3) + [*self.literals(0.3)]
            pattern: list[Symbol] = [phrase, *self.name(), word]
            self.add(tuple(pattern[::order]), tuple(rng.sample(calls, len(calls))))

    def right_side(self, pattern: tuple[Symbol, ...]) -> tuple[Item, ...]:
        rng = self.rng
        arguments = list(variables_in(pattern))
        if len(arguments) > 1 and self.chance(0.05):
            arguments.remove(rng.choice(arguments))
        arguments += rng.choices(arguments, k=rng.choices([0, 1, 2, 3], [8, 6, 3, 1])[0])
        callable_patterns = [unary for unary in self.unary if len(unary) < len(pattern)]
        items: list[Item] = [*self.literals(0.35), *self.literals(0.1)]
        for argument in arguments:
            if callable_patterns and self.chance(0.15):
                inner = rng.choice(callable_patterns)
                items.append(Call(tuple(s if isinstance(s, str) else argument for s in inner)))
            else:
                items.append(Call((argument,)))
        return tuple(rng.sample(items, len(items)))

    def name(self) -> Tokens:
        return self.words(1 + self.chance(0.2))

    def words(self, count: int) -> Tokens:
        return tuple(self.unused_words.pop() for _ in range(count))

    def literals(self, probability: float) -> Tokens:
        return (self.rng.choice(self.outputs),) if self.chance(probability) else ()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability
