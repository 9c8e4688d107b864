"""`GGRRuleSearch-v0`: an episode builds one rule from a focus example."""
