"""A solver's guide, as a policy class of Stable-Baselines3."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import Schedule

from ggr_agents.networks import Settings, guide_for
from ggr_agents.networks.guides import Guide
from ggr_agents.planning.scoring import Scoring
from ggr_agents.solvers.solver import in_one_pass
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.errors import InputError


class GuidePolicy(BasePolicy):
    """`network` is a guide, or the sizes of the one that fits the observation."""

    def __init__(
        self,
        observation_space: spaces.Dict,
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        network: Guide | Settings | None = None,
    ) -> None:
        super().__init__(observation_space, action_space)
        if not isinstance(network, Guide):
            network = guide_for(observation_space, network or {})
        self.guide = network
        self.optimizer = torch.optim.AdamW(self.parameters(), lr_schedule(1), betas=(0.9, 0.98))
        self._actor: tuple[int, Scoring] | None = None

    def predict(  # type: ignore[override]
        self,
        observation: Observation,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """The action that the guide scores highest, with no search."""
        if action_masks is None:
            if "hints" not in observation:
                raise InputError("without hints, a guide needs the masks; give action_masks")
            action_masks = observation["hints"][..., 0]  # the first hint is whether it is legal
        mask = np.asarray(action_masks)
        if mask.ndim == 2:
            return self._current_actor()(observation, mask), state
        batch = {key: np.asarray(array)[None] for key, array in observation.items()}
        return self._current_actor()(batch, mask[None])[0], state

    def _current_actor(self) -> Scoring:
        """An actor keeps what it has read of each problem, so new weights need a new one."""
        version = sum(each._version for each in self.parameters())
        if not self._actor or self._actor[0] != version:
            self._actor = version, in_one_pass(self.guide.solver, self.guide.weights())
        return self._actor[1]

    def _predict(self, observation: Any, deterministic: bool = False) -> torch.Tensor:
        arrays = {key: tensor.cpu().numpy() for key, tensor in observation.items()}
        return torch.as_tensor(self.predict(arrays)[0])
