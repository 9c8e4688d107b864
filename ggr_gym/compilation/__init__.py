"""How hot loops become machine code, which is cached and the same on every processor."""
