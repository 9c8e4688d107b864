"""The environments: a folder for each one's dynamics, and the views that they share."""
