"""GGRQuotient-v0: an episode merges the states of a transducer."""
