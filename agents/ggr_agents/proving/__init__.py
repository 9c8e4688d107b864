"""Answering hypotheses about a knowledge base, by the prover or by an agent."""

from ggr_agents.proving.selectors import load_selector
from ggr_agents.proving.verdicts import Verdict, answer

__all__ = ["Verdict", "answer", "load_selector"]
