"""The environments: a folder for each kind of MDP, and the views that they share."""
