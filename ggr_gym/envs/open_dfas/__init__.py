"""`GGRQuotient-Open-v0`: learning a DFA from sparse labelled strings."""
