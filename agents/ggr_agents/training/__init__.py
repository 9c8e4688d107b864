"""Training: from reward alone, by imitating the expert, and with MaskablePPO."""

from ggr_agents.training.beam_imitation import BeamImitation
from ggr_agents.training.loading import load_model
from ggr_agents.training.sb3_policy import GGRPolicy
from ggr_agents.training.self_imitation import SelfImitation
from ggr_agents.training.solver_imitation import SolverImitation
from ggr_agents.training.train import train
from ggr_agents.training.vec_env import SB3VecEnv

__all__ = [
    "BeamImitation",
    "GGRPolicy",
    "SB3VecEnv",
    "SelfImitation",
    "SolverImitation",
    "load_model",
    "train",
]
