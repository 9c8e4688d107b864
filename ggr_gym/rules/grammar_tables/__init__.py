"""Grammars of operators, as small tables that are quick to change and to judge."""
