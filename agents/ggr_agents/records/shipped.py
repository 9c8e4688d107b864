"""The weights that come with the package, for tools that run a guide without importing torch."""

import json
from functools import cache
from importlib import resources

import safetensors

from ggr_agents.usage import Training, usage
from ggr_gym.arrays import Array

HEADER = "ggr-gym"
"""The key of a weights file's metadata under which its config and notes stand, as JSON."""
FOLDER = resources.files("ggr_agents") / "weights"


def shipped_weights(name: str) -> dict[str, Array]:
    """Those that the built-in config of this name gave, from reward alone."""
    path, weights, training = _read(name)
    usage.weights[path] = training
    return weights


@cache
def _read(name: str) -> tuple[str, dict[str, Array], Training]:
    with (
        resources.as_file(FOLDER / f"{name}.safetensors") as path,
        safetensors.safe_open(path, "numpy") as file,
    ):
        notes = json.loads(file.metadata()[HEADER])["notes"]
        weights = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    return str(path), weights, Training(notes["steps"], used_expert=False, judged=notes["judged"])
