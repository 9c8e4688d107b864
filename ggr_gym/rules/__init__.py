"""Generalized grammar rules: their syntax, their derivations and their error.

After Petrache and Trivedi, "Generalized grammar rules and structure-based generalization beyond
classical equivariance for lexical tasks and transduction" (2024). Equation numbers are theirs.
"""
