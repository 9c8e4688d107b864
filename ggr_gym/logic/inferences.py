"""The seven inferences, as one small automaton.

Each inference is a walk from the hypothesis's subject to its predicate, along premises. With F and
B for an `all` premise read forwards and backwards, the walks that prove each kind are

    all: F*      no: F* E B*      some: B* I? F*      some-not: B* (O | I? F* E) B*

In a consistent knowledge base a shortest walk uses no premise twice, so it is a smallest proof.
"""

from collections.abc import Iterator

from ggr_gym.logic.formulas import ALL, NO, SOME, SOME_NOT, Formula

# The walk first looks for a witness inside the subject, then for what includes that witness, and
# after a negative premise for what excludes it.
INSIDE, INCLUDED, EXCLUDED = PHASES = range(3)

START = {ALL: INCLUDED, NO: INCLUDED, SOME: INSIDE, SOME_NOT: INSIDE}
ACCEPTED = {ALL: [INCLUDED], NO: [EXCLUDED], SOME: [INSIDE, INCLUDED], SOME_NOT: [EXCLUDED]}

FORWARDS, BACKWARDS = 0, 1
_NEGATION = [(INSIDE, EXCLUDED), (INCLUDED, EXCLUDED)]
MOVES = {
    (ALL, FORWARDS): [(INSIDE, INCLUDED), (INCLUDED, INCLUDED)],
    (ALL, BACKWARDS): [(INSIDE, INSIDE), (EXCLUDED, EXCLUDED)],
    (NO, FORWARDS): _NEGATION,
    (NO, BACKWARDS): _NEGATION,
    (SOME, FORWARDS): [(INSIDE, INCLUDED)],
    (SOME, BACKWARDS): [(INSIDE, INCLUDED)],
    (SOME_NOT, FORWARDS): [(INSIDE, EXCLUDED)],
    (SOME_NOT, BACKWARDS): [],
}
"""The phases before and after a premise, for each kind and direction."""

Position = tuple[str, int]
"""A constant and a phase."""


def moves(premise: Formula) -> Iterator[tuple[Position, Position]]:
    for direction, (_, here, there) in enumerate([premise, premise.converse()]):
        for before, after in MOVES[premise.kind, direction]:
            yield (here, before), (there, after)


def established(hypothesis: Formula, position: Position) -> Formula:
    """What a walk for this hypothesis has shown on reaching a position."""
    term, phase = position
    if phase == INSIDE:
        return Formula(ALL, term, hypothesis.subject)
    kinds = (SOME, SOME_NOT) if START[hypothesis.kind] == INSIDE else (ALL, NO)
    return Formula(kinds[phase == EXCLUDED], hypothesis.subject, term)
