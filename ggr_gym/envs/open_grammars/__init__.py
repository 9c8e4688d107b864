"""Inducing a whole grammar from a few long pairs, by revising a sketch of it."""
