"""Plain data about agents: configs, stored tensors, provenance, and the catalogue of names."""
