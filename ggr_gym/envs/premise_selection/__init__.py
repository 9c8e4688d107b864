"""`GGRPremiseSelection-v0` and its levels: picking the premises of a proof."""
