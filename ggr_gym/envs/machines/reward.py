"""What a step earns in the two machine environments: a weighted sum of three terms."""

from typing import NamedTuple

from ggr_gym.errors import require_amount, require_choice

AGAINST_THE_MACHINE = "its reward compares the machine with a hidden one"


class RewardWeights(NamedTuple):
    progress: float
    """The weight of what the step gains on the problem as it is shown."""
    score: float
    """That of the score, which comes at the end."""
    err: float
    """That of the fall in Err_β."""


def reward_weights(reward: str, progress_reward: float) -> RewardWeights:
    require_choice("reward", reward, RewardWeights._fields)
    require_amount("progress_reward", progress_reward)
    weights = {name: float(name == reward) for name in RewardWeights._fields}
    weights["progress"] += float(progress_reward)
    return RewardWeights(**weights)
