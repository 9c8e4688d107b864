"""Premises for a first-order conjecture, from a library."""
