"""Libraries of first-order formulas, what suggests a premise for a conjecture, and the E prover."""
