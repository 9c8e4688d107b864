"""Draw the manual's animations: the shipped policy's episode on one validation problem each."""

from pathlib import Path
from typing import Any

import numpy as np
import typer
from PIL import Image

from ggr_agents.acting.actors import load_actor
from ggr_agents.records.catalogue import CATALOGUE
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import ObservationBatch
from ggr_gym.envs.registry import make_dynamics

SCENES: dict[str, tuple[dict[str, Any], int]] = {
    "GGRRuleSearch-v0": ({"task": "scan-length"}, 3),
    "GGRGrammarInduction-v0": ({"task": "miniscan", "attempts": 10}, 0),
    "GGRQuotient-v0": ({"states": 3, "copies": 3}, 1),
    "GGRTransducerEdges-v0": ({"states": 3}, 0),
    "GGRPremiseSelection-v0": ({"lengths": (5, 5), "invalid": 0}, 4),
    "GGRTheoremPremises-v0": ({"budget": 8}, 12),
    "GGRCascade-Open-v0": ({"pairs": 8, "rules": 6}, 0),
}


def frames(env_id: str) -> list[Array]:
    arguments, problem = SCENES[env_id]
    dynamics = make_dynamics(env_id, 1, split="validation", **arguments)
    actor = load_actor("policy", env_id, 0, sample=False)
    drawn = []

    def act(observation: ObservationBatch, mask: Array) -> Array:
        drawn.append(dynamics.draw(0))
        return actor(observation, mask)

    dynamics.play([problem], act)
    return [*drawn, dynamics.draw(0)]


def main(out: Path = Path("docs/images"), only: str = "") -> None:
    for env_id in (each for each in SCENES if only in each):
        drawn = np.array(frames(env_id))
        height = np.flatnonzero((drawn < 255).any(axis=(0, 2, 3)))[-1] + 16
        first, *rest = (Image.fromarray(frame[:height]).quantize(32) for frame in drawn)
        durations = [900] * len(rest) + [3000]
        file = out / f"{CATALOGUE[env_id].config}.gif"
        first.save(file, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    typer.run(main)
