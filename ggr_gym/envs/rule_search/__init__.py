"""`GGRRuleSearch-v0` and its levels: writing one rule of a grammar."""
