"""An episode fills in the edges of a transducer with fixed states."""
