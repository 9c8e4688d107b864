"""First-order formulas in order, with the premises of those proofs that are known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

QUANTIFIERS = ("!", "?")
CONNECTIVES = (*QUANTIFIERS, "~", "&", "|", "=>", "<=", "<=>", "<~>", "~|", "~&", "=", "!=")
GOALS = ("conjecture", "question")
ASSUMPTIONS = ("axiom", "hypothesis", "definition", "assumption", "plain")
PREMISES = (*ASSUMPTIONS, "lemma", "theorem", "corollary")
"""The roles of TPTP's formulas that may be taken as true."""


class Term(NamedTuple):
    """A formula or a term, in TPTP's spelling. A quantifier has its variables and then its body."""

    head: str
    parts: tuple[Term, ...] = ()

    def __str__(self) -> str:
        parts = list(map(str, self.parts))
        if self.head in QUANTIFIERS:
            return f"({self.head}[{','.join(parts[:-1])}]: {parts[-1]})"
        if self.head == "~":
            return f"(~ {parts[0]})"
        if self.head in CONNECTIVES:
            return f"({f' {self.head} '.join(parts)})"
        return f"{self.head}({','.join(parts)})" if parts else self.head

    @property
    def is_variable(self) -> bool:
        return self.head[0].isupper()

    def nodes(self) -> Iterator[Term]:
        """In prefix order, without the variables that quantifiers list."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.parts[-1:] if node.head in QUANTIFIERS else node.parts[::-1]

    def closed(self) -> Term:
        """For a clause, whose variables are all universal."""
        variables = dict.fromkeys(node for node in self.nodes() if node.is_variable)
        return Term("!", (*variables, self)) if variables else self


@dataclass(frozen=True)
class Statement:
    name: str
    formula: Term
    role: str = "axiom"
    assumed: tuple[Statement, ...] = ()
    """What a goal's own problem adds to the library."""
    is_refutation: bool = False
    """For a goal that was not written as one: it asks whether the formulas are unsatisfiable."""
    place: str = field(default="", compare=False)
    """The file and the line that it was read from."""

    @property
    def is_premise(self) -> bool:
        return self.role in PREMISES

    @cached_property
    def heads(self) -> list[str]:
        """Its connectives, symbols and variables, in prefix order."""
        return [node.head for node in self.formula.nodes()]

    @cached_property
    def symbols(self) -> list[str]:
        heads = dict.fromkeys(self.heads)
        return [head for head in heads if head not in CONNECTIVES and not head[0].isupper()]

    @cached_property
    def shapes(self) -> list[str]:
        """Its atoms and terms with the variables blanked: whole, and as a symbol over another."""
        found: dict[str, None] = {}

        def blanked(node: Term) -> str:
            parts = list(map(blanked, node.parts))
            if node.is_variable or node.head in CONNECTIVES[:-2]:
                return "_"
            head = node.head.removeprefix("!")
            found.update({f"{head}/{p.head}": None for p in node.parts if not p.is_variable})
            found[shape := f"{head}({','.join(parts)})"] = None
            return shape

        blanked(self.formula)
        return list(found)


class Library:
    """Each formula may be proved from those before it, except from conjectures and questions."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements = list(statements)
        self.places = {each.name: place for place, each in enumerate(self.statements)}
        self.proofs: dict[int, list[frozenset[int]]] = {}
        """The places of the premises of each known proof, by the place of its theorem."""

    def __len__(self) -> int:
        return len(self.statements)

    def __repr__(self) -> str:
        return f"<Library of {len(self):,} formulas, {len(self.proofs):,} of them with proofs>"

    def add_proof(self, theorem: int, premises: Iterable[int]) -> None:
        known = self.proofs.setdefault(theorem, [])
        if (proof := frozenset(premises)) not in known:
            known.append(proof)

    def with_proofs_of(self, theorems: Iterable[int]) -> Library:
        """A copy that knows no other proofs."""
        copy = Library(self.statements)
        copy.proofs = {each: [*self.proofs[each]] for each in theorems if each in self.proofs}
        return copy


class Query(NamedTuple):
    conjecture: Statement
    before: int
    """It may use the library's formulas, and proofs, up to this place."""
