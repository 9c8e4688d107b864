"""A hypothesis about a knowledge base, and what counts as answering it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from ggr_gym.logic.checker import entails, is_minimal_proof
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.prover import Proof, prove

Answer = Collection[Formula] | None
"""The premises of a proof, or None for "not derivable"."""


@dataclass(frozen=True)
class Question:
    base: KnowledgeBase
    hypothesis: Formula

    @cached_property
    def proof(self) -> Proof | None:
        return prove(self.base, self.hypothesis)

    @property
    def length(self) -> int:
        """The premises in a smallest proof. As in the paper, 0 stands for an invalid hypothesis."""
        return len(self.proof.premises) if self.proof else 0

    def accepts(self, answer: Answer) -> bool:
        """The checker's verdict."""
        if answer is None:
            return not entails(self.base, self.hypothesis)
        return is_minimal_proof(self.base, answer, self.hypothesis)


Selector = Callable[[Sequence[Question]], list[Answer]]
"""Anything that answers questions: a policy, the prover, or a supervised network."""
