"""Writing a rule from whole spans and any symbols, as on the two rule families' own ids."""
