"""The benchmark: a fixed suite of tasks, a harness that runs any agent on it, and verification."""

from ggr_agents.benchmark.runner import run_benchmark
from ggr_agents.benchmark.verification import verify

__all__ = ["run_benchmark", "verify"]
