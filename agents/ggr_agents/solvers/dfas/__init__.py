"""Learning a machine by merging the states of a tree of traces."""
