"""An episode picks the premises that prove a hypothesis."""
