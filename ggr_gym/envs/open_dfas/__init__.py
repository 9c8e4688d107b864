"""Learning a DFA from sparse labelled strings."""
