"""The project's networks, as a policy class for sb3-contrib's MaskablePPO."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from ggr_agents.networks import Settings, keys_read, network_for
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.errors import InputError

UNUSED_ARGUMENTS = (
    "net_arch",
    "activation_fn",
    "ortho_init",
    "features_extractor_class",
    "features_extractor_kwargs",
)
LEAST_LOGIT = -1e4
"""Finite, so that an action with no chance adds 0 to the entropy and not NaN."""
_CHECKED_BATCHES = 100  # a wrapper that changes observations shows itself within so many


def legal_logits(logits: Tensor, is_legal: Tensor) -> Tensor:
    return logits.clamp(min=LEAST_LOGIT).masked_fill(~is_legal, LEAST_LOGIT)


class GGRPolicy(MaskableMultiInputActorCriticPolicy):
    """`MaskablePPO(GGRPolicy, env)` trains the network that fits an environment's observations.

    `policy_kwargs` may hold `network`, with that network's sizes, such as `{"width": 64}`, or a
    module of your own. It may also hold `optimizer_class` and `optimizer_kwargs`.

    The project's networks fit any sizes of their environment. So `predict` takes the observations
    of a larger one, and `load_model(MaskablePPO, path, env=larger)` goes on training there.

    Raises:
        InputError: If the observation is no `Dict`, or for a setting of the stock networks, such
            as `net_arch`.
    """

    def __init__(
        self,
        observation_space: spaces.Dict,
        *args: Any,
        network: nn.Module | Settings | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(observation_space, spaces.Dict):
            raise InputError("GGRPolicy needs a Dict observation; leave out the flattening wrapper")
        if not kwargs.get("share_features_extractor", True):
            raise InputError(
                "GGRPolicy's actor and critic are one network; leave out share_features_extractor"
            )
        for name in kwargs.keys() & UNUSED_ARGUMENTS:
            raise InputError(
                f"GGRPolicy has no use for {name}; give sizes, as in policy_kwargs="
                "{'network': {'width': 64}}, or a module of your own as 'network'"
            )
        self._checks_left = _CHECKED_BATCHES
        self._given = [network]  # in a list, since no module can be attached this early
        super().__init__(observation_space, *args, **kwargs)

    def thinker(self) -> Callable[[Observation, Array], Tensor]:
        """A function from states, and the problem that each is of, to their logits.

        A network with the methods `read` and `decide` reads each problem once, in the first call.
        """
        network: Any = self.mlp_extractor.network
        readings: list[Any] = []
        device = self.device  # which is looked up anew each time

        def logits(observation: Observation, problems: Array) -> Tensor:
            seen = {k: torch.as_tensor(observation[k], device=device) for k in self.keys}
            seen = self.extract_features(seen)
            if not hasattr(network, "decide"):
                return network(seen)[0]  # type: ignore[no-any-return]
            if not readings:
                distinct, first = np.unique(problems, return_index=True)
                shared = {key: seen[key][first] for key in network.problem_keys}
                readings.extend([distinct, network.read(shared)])
            distinct, reading = readings
            places = torch.as_tensor(np.searchsorted(distinct, problems), device=device)
            return network.decide(reading, seen, places)[0]  # type: ignore[no-any-return]

        return logits

    def set_training_mode(self, mode: bool) -> None:
        """The project's networks act alike in both modes, and telling each layer takes long."""
        if isinstance(self._given[0], nn.Module):
            super().set_training_mode(mode)
        self.training = mode

    def obs_to_tensor(self, observation: Any) -> tuple[Any, bool]:
        """Unlike the stock method, it holds no array to the sizes of the space."""
        space: Any = self.observation_space
        tensors = {key: torch.tensor(observation[key], device=self.device) for key in self.keys}
        is_batch = any(tensor.ndim > len(space[key].shape) for key, tensor in tensors.items())
        if not is_batch:
            tensors = {key: tensor[None] for key, tensor in tensors.items()}
        return tensors, is_batch

    def make_features_extractor(self) -> Any:
        passthrough: Any = nn.Identity()
        passthrough.features_dim = 1
        return passthrough

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Any:
        features = {key: obs[key].float() for key in self.keys}
        if self._checks_left:
            self._checks_left -= 1
            self._require_raw(features)
        return features

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        logits = self.mlp_extractor(self.extract_features(obs))[0]
        distribution = self._get_action_dist_from_latent(logits)
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Any:
        return self.mlp_extractor(self.extract_features(obs))[1]

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Any:
        logits = latent_pi.clamp(min=LEAST_LOGIT)
        return MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)

    def _require_raw(self, features: dict[str, Tensor]) -> None:
        """The project's networks index with whole numbers, and take logarithms of counts."""
        if isinstance(self._given[0], nn.Module):
            return
        space: Any = self.observation_space
        for key, values in features.items():
            is_whole = space[key].dtype.kind in "iu"
            if (values < space[key].low.min()).any() or (is_whole and values.frac().any()):
                raise InputError(
                    f"GGRPolicy needs the observation as the environment gives it, and {key!r} has "
                    "been changed; use VecNormalize(envs, norm_obs=False)"
                )

    def _build(self, lr_schedule: Schedule) -> None:
        space: Any = self.observation_space
        network = self._given[0]
        if not isinstance(network, nn.Module):
            network = network_for(space, network or {}, self.action_space)
        self.keys = keys_read(network, space.spaces)
        self.mlp_extractor = _Heads(network)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        if self.optimizer_class is torch.optim.Adam and "foreach" not in settings:
            settings.setdefault("fused", True)  # one call, in place of ten for each small tensor
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        stock = super()._get_constructor_parameters()
        used = {name: value for name, value in stock.items() if name not in UNUSED_ARGUMENTS}
        return {**used, "network": self._given[0]}


class _Heads(nn.Module):
    """Stands where SB3 expects its actor and critic."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: dict[str, Tensor]) -> Any:
        return self.network(observation)
