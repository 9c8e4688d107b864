"""GGRPremiseSelection-v0: an episode picks the premises that prove a hypothesis."""
