"""Formulas about two constants, and knowledge bases of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ggr_gym.errors import InputError

ALL, NO, SOME, SOME_NOT = KINDS = range(4)
"""The traditional A, E, I and O. An implication `a -> b` is `all a are b`."""

ARROW = re.compile(r"-{1,2}>|={1,2}>|[→⇒⟶⟹]")
_SENTENCE = re.compile(r"(all|no|some) (.+?) are (not )?(.+)", re.IGNORECASE)
_COMPACT = re.compile(r"([AEIO])([a-z]\d+)([a-z]\d+)")
_KIND_OF = {("all", False): ALL, ("no", False): NO, ("some", False): SOME, ("some", True): SOME_NOT}
_SPELLINGS = ["all {} are {}", "no {} are {}", "some {} are {}", "some {} are not {}"]


class Formula(NamedTuple):
    """
    >>> Formula.parse("Some dogs are not pets.") == Formula(SOME_NOT, "dogs", "pets")
    True
    """

    kind: int
    subject: str
    predicate: str

    @classmethod
    def parse(cls, text: str, place: str = "formula") -> Formula:
        """Read `a -> b`, `all a are b`, `no a are b`, `some a are b` or `some a are not b`."""
        line = " ".join(text.split())
        kind, terms = None, ARROW.split(line)
        if len(terms) == 2 and not terms[0].endswith("<"):
            kind = ALL
        elif len(terms) == 1 and (sentence := _SENTENCE.fullmatch(line.rstrip(". "))):
            quantifier, subject, negated, predicate = sentence.groups()
            terms = [subject, predicate]
            if predicate.lower() != "not" and " are " not in predicate.lower():
                kind = _KIND_OF.get((quantifier.lower(), bool(negated)))
        elif compact := _COMPACT.fullmatch(line):
            kind, terms = "AEIO".index(compact[1]), [compact[2], compact[3]]
        terms = [constant(term) for term in terms]
        if kind is None or not all(terms):
            raise InputError(
                f"{place}: cannot read {line[:80]!r}; write one of 'a -> b', 'all a are b', "
                "'no a are b', 'some a are b' or 'some a are not b'"
            )
        return cls(kind, *terms)

    def __str__(self) -> str:
        return _SPELLINGS[self.kind].format(self.subject, self.predicate)

    @property
    def terms(self) -> tuple[str, str]:
        return self.subject, self.predicate

    def contradictory(self) -> Formula:
        """The formula that is true exactly when this one is false."""
        return self._replace(kind=SOME_NOT - self.kind)

    def converse(self) -> Formula:
        return Formula(self.kind, self.predicate, self.subject)

    def renamed(self, names: Mapping[str, str]) -> Formula:
        return Formula(self.kind, *(names.get(term, term) for term in self.terms))


def constant(text: str) -> str:
    """A constant's name, without padding or a sentence's full stop."""
    return " ".join(text.split()).rstrip(". ")


class KnowledgeBase:
    """Distinct premises, in order. Every constant stands for a non-empty set.

    A premise is a `Formula`, text, or a `(Formula, text)` pair that says how it was written.
    `constants` fixes the order of the constants, and may add some that no premise has.
    """

    def __init__(
        self, premises: Iterable[Formula | str | tuple[Formula, str]], constants: Iterable[str] = ()
    ) -> None:
        self._written: dict[Formula, str | None] = {}
        for premise in premises:
            if isinstance(premise, Formula):
                self._written.setdefault(premise, None)
            elif isinstance(premise, str):
                self._written.setdefault(Formula.parse(premise), premise)
            else:
                self._written.setdefault(*premise)
        self.premises = tuple(self._written)
        used = (term for premise in self.premises for term in premise.terms)
        self.constants = {name: n for n, name in enumerate(dict.fromkeys([*constants, *used]))}
        """The number of each constant."""

    def __repr__(self) -> str:
        return f"<KnowledgeBase of {len(self.premises):,} premises>"

    def __contains__(self, premise: Formula) -> bool:
        return premise in self._written

    @cached_property
    def is_implicational(self) -> bool:
        """Whether it holds implications only, none of them written as a sentence."""
        written = self._written.items()
        return all(p.kind == ALL and (not text or ARROW.search(text)) for p, text in written)

    def spell(self, formula: Formula) -> str:
        """A premise as it was written, or any other formula in the same style."""
        as_arrow = formula.kind == ALL and self.is_implicational
        return self._written.get(formula) or (
            " -> ".join(formula.terms) if as_arrow else str(formula)
        )
