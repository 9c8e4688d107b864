"""Environments for language models: a prompt in, and text out."""
