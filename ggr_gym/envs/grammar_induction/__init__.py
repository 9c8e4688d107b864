"""`GGRGrammarInduction-v0` and its levels: writing a grammar, rule after rule."""
