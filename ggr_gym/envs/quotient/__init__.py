"""`GGRQuotient-v0` and its levels: merging the states of a transducer."""
