"""Finding a cascade of replacements: a beam search, and a ranking of its states."""
