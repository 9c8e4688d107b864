"""New pairs from a grammar's rules, shaped like the pairs that it explains."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ggr_gym.errors import InputError, require_count
from ggr_gym.rules.engine.deriver import Step
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, Assignment, Call, Variable, substitute
from ggr_gym.rules.uses.company import Company
from ggr_gym.rules.uses.instances import Claimant, Data
from ggr_gym.rules.uses.support import is_close
from ggr_gym.text import Tokens, as_tokens

_Place = tuple[Rule, str] | None
"""A variable of a rule, or None for the whole input."""

_PATIENCE = 20_000  # draws in a row that give nothing new
_CONVINCING_ABSENCE = 3
_MOST_IMITATED = 25_000
_SURE = 5  # as `--min-support`


def augment(
    grammar: Grammar,
    data: Data,
    count: int,
    *,
    exclude: Iterable[str | Iterable[str]] = (),
    seed: int = 0,
) -> dict[Tokens, Tokens]:
    """Make new pairs that are like the data, and that the grammar labels.

    Each variable is filled as the data fills it. Each short run of tokens in a new input must occur
    in the data.

    Args:
        grammar: The rules to fill in.
        data: The pairs to imitate. Their outputs outrank the grammar's.
        count: How many pairs to make.
        exclude: Inputs that must not be made, such as those of a test set.
        seed: Fixes every random choice.

    Returns:
        Up to `count` pairs. No input is in the data, or longer than its longest.

    Raises:
        InputError: If `count` is below 1.

    Examples:
        >>> from ggr_gym import Grammar, Transduction
        >>> grammar = Grammar.parse("T($x twice) = T($x) T($x)")
        >>> data = Transduction.from_pairs({"walk": "W", "jump": "J", "walk twice": "W W"})
        >>> augment(grammar, data, count=10)
        {('jump', 'twice'): ('J', 'J')}
    """
    require_count("count", count)
    places = _Places(grammar, _imitated(data.pairs))
    rng = random.Random(seed)
    tried = {*data.pairs, *(as_tokens(text, grammar.tokens) for text in exclude)}
    longest = max(map(len, data.pairs))
    idle = 0
    new: dict[Tokens, Tokens] = {}
    while len(new) < count and (idle := idle + 1) <= _PATIENCE:
        text = places.draw(rng, longest)
        if text and text not in tried:
            tried.add(text)
            if (output := places.output(text)) is not None:
                new[text] = output
                idle = 0
    return new


def _imitated(pairs: Mapping[Tokens, Tokens]) -> Mapping[Tokens, Tokens]:
    """Of very many pairs: an even sample, and the first to show each token."""
    stride = 1 + len(pairs) // _MOST_IMITATED
    if stride == 1:
        return pairs
    first = {token: text for text in reversed(list(pairs)) for token in text}
    return {text: pairs[text] for text in [*first.values(), *list(pairs)[::stride]]}


class _Places:
    """What the data puts in each place: phrases built by a rule, and atoms that no rule divides."""

    def __init__(self, grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> None:
        self._grammar = grammar
        self._claimant = Claimant(grammar, pairs)
        self._company = Company(pairs)
        self._fillers: dict[_Place, list[Rule | Tokens]] = defaultdict(list)
        self._uses: dict[Tokens, Counter[_Place]] = defaultdict(Counter)
        self._peers = cache(self._find_peers)
        for place, filler in self._in_best(pairs) if grammar.weights else self._in_first(pairs):
            self._fillers[place].append(filler)
            if not isinstance(filler, Rule):
                self._uses[filler][place] += 1
        self._has_structure = any(isinstance(filler, Rule) for filler in self._fillers[None])
        claims = () if grammar.weights else (self._claimant(text) for text in self._uses)
        if not self._has_structure and not any(claim and claim[1] for claim in claims):
            raise InputError("no rule with a variable explains any pair; `ggr check` shows why")

    def output(self, text: Tokens) -> Tokens | None:
        """None where a weighted grammar is unsure, since a wrong label does harm."""
        if not self._grammar.weights:
            return self._claimant.output(text)
        (output,) = self._grammar.attempt([text])
        if isinstance(output, tuple) and not is_close(self._grammar, text, _SURE):
            return output
        return None

    def _in_first(self, pairs: Mapping[Tokens, Tokens]) -> Iterator[tuple[_Place, Rule | Tokens]]:
        """What fills each place in the pairs' derivations, under an ordered grammar."""
        divide = cache(self._divide)
        pending: list[tuple[_Place, str, Tokens]] = [
            (None, MAIN, t) for t in pairs if self._agrees(t, pairs[t])
        ]
        for place, function, phrase in pending:
            if divided := divide(phrase, function):
                rule, assignment = divided
                pending += [
                    ((rule, v.name), _reader(rule, v), assignment[v.name]) for v in rule.variables
                ]
                yield place, rule
            else:
                yield place, phrase

    def _in_best(self, pairs: Mapping[Tokens, Tokens]) -> Iterator[tuple[_Place, Rule | Tokens]]:
        """The same under a weighted one."""
        for text, output in zip(pairs, self._grammar.attempt(pairs), strict=True):
            steps = self._grammar.deriver.steps(text) if output == pairs[text] else []
            pending: list[tuple[_Place, Step]] = [(None, step) for step in steps[-1:]]
            for place, step in pending:
                rule = self._grammar.rules[step.rule]
                yield place, rule if step.parts else step.input
                called = [call.argument[0] for call in rule.every_call]
                for variable in rule.variables if step.parts else ():
                    if variable in called:
                        part = steps[step.parts[called.index(variable)]]
                        pending.append(((rule, variable.name), part))
                    else:
                        yield (rule, variable.name), step.assignment[variable.name]

    def draw(self, rng: random.Random, longest: int) -> Tokens | None:
        """An input, or None if it grew too long or the data does not support it.

        A peer is judged as the atom that it replaces, if it keeps like company or none.
        """
        if not self._has_structure:  # its rules take each input whole, as those that walk do
            spliced = self._company.splice(rng)
            return spliced if spliced and len(spliced) <= longest else None
        fills = 4 * longest

        def fill(place: _Place) -> tuple[Tokens, Tokens]:
            """A phrase, and the same as it is judged."""
            nonlocal fills
            if (fills := fills - 1) < 0:
                raise OverflowError
            filler = rng.choice(self._fillers[place])
            if not isinstance(filler, Rule):
                atom = rng.choice([filler, *self._peers(place, filler)])
                return atom, filler if self._company.may_replace(filler, atom) else atom
            values = {v.name: fill((filler, v.name)) for v in filler.variables}
            text, judged = (
                substitute(filler.pattern, {k: v[side] for k, v in values.items()})
                for side in (0, 1)
            )
            return text, judged

        try:
            text, judged = fill(None)
        except (OverflowError, RecursionError):
            return None
        return text if len(text) <= longest and self._company.supports(judged) else None

    def _agrees(self, text: Tokens, output: Tokens) -> bool:
        claim = self._claimant(text)
        return (
            claim is None
            or claim[0].right_side(claim[1], self.output, self._claimant.call) == output
        )

    def _divide(self, phrase: Tokens, function: str) -> tuple[Rule, Assignment] | None:
        claim = self._claimant(phrase, function)
        if claim and len(claim[0].pattern) == 1 and claim[1]:  # it hands the phrase on whole
            other = _reader(claim[0], claim[0].variables[0])
            claim = self._claimant(phrase, other) if other != function else claim
        is_divided = (
            claim and claim[1] and all(len(value) < len(phrase) for value in claim[1].values())
        )
        return claim if is_divided else None

    def _find_peers(self, place: _Place, atom: Tokens) -> list[Tokens]:
        """Atoms that may stand here although they were never seen here.

        A peer has the atom's length, and was seen only in places where the atom was too. Either it
        was seen in most of those, or it is too rare for its absence here to mean anything.
        """
        own = self._uses[atom]
        share = own[place] / own.total()
        return [
            other
            for other, uses in self._uses.items()
            if len(other) == len(atom)
            and place not in uses
            and uses.keys() <= own.keys()
            and (2 * len(uses) > len(own) or uses.total() * share < _CONVINCING_ABSENCE)
        ]


def _reader(rule: Rule, variable: Variable) -> str:
    """The function whose rules say how a variable's value is built."""
    alone = (call for call in rule.guards + rule.calls if call.argument == (variable,))
    return next(alone, Call((), rule.function)).function
