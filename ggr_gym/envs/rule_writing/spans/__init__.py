"""Writing a rule from whole spans and any symbols, as `cursor=False` does."""
