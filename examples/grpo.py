"""A few steps of GRPO on a text environment. It needs `pip install ".[trl]"`.

python examples/grpo.py GGRPremiseText-v0 step
"""

import sys
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from trl import GRPOConfig, GRPOTrainer

from ggr_gym.envs.text.trl import dataset, exact_reward, graded_reward

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GROUP = 8


def train(env_id: str, level: str, steps: int = 8, tokens: int = 64) -> dict[str, float]:
    """For each reward, the share of the groups in which it differs. Only those teach anything."""
    differ: dict[str, list[bool]] = {"graded": [], "exact": []}

    def reward(completions: Sequence[Any], **columns: Any) -> list[float | None]:
        graded = graded_reward(completions, **columns)
        for name, rewards in ("graded", graded), ("exact", exact_reward(completions, **columns)):
            differ[name] += (np.ptp(np.array(rewards).reshape(-1, GROUP), axis=1) > 0).tolist()
        return graded

    with tempfile.TemporaryDirectory() as folder:
        config = GRPOConfig(
            folder,
            max_steps=steps,
            num_generations=GROUP,
            per_device_train_batch_size=GROUP,
            max_completion_length=tokens,
            bf16=False,
            gradient_checkpointing=False,
            save_strategy="no",
            report_to="none",
        )
        GRPOTrainer(MODEL, reward, config, dataset(env_id, steps, level)).train()
    return {name: float(np.mean(groups)) for name, groups in differ.items()}


if __name__ == "__main__":
    print(train(*sys.argv[1:3]))  # type: ignore[arg-type]
