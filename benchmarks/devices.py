"""The CPU against a GPU, in one command that ends within 8 minutes.

It runs the CUDA tests. Then it trains one config of each kind of network and each algorithm on both
devices, and gives the rate and the time to a validation score. With no GPU it times the CPU alone.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
import typer
from stable_baselines3.common.callbacks import BaseCallback

from ggr_agents.acting.evaluation import measure
from ggr_agents.networks.policy import Policy
from ggr_agents.records.config import load_config
from ggr_agents.records.provenance import hardware
from ggr_agents.training.model import new_model, training_batch
from ggr_gym.envs.registry import make_dynamics
from reporting import header, row

TESTS_SECONDS, ALL_SECONDS = 120, 450
VALIDATED, CHECKS = 32, 4


class Run(NamedTuple):
    config: str
    score: float
    """The validation score whose time is given."""
    settings: tuple[str, ...] = ()


LARGE = ("ppo.envs=2048", "ppo.rollout_steps=16", "ppo.batch_size=8192")
RUNS = [
    Run("rule-search", 0.8),
    Run("rule-search", 0.8, LARGE),
    Run("rule-search-medium-reward", 0.5),
    Run("quotient-medium-reward", 0.8),
    Run("premise-selection-medium-reward", 0.3),
    Run("premise-selection-hard-reward", 0.1),
    Run("theorem-premises", 0.2),
    Run("quotient-open", 0.1),
    Run("grammar-induction-open", 0.3),
    Run("cascade-open", 0.3),
]


class Clock(BaseCallback):
    """Stops training after so many seconds, and validates now and then, off the clock."""

    def __init__(self, policy: Policy, score: float, seconds: float) -> None:
        super().__init__()
        config = policy.config
        arguments = {**config.env_args, "split": "validation", "scored": True}
        self._batch = make_dynamics(config.env, VALIDATED, **arguments)
        self._policy = policy
        self._score = score
        self._limit = seconds
        self._since = time.perf_counter()
        self.seconds = 0.0
        self.reached: float | None = None

    def _on_step(self) -> bool:
        if time.perf_counter() - self._since > self._limit / CHECKS:
            self.seconds += time.perf_counter() - self._since
            if self.reached is None and self._validated() >= self._score:
                self.reached = self.seconds
            self._since = time.perf_counter()
        return self.seconds < self._limit

    def _validated(self) -> float:
        play = partial(self._batch.play, actor=self._policy.actor())
        return measure(self._batch, play, VALIDATED)["score"]


def train(run: Run, device: str, seconds: float) -> tuple[float, str]:
    """The steps a second, and the time to the score."""
    config = load_config(run.config, [*run.settings, f"device={device}"])
    model: Any
    model, network = new_model(config, training_batch(config, config.env, config.env_args))
    model.learn(1)  # compiles, and starts the device
    clock = Clock(Policy(network, config), run.score, seconds)
    model.learn(config.steps, clock)
    reached = f"{clock.reached:.0f}" if clock.reached else f"over {clock.seconds:.0f}"
    return model.num_timesteps / max(clock.seconds, 1e-9), reached


def run_cuda_tests() -> bool:
    command = [sys.executable, "-m", "pytest", "-q", "tests/agents", "-k", "gpu or cuda"]
    try:
        return not subprocess.run(
            command, cwd=Path(__file__).parents[1], timeout=TESTS_SECONDS
        ).returncode
    except subprocess.TimeoutExpired:
        return False


def main(seconds: float = 10) -> None:
    """`--seconds` of training for each config and device. Run `ggr compile` first."""
    deadline = time.perf_counter() + ALL_SECONDS
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    passed = "cuda" not in devices or run_cuda_tests()
    header(
        "Config",
        "Score",
        *(f"{d}: {what}" for d in devices for what in ("steps/s", "seconds to it")),
    )
    for run in RUNS:
        name = run.config + (", large batches" if run.settings else "")
        if time.perf_counter() + 3 * seconds * len(devices) > deadline:
            row(name, "left out for lack of time")
            continue
        timed = [train(run, device, seconds) for device in devices]
        row(
            name,
            run.score,
            *(cell for rate, reached in timed for cell in (f"{rate:,.0f}", reached)),
        )
    print(
        f"\n{hardware()}" + ("" if "cuda" in devices else ". There is no GPU, so no CUDA test ran.")
    )
    if not passed:
        sys.exit("the CUDA tests failed, or took too long")


if __name__ == "__main__":
    typer.run(main)
