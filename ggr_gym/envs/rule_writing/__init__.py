"""What `rule_search` and `grammar_induction` share: writing one rule about a target example."""
