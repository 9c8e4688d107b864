"""What a run stores: its config, its tensors, and where it was made."""
