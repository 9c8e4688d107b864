"""Learning a machine from traces, by merging the states of their tree."""
