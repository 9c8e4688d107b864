"""GGRGrammarInduction-v0: an episode builds a grammar, rule after rule."""
