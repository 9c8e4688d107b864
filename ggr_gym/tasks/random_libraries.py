"""Random libraries of first-order theorems, each with a real proof.

A lemma says that one property of X gives another of a term in X. Theorems chain earlier lemmas,
and need each function's typing axiom too. As in real libraries, they favour what is recent or
much used, and a theorem does not name the properties that its proof passes through.
"""

import random
from collections import Counter
from typing import NamedTuple

from ggr_gym.tasks.task import Split
from ggr_gym.theorems.library import Library, Statement, Term

_X = Term("X")
_DEEPEST = 4


class _Lemma(NamedTuple):
    given: str
    functions: tuple[str, ...]
    """The innermost first."""
    shown: str


def random_library(index: int, split: Split = "train", formulas: int = 400) -> Library:
    """Library number `index` of a split. Each split has its own series."""
    author = _Author(random.Random(f"library {split} {index}"), f"{split[:2]}{index}")
    while len(author.statements) < formulas:
        author.write_section()
    library = Library(author.statements[:formulas])
    for theorem, premises in author.proofs.items():
        if theorem < formulas:
            library.add_proof(theorem, premises)
    return library


class _Author:
    def __init__(self, rng: random.Random, prefix: str) -> None:
        self.rng = rng
        self.prefix = prefix
        self.statements: list[Statement] = []
        self.proofs: dict[int, set[int]] = {}
        self.properties = ["p0"]
        self.typings: dict[str, int] = {}
        self.lemmas: dict[_Lemma, int] = {}
        self.uses: Counter[int] = Counter()
        self.memory = rng.uniform(10, 60)  # how far back, in formulas, a lemma is still in mind

    def write_section(self) -> None:
        """New symbols, axioms about them, and theorems."""
        rng = self.rng
        function = f"f{len(self.typings)}"
        self.typings[function] = self._state("typing", [_implication(["set"], "set", (function,))])
        new = [f"p{len(self.properties) + n}" for n in range(rng.randint(1, 2))]
        self.properties += new
        for _ in range(rng.randint(3, 6)):
            other = rng.choice(self.properties[-rng.choice([5, 5, 1000]) :])
            given, shown = rng.sample([rng.choice(new), other], 2)
            functions = rng.choice([(), (function,), (rng.choice(list(self.typings)),)])
            self._add("axiom", [_Lemma(given, functions, shown)])
        for _ in range(rng.randint(4, 14)):
            chains = [self._chain() for _ in range(rng.choice([1, 1, 2]))]
            premises = {premise for _, used in chains for premise in used}
            if len(premises) > 1 and self._add("theorem", [lemma for lemma, _ in chains]):
                self.proofs[len(self.statements) - 1] = premises
                self.uses.update(premises)

    def _chain(self) -> tuple[_Lemma, set[int]]:
        lemma = self._recall(list(self.lemmas))
        used = {self.lemmas[lemma]}
        for _ in range(self.rng.randint(1, 2)):
            room = _DEEPEST - len(lemma.functions)
            onward = [e for e in self.lemmas if e.given == lemma.shown and len(e.functions) <= room]
            if onward:
                step = self._recall(onward)
                used |= {self.lemmas[step], *map(self.typings.__getitem__, lemma.functions)}
                lemma = _Lemma(lemma.given, lemma.functions + step.functions, step.shown)
        return lemma, used

    def _recall(self, lemmas: list[_Lemma]) -> _Lemma:
        places = [self.lemmas[each] for each in lemmas]
        now = len(self.statements)
        weights = [(1 + self.uses[place]) / (self.memory + now - place) ** 2 for place in places]
        return self.rng.choices(lemmas, weights)[0]

    def _add(self, role: str, lemmas: list[_Lemma]) -> bool:
        if any(
            each in self.lemmas or (each.given == each.shown and not each.functions)
            for each in lemmas
        ):
            return False
        claims = [_implication(["set", each.given], each.shown, each.functions) for each in lemmas]
        self.lemmas.update(dict.fromkeys(lemmas, self._state(role, claims)))
        return True

    def _state(self, kind: str, claims: list[Term]) -> int:
        place = len(self.statements)
        body = Term("&", tuple(claims)) if claims[1:] else claims[0]
        role = "theorem" if kind == "theorem" else "axiom"
        self.statements.append(Statement(f"{kind}_{self.prefix}_{place}", body.closed(), role))
        return place


def _implication(given: list[str], shown: str, functions: tuple[str, ...]) -> Term:
    term = _X
    conditions = tuple(Term(each, (_X,)) for each in given)
    for function in functions:
        term = Term(function, (term,))
    return Term("=>", (Term("&", conditions) if given[1:] else conditions[0], Term(shown, (term,))))
