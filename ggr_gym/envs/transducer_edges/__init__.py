"""`GGRTransducerEdges-v0` and its levels: filling in the edges of a transducer."""
