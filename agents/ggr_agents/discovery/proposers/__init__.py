"""Sources of rules, classes and functions. None of them decides what is kept."""
