"""The two MDPs that build a machine: by merging its states, and by filling in its edges."""
