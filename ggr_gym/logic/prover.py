"""Smallest proofs, as shortest paths."""

from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import InputError
from ggr_gym.logic.formulas import HORN, NO, SOME_NOT, Formula, KnowledgeBase, require_implication
from ggr_gym.logic.horn import derivation
from ggr_gym.logic.inferences import ACCEPTED, START, Position, established, moves


class Proof(NamedTuple):
    """`conclusions[i]` follows from `premises[i]` and the conclusions before it."""

    premises: tuple[Formula, ...]
    conclusions: tuple[Formula, ...]


def prove(base: KnowledgeBase, hypothesis: Formula | str) -> Proof | None:
    """Prove a hypothesis from the fewest premises.

    Where premises have several conditions, the proof is a tree from which no premise can be spared.
    `a -> a` needs no premise, if `a` is a constant.

    Args:
        base: The premises. They should be consistent, which `find_clash` tests.
        hypothesis: A formula, or its text.

    Returns:
        The proof, or None if there is none.

    Raises:
        InputError: If the text is no formula.

    Examples:
        >>> base = KnowledgeBase(["b -> c", "c -> d", "a -> b"])
        >>> [base.spell(premise) for premise in prove(base, "a -> c").premises]
        ['a -> b', 'b -> c']
    """
    if isinstance(hypothesis, str):
        hypothesis = Formula.parse(hypothesis)
    if not base.can_state(hypothesis):
        return None
    if base.has_trees or hypothesis.kind == HORN:
        return _tree(base, hypothesis)
    graph = _positions(base, START[hypothesis.kind], max(ACCEPTED[hypothesis.kind]))
    walks = []
    start = hypothesis.subject, START[hypothesis.kind]
    for phase in ACCEPTED[hypothesis.kind]:
        if start == (hypothesis.predicate, phase):
            return Proof((), ())
        with suppress(nx.NetworkXNoPath, nx.NodeNotFound):
            walks.append(
                nx.bidirectional_shortest_path(graph, start, (hypothesis.predicate, phase))
            )
    if not walks:
        return None
    walk = min(walks, key=len)
    premises = tuple(graph.edges[move]["premise"] for move in pairwise(walk))
    return Proof(premises, (*(established(hypothesis, each) for each in walk[1:-1]), hypothesis))


def _tree(base: KnowledgeBase, hypothesis: Formula) -> Proof | None:
    require_implication(hypothesis)
    if not base.has_trees:  # which has checked its own
        for premise in base.premises:
            require_implication(premise)
    if (premises := derivation(base.premises, hypothesis)) is None:
        return None
    return Proof(
        tuple(premises), tuple(hypothesis._replace(predicate=p.predicate) for p in premises)
    )


def find_clash(base: KnowledgeBase) -> tuple[Formula, ...] | None:
    """Test a knowledge base for consistency.

    Args:
        base: The premises.

    Returns:
        The fewest premises that cannot all be true, or None if there are no such premises.

    Examples:
        >>> len(find_clash(KnowledgeBase(["all a are b", "no a are b", "all b are c"])))
        2
    """
    negative = (premise for premise in base.premises if premise.kind in (NO, SOME_NOT))
    refuted = ((premise, prove(base, premise.contradictory())) for premise in negative)
    clashes = [(*proof.premises, premise) for premise, proof in refuted if proof]
    return min(clashes, key=len, default=None)


def require_consistent(base: KnowledgeBase) -> None:
    if clash := find_clash(base):
        listed = "".join(f"\n  {base.spell(premise)}" for premise in clash)
        raise InputError(
            "the knowledge base is inconsistent, given that no term is empty; "
            f"remove or correct one of these premises, which clash:{listed}"
        )


@lru_cache(maxsize=4)  # one graph for each kind of hypothesis
def _positions(base: KnowledgeBase, first_phase: int, last_phase: int) -> "nx.DiGraph[Position]":
    """A walk's phase never falls, so it has no use for the moves outside these two."""
    graph: nx.DiGraph[Position] = nx.DiGraph()
    with without_collection():
        for premise in reversed(base.premises):  # of two premises for one move, the first stays
            for before, after in moves(premise):
                if first_phase <= before[1] and after[1] <= last_phase:
                    graph.add_edge(before, after, premise=premise)
    return graph
