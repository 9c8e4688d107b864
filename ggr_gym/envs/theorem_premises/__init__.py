"""`GGRTheoremPremises-v0`: picking premises for a first-order conjecture."""
