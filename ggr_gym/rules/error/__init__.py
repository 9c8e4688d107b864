"""Err_β, equation (3.5): how far a rule is from holding for a transduction."""

from ggr_gym.rules.error.sums import (
    DEFAULT_MAX_LENGTH,
    LONGEST_MAX_LENGTH,
    Distance,
    Err,
    Oracle,
    Summation,
    err_beta,
)

__all__ = [
    "DEFAULT_MAX_LENGTH",
    "LONGEST_MAX_LENGTH",
    "Distance",
    "Err",
    "Oracle",
    "Summation",
    "err_beta",
]
