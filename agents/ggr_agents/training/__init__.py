"""Training with MaskablePPO."""

from ggr_agents.training.train import train
from ggr_agents.training.vec_env import SB3VecEnv

__all__ = ["SB3VecEnv", "train"]
