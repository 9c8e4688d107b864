"""A trained network, ready to act."""

from __future__ import annotations

from importlib import resources
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ggr_agents.networks import beam_scores, build_network, keys_read, network_name
from ggr_agents.planning.scoring import Scores, Scoring
from ggr_agents.records import storage
from ggr_agents.records.config import Config, Device
from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.dynamics import Seen
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike

WEIGHTS_FILE = "weights.safetensors"
_UNLIKELY = 1e30


def choose_device(device: Device) -> torch.device:
    require_choice("device", device, ["auto", "cpu", "cuda"])
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"--device cuda: torch {torch.__version__} sees no GPU here; use --device cpu or "
            "--device auto, or install a CUDA build of torch on a machine that has one"
        )
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


class Policy:
    def __init__(self, network: nn.Module, config: Config, stored_steps: int = 0) -> None:
        """`stored_steps` are those that loaded weights were trained for."""
        self.network = network
        self.config = config
        self.stored_steps = stored_steps

    @classmethod
    def load(cls, path: PathLike, device: Device = "cpu") -> Policy:
        """From a run folder or a weights file."""
        file = Path(path) / WEIGHTS_FILE if Path(path).is_dir() else Path(path)
        stored = storage.load(file)
        network = build_network(stored.config, stored.notes.get("network"))
        try:
            network.load_state_dict(stored.tensors)
        except RuntimeError:
            raise InputError(
                f"{file} does not hold a policy's weights; name a run folder"
            ) from None
        return cls(network.to(choose_device(device)), stored.config, stored.notes.get("steps", 0))

    @classmethod
    def shipped(cls, name: str, device: Device = "cpu") -> Policy:
        """The weights that the built-in config of this name gave."""
        weights = resources.files("ggr_agents") / "weights" / f"{name}.safetensors"
        with resources.as_file(weights) as path:
            return cls.load(path, device)

    @staticmethod
    def shipped_names() -> list[str]:
        files = (resources.files("ggr_agents") / "weights").iterdir()
        return [file.name.removesuffix(".safetensors") for file in files]

    def save(self, path: PathLike, steps: int) -> None:
        notes = {"steps": steps, "network": network_name(self.config)}
        storage.save(path, storage.Stored(self.network.state_dict(), self.config, notes))

    def actor(self, rng: np.random.Generator | None = None) -> Scoring:
        """Takes the likeliest legal action, or samples one if it is given a generator."""
        device = next(self.network.eval().parameters()).device
        is_for_beams = self.config.algorithm == "beam-imitation"

        def scores(observation: Seen, mask: Array) -> Scores:
            with torch.inference_mode():
                keys = keys_read(self.network, list(observation))
                tensors = {k: torch.as_tensor(observation[k], device=device).float() for k in keys}
                logits, values = (each.cpu().numpy() for each in self.network(tensors))
            if rng is not None:
                logits = logits + rng.gumbel(size=logits.shape)
            if is_for_beams:
                return beam_scores(self.network, logits, values)
            # Any other algorithm leaves the level of a state's logits to chance.
            legal = np.where(mask, logits.astype(float), -_UNLIKELY)
            return np.asarray(legal - np.logaddexp.reduce(legal, axis=1, keepdims=True))

        reads = getattr(self.network, "reads", None)
        return Scoring(scores, keys=reads and list(reads), **self.config.search.model_dump())
