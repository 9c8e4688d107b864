"""The first stage of a run: the network learns the expert's actions, and the returns that follow.

With `own_actions`, the network takes a share of the steps itself while the expert still labels
them, so it also learns what to do after its own mistakes (DAgger; Ross, Gordon and Bagnell, 2011).
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from torch import Tensor, nn

from ggr_agents.networks import keys_read
from ggr_agents.networks.policy import Policy
from ggr_agents.training.sb3_policy import legal_logits
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics, Observation

_WARM_UP = 0.03  # the share of the steps over which the learning rate rises
_VALUE_WEIGHT = 0.05


def imitate(model: BaseAlgorithm, policy: Policy, dynamics: Dynamics) -> Iterator[None]:
    """Train up to `imitation.steps`, and yield after each batch of episodes."""
    config = policy.config
    optimizer = model.policy.optimizer
    settings = config.imitation
    total = min(config.steps, config.imitation.steps)
    keys = keys_read(policy.network, dynamics.observation)
    rng = np.random.default_rng([config.seed, model.num_timesteps])
    while model.num_timesteps < total:
        steps = _demonstrate(dynamics, policy, rng)
        tensors = {key: torch.as_tensor(array, device=model.device) for key, array in steps.items()}
        count = len(steps["action"])
        policy.network.train()
        for rows in np.array_split(np.arange(count), math.ceil(count / settings.batch_size)):
            progress = min(1, (model.num_timesteps + len(rows) / 2) / total)
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate * min(progress / _WARM_UP, 1.01 - progress)
            optimizer.zero_grad()
            batch = {key: tensor[rows[0] : rows[-1] + 1] for key, tensor in tensors.items()}
            arrays = {key: steps[key][rows] for key in keys}
            logits, values = _forward(policy.network, arrays, batch)
            _loss(logits, values, batch).backward()
            nn.utils.clip_grad_norm_(policy.network.parameters(), 1.0, foreach=True)
            optimizer.step()
            model.num_timesteps += len(rows)
            if model.num_timesteps >= total:
                break
        if model.num_timesteps >= total:
            optimizer.state.clear()  # PPO's gradients have another scale
        yield


def _demonstrate(dynamics: Dynamics, policy: Policy, rng: np.random.Generator) -> dict[str, Array]:
    """One episode in each row. The steps of each episode stand together, in their order."""
    config = policy.config
    keys = keys_read(policy.network, dynamics.observation)
    drawn = dynamics.drawn_problems
    actor = policy.actor(rng)
    dynamics.start(np.arange(dynamics.size), rng.integers(drawn.start, drawn.stop, dynamics.size))
    steps: list[dict[str, Array]] = []
    while not dynamics.done.all():
        rows = np.flatnonzero(~dynamics.done)
        actions = dynamics.expert_actions()
        seen = dynamics.observe(keys, rows)
        mask = dynamics.mask[rows]
        steps.append({**seen, "mask": mask, "action": actions[rows], "row": rows})
        is_own = rng.random(len(rows)) < config.imitation.own_actions
        if is_own.any():
            actions[rows[is_own]] = actor({k: v[is_own] for k, v in seen.items()}, mask[is_own])
        dynamics.advance(actions)
        steps[-1]["return"] = dynamics.reward[rows]
    returns = np.zeros(dynamics.size)
    for step in reversed(steps):
        step["return"] += config.ppo.gamma * returns[step["row"]]
        returns[step["row"]] = step["return"]
    order = np.argsort(np.concatenate([step.pop("row") for step in steps]), kind="stable")
    return {key: np.concatenate([step[key] for step in steps])[order] for key in steps[0]}


def _forward(network: Any, arrays: Observation, batch: dict[str, Tensor]) -> Any:
    """Consecutive steps of one problem share a reading of it, if the network makes one."""
    seen = {key: batch[key].float() for key in arrays}
    if not hasattr(network, "decide"):
        return getattr(network, "odds", network)(seen)
    # Found in the arrays, since looking at the tensors would wait for the device.
    problems = np.hstack([arrays[key].reshape(len(seen[key]), -1) for key in network.problem_keys])
    is_new = np.append(True, (problems[1:] != problems[:-1]).any(axis=1))
    device = batch["action"].device
    firsts = torch.as_tensor(np.flatnonzero(is_new), device=device)
    reading = network.read({key: seen[key][firsts] for key in network.problem_keys})
    return network.decide(reading, seen, torch.as_tensor(is_new.cumsum() - 1, device=device))


def _loss(logits: Tensor, values: Tensor, batch: dict[str, Tensor]) -> Tensor:
    mistakes = nn.functional.cross_entropy(
        legal_logits(logits, batch["mask"] != 0), batch["action"]
    )
    return mistakes + _VALUE_WEIGHT * nn.functional.smooth_l1_loss(
        values[:, 0], batch["return"].float()
    )
