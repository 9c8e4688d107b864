"""Edits of strings, learned from a few examples."""
