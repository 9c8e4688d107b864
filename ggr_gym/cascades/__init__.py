"""Ordered lists of replacements, in compiled code."""
