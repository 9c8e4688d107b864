"""An episode merges the states of a transducer."""
