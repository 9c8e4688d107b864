"""An algorithm around one of the project's networks, and its checkpoints."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecMonitor
from torch import nn

from ggr_agents.networks import build_network, keys_read
from ggr_agents.networks.guides import Guide
from ggr_agents.networks.pointer import Pointer
from ggr_agents.networks.policy import Policy, choose_device
from ggr_agents.records import storage
from ggr_agents.records.config import Config, Device
from ggr_agents.training.algorithm import BatchAlgorithm
from ggr_agents.training.beam_imitation import BeamImitation
from ggr_agents.training.sb3_policy import GGRPolicy
from ggr_agents.training.self_imitation import SelfImitation
from ggr_agents.training.solver_imitation import SolverImitation
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.envs.views import BatchEnv
from ggr_gym.errors import InputError
from ggr_gym.files import PathLike

_BATCH_FOR_A_GPU = 2048


def training_batch(
    config: Config,
    env_id: str,
    arguments: Mapping[str, Any],
    batch_of: Callable[..., BatchEnv] = BatchEnv,
) -> BatchEnv:
    """With no score, which no learner reads and which can cost more than the steps."""
    unscored: dict[str, Any] = {"threads": config.threads, **arguments, "scored": False}
    return batch_of(env_id=env_id, num_envs=config.rows, **unscored)


def new_model(config: Config, batch: BatchEnv) -> tuple[BaseAlgorithm, nn.Module]:
    torch.set_num_threads(config.threads)
    torch.manual_seed(config.seed)
    network = build_network(config)
    device = choose_device(_quickest(config, network))
    if isinstance(network, Guide) and config.algorithm != "solver-imitation":
        raise InputError("this network guides a solver; write 'algorithm: solver-imitation'")
    make = {"ppo": _ppo, "solver-imitation": _solver_imitation}.get(
        config.algorithm, _self_imitation
    )
    return make(config, view_for(network, batch), network, device), network


def _quickest(config: Config, network: nn.Module) -> Device:
    """A network that only reads hints is so small that a GPU slows it, unless batches are large."""
    is_small = config.algorithm == "ppo" and config.ppo.batch_size < _BATCH_FOR_A_GPU
    if config.device == "auto" and is_small and isinstance(network, Pointer):
        return "cpu"
    return config.device


def start_from(model: BaseAlgorithm, network: nn.Module, start: Policy, config: Config) -> None:
    """Give the network the weights of `start`, which is what the config names."""
    try:
        network.load_state_dict(start.network.state_dict())
    except RuntimeError:
        raise InputError(
            f"start: {config.start} has another network; it was trained on {start.config.env}, "
            f"with network: {start.config.network}. Use those, or leave out --start"
        ) from None
    start.note_use()
    if isinstance(model, SolverImitation):
        model.judged = start.stored_judged


def model_actor(model: BaseAlgorithm, deterministic: bool = True) -> Actor:
    def act(observation: ObservationBatch, mask: Array) -> Array:
        takes_masks = isinstance(model, MaskablePPO | BatchAlgorithm)
        masks: Any = {"action_masks": mask.astype(bool)} if takes_masks else {}
        return np.asarray(model.predict(dict(observation), deterministic=deterministic, **masks)[0])

    return act


def view_for(network: nn.Module, batch: BatchEnv) -> SB3VecEnv:
    envs = SB3VecEnv(batch)
    envs.keep_only(keys_read(network, envs.dynamics.observation))
    return envs


def _ppo(config: Config, envs: SB3VecEnv, network: nn.Module, device: torch.device) -> MaskablePPO:
    ppo = config.ppo
    return MaskablePPO(
        GGRPolicy,
        VecMonitor(envs),
        learning_rate=_schedule(config),
        n_steps=ppo.rollout_steps,
        batch_size=_without_a_batch_of_one(ppo.batch_size, ppo.envs * ppo.rollout_steps),
        n_epochs=ppo.epochs,
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        ent_coef=ppo.entropy,
        clip_range=ppo.clip,
        policy_kwargs={"network": network, "optimizer_kwargs": {"eps": 1e-5, "foreach": True}},
        seed=config.seed,
        device=device,
    )


def _self_imitation(
    config: Config, envs: SB3VecEnv, network: nn.Module, device: torch.device
) -> SelfImitation:
    settings = config.self_imitation
    common: dict[str, Any] = {
        "tries": settings.tries,
        "batch_size": settings.batch_size,
        "policy_kwargs": {"network": network, "optimizer_kwargs": {"fused": True}},
        "seed": config.seed,
        "device": device,
    }
    model: SelfImitation
    if config.algorithm == "beam-imitation":
        own = settings.model_dump(include={"share", "interval", "noise"})
        model = BeamImitation(GGRPolicy, envs, **own, **common)
    else:
        own = settings.model_dump(include={"weighting", "exploration"})
        model = SelfImitation(GGRPolicy, envs, ent_coef=settings.entropy, **own, **common)
    model.lr_schedule = _falling(model, config, settings.learning_rate)
    return model


def _solver_imitation(
    config: Config, envs: SB3VecEnv, network: nn.Module, device: torch.device
) -> SolverImitation:
    if not isinstance(network, Guide):
        raise InputError("solver-imitation trains a guide; leave out network.name")
    settings = config.solver_imitation
    model = SolverImitation(
        "GuidePolicy",
        envs,
        **settings.model_dump(include={"effort", "batch_size", "replays"}),
        policy_kwargs={"network": network},
        seed=config.seed,
        device=device,
    )
    model.lr_schedule = _falling(model, config, settings.learning_rate)
    return model


def _falling(model: BaseAlgorithm, config: Config, rate: float) -> Schedule:
    """To 0 over the whole run, of which a schedule's argument knows only the present lesson."""
    span = max(1, config.steps - config.imitation.steps)
    return lambda remaining: rate * max(0.0, (config.steps - model.num_timesteps) / span)


def _schedule(config: Config) -> Schedule:
    """The learning rate falls to a twentieth over the steps that imitation leaves."""
    rate = config.ppo.learning_rate
    share = max(1e-9, 1 - config.imitation.steps / config.steps)
    falling = LinearSchedule(rate, rate / 20, end_fraction=1)
    return lambda remaining: falling(min(1, remaining / share))


def reinitialise(model: BaseAlgorithm, network: nn.Module, config: Config) -> None:
    """Fresh weights and a fresh optimiser, with the steps spent so far still counted."""
    network.load_state_dict(build_network(config).state_dict())
    model.policy.optimizer.state.clear()


def save_checkpoint(
    path: PathLike, model: BaseAlgorithm, config: Config, notes: dict[str, Any]
) -> None:
    tensors = {f"policy/{name}": tensor for name, tensor in model.policy.state_dict().items()}
    for index, state in model.policy.optimizer.state_dict()["state"].items():
        tensors.update({f"optimizer/{index}/{name}": tensor for name, tensor in state.items()})
    storage.save(path, storage.Stored(tensors, config, {**notes, "steps": model.num_timesteps}))


def restore_checkpoint(model: BaseAlgorithm, checkpoint: storage.Stored) -> None:
    weights = {}
    optimizer = model.policy.optimizer.state_dict()
    for key, tensor in checkpoint.tensors.items():
        match key.split("/"):
            case ["policy", name]:
                weights[name] = tensor
            case ["optimizer", index, name]:
                optimizer["state"].setdefault(int(index), {})[name] = tensor
    model.policy.load_state_dict(weights)
    model.policy.optimizer.load_state_dict(optimizer)
    model.num_timesteps = checkpoint.notes["steps"]
    if isinstance(model, SolverImitation):
        model.judged = checkpoint.notes["judged"]
    reseed(model, checkpoint.config)


def reseed(model: BaseAlgorithm, config: Config) -> None:
    """A fresh stream, or the run would meet its first problems again."""
    entropy = [config.seed, model.num_timesteps]
    model.set_random_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))


def _without_a_batch_of_one(size: int, steps: int) -> int:
    """The advantages of a last minibatch of one have no spread to be divided by."""
    while steps % size == 1:
        size += 1
    return size
