"""Finite transducers: running, composing, comparing, quotienting and minimising them.

Quotients and their symmetry are from section 3.2.1 of Petrache and Trivedi, "Generalized grammar
rules and structure-based generalization beyond classical equivariance" (2024).
"""

from ggr_gym.transducers.distance import levenshtein_err, machine_err, relative_err
from ggr_gym.transducers.equivalence import counterexample
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.minimisation import minimise
from ggr_gym.transducers.operations import compose, quotient

__all__ = [
    "Arc",
    "Transducer",
    "compose",
    "counterexample",
    "levenshtein_err",
    "machine_err",
    "minimise",
    "quotient",
    "relative_err",
]
