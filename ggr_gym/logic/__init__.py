"""Implications and syllogisms: knowledge bases, their proofs, and an independent checker.

After Boritchev, "Compositionality and logic in language" (2023). The seven syllogistic inferences
are those of Vargas Guzmán, Szymanik and Malicki (2024).
"""

from ggr_gym.logic.checker import entails, is_minimal_proof
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.prover import Proof, find_clash, prove

__all__ = [
    "Formula",
    "KnowledgeBase",
    "Proof",
    "entails",
    "find_clash",
    "is_minimal_proof",
    "prove",
]
