"""`GGRGrammarInduction-Open-v0`: revising a whole grammar to fit a few long pairs."""
