"""Training: from reward alone, by imitating the expert, and with MaskablePPO."""

from sb3_contrib import MaskablePPO

from ggr_agents.training.beam_imitation import BeamImitation
from ggr_agents.training.loading import load_at_any_size
from ggr_agents.training.sb3_policy import GGRPolicy
from ggr_agents.training.self_imitation import SelfImitation
from ggr_agents.training.train import train
from ggr_agents.training.vec_env import SB3VecEnv

__all__ = ["BeamImitation", "GGRPolicy", "SB3VecEnv", "SelfImitation", "train"]

# `load` compares the spaces before it asks the policy anything, so a policy has no other way in.
MaskablePPO.load = classmethod(load_at_any_size)  # type: ignore[assignment,method-assign]
