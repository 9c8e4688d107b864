"""What a grammar is good for: scoring, audits, new pairs and symmetries."""
