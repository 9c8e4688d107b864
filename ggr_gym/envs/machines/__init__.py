"""What `quotient` and `transducer_edges` share: machines, their folding, and their generator."""
