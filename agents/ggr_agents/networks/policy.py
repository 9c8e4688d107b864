"""A trained network, ready to act."""

from __future__ import annotations

from functools import cached_property, partial
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ggr_agents.networks import beam_scores, build_network, keys_read, network_name
from ggr_agents.networks.guides import Guide
from ggr_agents.planning.scoring import Scores, Scoring
from ggr_agents.records import shipped, storage
from ggr_agents.records.catalogue import shipped_name
from ggr_agents.records.config import WEIGHTS_FILE, Config, Device
from ggr_agents.solvers.solver import Solving, in_one_pass, solving
from ggr_agents.usage import Training, usage
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import ObservationBatch
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike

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
    def __init__(self, network: nn.Module, config: Config) -> None:
        self.network = network
        self.config = config
        self._file: Path | None = None
        self._notes: dict[str, Any] = {}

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
        policy = cls(network.to(choose_device(device)), stored.config)
        policy._file = file
        policy._notes = stored.notes
        return policy

    @classmethod
    def shipped(cls, name: str, device: Device = "cpu") -> Policy:
        """The weights that the built-in config of this name gave."""
        with resources.as_file(shipped.FOLDER / f"{name}.safetensors") as path:
            return cls.load(path, device)

    @staticmethod
    def shipped_names() -> list[str]:
        return [file.name.removesuffix(".safetensors") for file in shipped.FOLDER.iterdir()]

    @cached_property
    def pretrained_steps(self) -> int | None:
        """The steps of the weights that loaded ones started from. None if that is lost."""
        if "pretrained_steps" in self._notes:
            return int(self._notes["pretrained_steps"])
        return steps_of_start(self.config)

    @property
    def stored_steps(self) -> int:
        """All the steps that are known to lie behind loaded weights."""
        return int(self._notes.get("steps", 0)) + (self.pretrained_steps or 0)

    @property
    def stored_judged(self) -> int:
        """The solutions that a solver judged in the training of loaded weights."""
        return int(self._notes.get("judged", 0))

    def save(self, path: PathLike, steps: int, pretrained_steps: int, judged: int = 0) -> None:
        notes = {
            "steps": steps,
            "pretrained_steps": pretrained_steps,
            "judged": judged,
            "network": network_name(self.config),
        }
        storage.save(path, storage.Stored(self.network.state_dict(), self.config, notes))

    def note_use(self) -> None:
        """So that the benchmark charges their training to whichever agent uses stored weights."""
        if self._file and str(self._file) not in usage.weights:
            usage.weights[str(self._file)] = Training(
                self.stored_steps, self.config.used_expert, self.stored_judged
            )

    @property
    def solving(self) -> Solving | None:
        """If it is a guide, the search that it guides."""
        if not isinstance(self.network, Guide):
            return None
        self.note_use()
        return partial(solving, self.network.solver, self.network.weights())

    def actor(self, rng: np.random.Generator | None = None) -> Scoring:
        """Takes the likeliest legal action, or samples one if it is given a generator."""
        if isinstance(self.network, Guide):
            self.note_use()
            return in_one_pass(self.network.solver, self.network.weights())
        device = next(self.network.eval().parameters()).device
        is_for_beams = self.config.algorithm == "beam-imitation"

        def scores(observation: ObservationBatch, mask: Array) -> Scores:
            self.note_use()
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


def steps_of_start(config: Config) -> int | None:
    """For weights of version 0.2, which do not note them. None if those of the start are gone."""
    total = 0
    passed = set()
    while name := config.start:
        if name in passed:
            return None
        passed.add(name)
        if name in ("policy", "self-imitation"):
            name = shipped_name(name, config.env)
        try:
            start = Policy.shipped(name) if name in Policy.shipped_names() else Policy.load(name)
        except InputError:
            return None
        if "pretrained_steps" in start._notes:
            return total + start.stored_steps
        total += start._notes.get("steps", 0)
        config = start.config
    return total
