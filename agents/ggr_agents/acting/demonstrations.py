"""Recording an agent's episodes as a Minari data set."""

import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from ggr_agents.acting.actors import load_agent
from ggr_gym.envs.registry import environment
from ggr_gym.errors import GGRError, InputError, require_count
from ggr_gym.files import PathLike


def record(
    env_id: str,
    dataset_id: str,
    agent: PathLike = "expert",
    episodes: int = 1000,
    seed: int = 0,
    env_args: Mapping[str, Any] | None = None,
) -> Any:
    """Write a data set in Minari's folder, and return it. Its infos hold masks and problems."""
    try:
        import minari
        from minari.data_collector import EpisodeBuffer
        from minari.dataset.minari_dataset import parse_dataset_id
    except ImportError:
        raise GGRError(
            'recording needs Minari; in the clone, run: pip install ".[minari]"'
        ) from None
    environment(env_id)
    require_count("episodes", episodes)
    try:
        parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise InputError(
            f"{dataset_id!r} is no Minari id; write one such as mine/expert-v0"
        ) from None
    if dataset_id in minari.list_local_datasets():
        raise InputError(
            f"{dataset_id} exists; choose another id, or run: minari delete {dataset_id}"
        )

    env: Any = gymnasium.make(env_id if ":" in env_id else f"ggr_gym:{env_id}", **(env_args or {}))
    act = None if agent == "expert" else load_agent(env_id, agent, seed, env_args)
    buffers = []
    for number in range(episodes):
        observation, info = env.reset(seed=None if number else seed)
        seen = [observation]
        masks = [info["action_mask"]]
        steps = []
        done = False
        while not done:
            action = act(seen[-1], masks[-1]) if act else env.unwrapped.expert_action()
            observation, reward, done, truncated, info = env.step(action)
            seen.append(observation)
            masks.append(info["action_mask"])
            steps.append((action, reward, done, truncated))
        actions, rewards, terminations, truncations = map(np.array, zip(*steps, strict=True))
        buffers.append(
            EpisodeBuffer(
                id=number,
                observations={key: np.stack([each[key] for each in seen]) for key in observation},
                actions=actions,
                rewards=rewards,
                terminations=terminations,
                truncations=truncations,
                infos={
                    "action_mask": np.stack(masks),
                    "problem": np.full(len(masks), info["problem"]),
                },
            )
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`.*` is set to None")  # about an author and a link
        return minari.create_dataset_from_buffers(
            dataset_id,
            buffers,
            env=env,
            algorithm_name=str(agent),
            description=f"Episodes of {agent} on {env_id}",
            requirements=["ggr-gym"],
        )
