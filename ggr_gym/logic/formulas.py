"""Formulas about constants, and knowledge bases of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ggr_gym.errors import InputError

ALL, NO, SOME, SOME_NOT = KINDS = range(4)
"""The traditional A, E, I and O. An implication `a -> b` is `all a are b`."""
HORN = 4
"""An implication with several conditions, or none. Its subject lists them, as in `wet & cold`."""
_AND = " & "
_CONJUNCTION = re.compile(r" &&? |∧")
# What is punctuation around a name, and never a part of it.
_STRAY = re.compile(
    r"""^[-*•+] |^\d+[.)] |^["“`]|["”`]$|^'.*'$|^[,;|]|[,;|]$|(^| )(#|//|%)\S* | (#|//|%)|^&|&$"""
)

_CONNECTIVE = re.compile(
    r"""[&|~¬∧∨⊕⊻↔⇔←⇐≡⊃] | /\\ | \\/ | <[-=] | [ ][\^v+*][ ] | ^[!-](?=[^\W\d]|[ (])
        | (?<![\w'’-])(and|or|not|xor|nand|nor|iff|implies|unless)(?![\w'’-])""",
    re.VERBOSE | re.IGNORECASE,
)
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}
_MOST_BRACKETS = 20
ARROW = re.compile(r"-{1,2}>|={1,2}>|[→⇒⟶⟹]")
_SENTENCE = re.compile(r"(all|no|some) (.+?) are (not )?(.+)", re.IGNORECASE)
_COMPACT = re.compile(r"([AEIO])([a-z]\d+)([a-z]\d+)")
_KIND_OF = {("all", False): ALL, ("no", False): NO, ("some", False): SOME, ("some", True): SOME_NOT}
_SPELLINGS = ["all {} are {}", "no {} are {}", "some {} are {}", "some {} are not {}"]


class Formula(NamedTuple):
    """
    >>> Formula.parse("Some dogs are not pets.") == Formula(SOME_NOT, "dogs", "pets")
    True

    Raises:
        InputError: If the formula is malformed.
    """

    kind: int
    subject: str
    predicate: str

    @classmethod
    def parse(cls, text: str, place: str = "formula") -> Formula:
        """Read `a -> b`, `a & b -> c`, `-> a`, or a sentence such as `some a are not b`."""
        line = _unbracketed(" ".join(text.split()))
        kind = None
        terms = ARROW.split(line)
        if len(terms) == 2 and not terms[0].endswith("<"):
            terms = list(map(_unbracketed, terms))
            if _CONJUNCTION.search(terms[1]):
                raise InputError(f"{place}: {line[:80]!r} has two conclusions; give each a line")
            conditions = _CONJUNCTION.split(terms[0]) if terms[0] else []
            terms = [*dict.fromkeys(map(constant, map(_unbracketed, conditions))), terms[1]]
            kind = ALL if len(terms) == 2 else HORN
        elif len(terms) == 1 and (sentence := _SENTENCE.fullmatch(line.rstrip(". "))):
            quantifier, subject, negated, predicate = sentence.groups()
            terms = [subject, predicate]
            if predicate.lower() != "not" and " are " not in predicate.lower():
                kind = _KIND_OF.get((quantifier.lower(), bool(negated)))
        elif compact := _COMPACT.fullmatch(line):
            kind = "AEIO".index(compact[1])
            terms = [compact[2], compact[3]]
        terms = [constant(term) for term in terms]
        if kind is None or not all(terms):
            raise InputError(
                f"{place}: cannot read {line[:80]!r}; write one of 'a -> b', 'a & b -> c', "
                "'-> a', 'all a are b', "
                "'no a are b', 'some a are b' or 'some a are not b'"
            )
        require_names(terms, place)
        return cls(kind, _AND.join(terms[:-1]), terms[-1])

    def __str__(self) -> str:
        if self.kind == HORN:
            return f"{self.subject} -> {self.predicate}".lstrip()
        return _SPELLINGS[self.kind].format(self.subject, self.predicate)

    @property
    def conditions(self) -> tuple[str, ...]:
        if self.kind == HORN:
            return tuple(filter(None, self.subject.split(_AND)))
        return (self.subject,)

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.conditions, self.predicate)

    @classmethod
    def implication(cls, conditions: Sequence[str], conclusion: str) -> Formula:
        """The formula `a & b -> conclusion`. With no conditions it is a fact."""
        return cls(ALL if len(conditions) == 1 else HORN, _AND.join(conditions), conclusion)

    def contradictory(self) -> Formula:
        """The formula that is true exactly when this one is false."""
        return self._replace(kind=SOME_NOT - self.kind)

    def converse(self) -> Formula:
        return Formula(self.kind, self.predicate, self.subject)

    def renamed(self, names: Mapping[str, str]) -> Formula:
        *conditions, predicate = (names.get(term, term) for term in self.terms)
        return Formula(self.kind, _AND.join(conditions), predicate)


def constant(text: str) -> str:
    """A constant's name, without padding or a sentence's full stop."""
    return " ".join(text.split()).rstrip(". ")


def _unbracketed(text: str) -> str:
    """Without the brackets that stand around all of it."""
    for _ in range(_MOST_BRACKETS):
        whole = text.strip().rstrip(". ")
        if not (whole.startswith("(") and whole.endswith(")")):
            break
        if 0 in accumulate(_DEPTH.get(character, 0) for character in whole[:-1]):
            break  # as in `(a) & (b)`
        text = whole[1:-1].strip()
    return text


def require_no_connective(terms: Iterable[str], place: str) -> None:
    """For the names in an implication, where an unread connective would change the meaning."""
    for term in terms:
        if found := _CONNECTIVE.search(term):
            connective = found[0].strip()
        elif sum(_DEPTH.get(character, 0) for character in term):
            connective = "a bracket"
        else:
            continue
        raise InputError(
            f"{place}: {term[:80]!r} would be one name, and holds {connective!r}; join conditions "
            "with ' & ', and give each alternative and each conclusion a line. For a name, write "
            "it with underscores, or use an edge list"
        )


def require_names(terms: Iterable[str], place: str) -> None:
    for term in filter(_STRAY.search, terms):
        raise InputError(
            f"{place}: {term[:80]!r} has a stray quote, bullet, separator or comment; remove it"
        )


class KnowledgeBase:
    """Distinct premises, in order. Every constant stands for a non-empty set.

    A premise is a `Formula`, text, or a `(Formula, text)` pair that says how it was written.
    `constants` fixes the order of the constants, and may add some that no premise has.

    Raises:
        InputError: If a premise is malformed.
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
        self.has_trees = any(premise.kind == HORN for premise in self.premises)
        """Whether a premise has several conditions, or none."""
        if self.has_trees:
            for premise in self.premises:
                require_implication(premise)

    def __repr__(self) -> str:
        return f"<KnowledgeBase of {len(self.premises):,} premises>"

    def __contains__(self, premise: Formula) -> bool:
        return premise in self._written

    @cached_property
    def is_implicational(self) -> bool:
        """Whether it holds implications only, none of them written as a sentence."""
        written = self._written.items()
        return all(
            p.kind in (ALL, HORN) and (not text or ARROW.search(text)) for p, text in written
        )

    def can_state(self, hypothesis: Formula) -> bool:
        """Whether it has the constants that matter. One of several conditions may be needless."""
        needed = hypothesis.terms[-1:] if hypothesis.kind == HORN else hypothesis.terms
        return all(term in self.constants for term in needed)

    def spell(self, formula: Formula) -> str:
        """A premise as it was written, or any other formula in the same style."""
        as_arrow = formula.kind == ALL and self.is_implicational
        return self._written.get(formula) or (
            " -> ".join(formula.terms) if as_arrow else str(formula)
        )


def require_implication(formula: Formula) -> None:
    if formula.kind not in (ALL, HORN):
        raise InputError(
            f"'{formula}' cannot stand with facts or premises of several conditions; "
            "keep to implications"
        )
