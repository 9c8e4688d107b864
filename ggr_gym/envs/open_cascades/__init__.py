"""Building an ordered list of replacements."""
