"""Training speed on the CPU and on a GPU, for each environment's shipped config."""

import time

import torch
import typer

from ggr_agents.records.catalogue import CATALOGUE
from ggr_agents.records.config import load_config
from ggr_agents.records.provenance import hardware
from ggr_agents.training.model import new_model
from ggr_gym.envs.views import BatchEnv
from reporting import header, row

SIZES = {
    "as shipped": [],
    "large": ["ppo.envs=2048", "ppo.rollout_steps=16", "ppo.batch_size=8192"],
}


def steps_per_second(env_id: str, settings: list[str], steps: int) -> float:
    config = load_config(CATALOGUE[env_id].config, settings)
    model, _ = new_model(config, BatchEnv(env_id, config.ppo.envs))
    model.learn(1)  # compiles, and starts the device
    started = time.perf_counter()
    model.learn(steps)
    return model.num_timesteps / (time.perf_counter() - started)


def main(steps: int = 100_000) -> None:
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    header("Environment", "Batches", "CPU steps/s", "GPU steps/s", "GPU / CPU")
    for env_id in CATALOGUE:
        for name, sizes in SIZES.items():
            cpu, *gpu = (steps_per_second(env_id, [*sizes, f"device={d}"], steps) for d in devices)
            compared = (f"{gpu[0]:,.0f}", f"{gpu[0] / cpu:.1f}") if gpu else ("no GPU", "–")
            row(env_id, name, f"{cpu:,.0f}", *compared)
    print(f"\n{hardware()}")


if __name__ == "__main__":
    typer.run(main)
