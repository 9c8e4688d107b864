"""The compiled searches for grammars, DFAs and cascades, which agents and tools both use."""
