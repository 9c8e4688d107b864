"""Training configs: a YAML file for each task."""
