"""Rules and strings on their way into compiled code, and back."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.errors import InputError
from ggr_gym.rules.engine.encoding import RuleCode, codes_of, variable_rows
from ggr_gym.rules.engine.program import Program, add_rule, new_program
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import BUILT_IN, MAIN, WORD, TokenClass
from ggr_gym.text import Tokens


class Numbering(dict[str, int]):
    """Gives each name the next number when it is first asked for."""

    def __init__(self) -> None:
        self._names = np.empty(64, dtype=object)

    def __missing__(self, name: str) -> int:
        if not isinstance(name, str):
            raise InputError(f"expected text or a sequence of str tokens, not {name!r}")
        if len(self) == len(self._names):
            self._names = np.resize(self._names, 2 * len(self))
        self._names[len(self)] = name
        return self.setdefault(name, len(self))

    def encode(self, strings: Sequence[Tokens]) -> tuple[Array, Array]:
        """All their tokens, and the bounds between the strings."""
        bounds = np.zeros(len(strings) + 1, np.int64)
        np.fromiter(map(len, strings), np.int64, len(strings)).cumsum(out=bounds[1:])
        tokens = map(self.__getitem__, chain.from_iterable(strings))
        try:
            return np.fromiter(tokens, np.int32, bounds[-1]), bounds
        except TypeError as error:
            raise InputError(f"expected text or a sequence of str tokens: {error}") from None

    def decode(self, numbers: Array) -> Tokens:
        return tuple(self._names[numbers].tolist())


class RuleStore:
    """A `program` that grows as rules are added. It is a new object after that."""

    def __init__(self) -> None:
        self.tokens = Numbering()
        self.functions = Numbering()
        self.functions[MAIN]
        self.rules: list[Rule] = []
        self._classes: dict[TokenClass, int] = {WORD: 0}
        self._program = new_program(0, 0, np.ones((1, 1), np.bool_))
        self._defined: set[str] = set()
        self._open: dict[TokenClass, int] = {}
        """The classes that cannot be listed, and how many tokens each has been asked about."""

    @property
    def program(self) -> Program:
        """It knows every token that has been numbered so far."""
        if not BUILT_IN.keys().isdisjoint(self.functions):
            self._update_cases()
        for token_class, asked in self._open.items():
            if asked < len(self.tokens):
                new = islice(self.tokens.items(), asked, None)
                self._mark(token_class, [number for token, number in new if token in token_class])
                self._open[token_class] = len(self.tokens)
        return self._program

    def is_built_in(self, function: str) -> bool:
        return function in BUILT_IN and function not in self._defined

    def add(self, rules: Iterable[Rule]) -> range:
        """Returns their numbers."""
        first = len(self.rules)
        self.rules += rules
        self._defined.update(rule.function for rule in self.rules[first:])
        encoded = [self._encode(rule) for rule in self.rules[first:]]
        self._make_room(sum(len(code.pattern) + len(code.output) for code in encoded))
        for rule, code in zip(self.rules[first:], encoded, strict=True):
            add_rule(self._program, code, self.functions[rule.function], 3 * len(rule.guards))
        return range(first, len(self.rules))

    def _encode(self, rule: Rule) -> RuleCode:
        for token_class in (variable.token_class for variable in rule.variables):
            if token_class not in self._classes:
                self._add_class(token_class)
        pattern, output = (
            np.fromiter(codes_of(side, rule, self.tokens.__getitem__, self.functions), np.int32)
            for side in (rule.pattern, rule.output + rule.guards)
        )
        variables = np.array(variable_rows(rule, self._classes), np.int32).reshape(-1, 4)
        return RuleCode(pattern, output, variables, self._program.members)

    def _add_class(self, token_class: TokenClass) -> None:
        self._classes[token_class] = len(self._classes)
        self._mark(token_class, [self.tokens[token] for token in token_class.members or ()])
        if token_class.members is None:
            self._open[token_class] = 0

    def _mark(self, token_class: TokenClass, tokens: list[int]) -> None:
        number = self._classes[token_class]
        members = self._program.members
        needed = np.array([number + 1, max(tokens, default=0) + 2])
        lacking = np.where(needed > members.shape, 2 * needed - members.shape, 0)
        if lacking.any():
            members = np.pad(members, [(0, each) for each in lacking])
            self._program = self._program._replace(members=members)
        members[number, tokens] = True

    def _update_cases(self) -> None:
        """A changed token is a token too, so the table is whole only when it adds none."""
        rows = [
            list(BUILT_IN).index(name) if self.is_built_in(name) else MISSING
            for name in self.functions
        ]
        recased = self._program.recased
        while recased.shape[1] < len(self.tokens):
            new = list(self.tokens)[recased.shape[1] :]
            more = [[self.tokens[change(token)] for token in new] for change in BUILT_IN.values()]
            recased = np.hstack([recased, more], dtype=np.int32)
        self._program = self._program._replace(cases=np.array(rows, np.int32), recased=recased)

    def _make_room(self, more_codes: int) -> None:
        old = self._program
        codes = int(self._program.usage[0].codes) + more_codes
        if len(self.rules) > len(old.rules) or codes > len(old.codes):
            spare = 2 if len(old.rules) else 1
            self._program = new_program(spare * len(self.rules), spare * codes, old.members)
            self._program = self._program._replace(cases=old.cases, recased=old.recased)
            for before, after in zip(old, self._program, strict=True):
                after[: len(before)] = before[: len(after)]
