"""Speed and memory, as ratios to peers that are measured in the same run."""

import os
import pickle
import resource
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import gymnasium
import numba
import numpy as np
import typer
from rapidfuzz.distance import Levenshtein

from ggr_gym import Rule, Transduction, err_beta
from ggr_gym.arrays import Array
from ggr_gym.envs.registry import env_ids
from ggr_gym.tasks import scan
from reporting import header, row, run_python

BATCH = 256
Stepper = Callable[[], int]
"""Does a slice of work, and returns how many units it was."""


class Clock:
    """CPU seconds, without those for which it was stopped."""

    def __init__(self) -> None:
        self._lost = 0.0

    def __call__(self) -> float:
        return time.process_time() - self._lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        started = time.process_time()
        yield
        self._lost += time.process_time() - started


CLOCK = Clock()


@numba.njit  # type: ignore[untyped-decorator]
def random_legal(masks: Array) -> Array:
    """Compiled, so that choosing actions is a small part of what is timed."""
    actions = np.empty(len(masks), np.int64)
    for index, mask in enumerate(masks):
        skipped = int(np.random.random() * mask.sum())
        action = 0
        while skipped or not mask[action]:
            skipped = skipped - mask[action]
            action = action + 1
        actions[index] = action
    return actions


def single(env_id: str) -> Stepper:
    env: Any = gymnasium.make(env_id)
    infos = [env.reset(seed=0)[1]]
    unmasked = np.ones(env.action_space.n, np.int8)

    def run() -> int:
        for _ in range(500):
            action = random_legal(infos[0].get("action_mask", unmasked)[None])[0]
            _, _, terminated, truncated, infos[0] = env.step(action)
            if terminated or truncated:
                infos[0] = env.reset()[1]
        return 500

    return run


def batched(env_id: str, threads: int = 1) -> Stepper:
    envs = gymnasium.make_vec(env_id, BATCH, threads=threads)
    infos = [envs.reset(seed=0)[1]]

    def run() -> int:
        steps = 4 if env_id in env_ids("Open") else 40
        for _ in range(steps):
            infos[0] = envs.step(random_legal(infos[0]["action_mask"]))[4]
        return steps * BATCH

    return run


def compare(
    ours: Stepper, peer: Stepper, rounds: int = 7, clock: Callable[[], float] = CLOCK
) -> tuple[float, float]:
    """Our rate and its ratio to the peer's: medians over alternating slices of CPU time."""

    def rate(stepper: Stepper) -> float:
        started = clock()
        return stepper() / (clock() - started)

    pairs = [(rate(ours), rate(peer)) for _ in range(1 + rounds)][1:]
    return statistics.median(a for a, _ in pairs), statistics.median(a / b for a, b in pairs)


def through_sb3(env_id: str, agent: str) -> Stepper:
    """The agent's own time is left out: the clock is told to pass over it."""
    from ggr_agents import load_agent
    from ggr_agents.training import SB3VecEnv

    envs: Any = SB3VecEnv(gymnasium.make_vec(env_id, BATCH))
    envs.seed(0)
    observation = envs.reset()
    act = load_agent(env_id, agent)
    steps = 2 if env_id in (*env_ids("Open"), "GGRTheoremPremises-v0") else 12

    def run() -> int:
        nonlocal observation
        for _ in range(steps):
            with CLOCK.stopped():
                actions = act(observation, envs.action_masks())
            observation = envs.step(actions)[0]
        return steps * BATCH

    return run


def stepping() -> None:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    minigrid = single("minigrid:MiniGrid-Empty-8x8-v0")
    views: dict[str, Callable[[str], Stepper]] = {
        "One, at random": single,
        "Gymnasium's batch, at random": batched,
        "SB3's batch, at random": partial(through_sb3, agent="random"),
        "SB3's batch, under the policy": partial(through_sb3, agent="policy"),
    }
    header("Environment", *(cell for name in views for cell in (name, "× MiniGrid")))
    peer_rates = []
    for env_id in env_ids():
        figures = [compare(view(env_id), minigrid, rounds=5) for view in views.values()]
        peer_rates += [rate / ratio for rate, ratio in figures]
        row(env_id, *(cell for rate, ratio in figures for cell in (f"{rate:,.0f}", f"{ratio:.1f}")))
    # The ratios rise where MiniGrid is slow, so they mean little without its own rate.
    print(f"\nOne MiniGrid: {statistics.median(peer_rates):,.0f} steps/s")


def threads() -> None:
    """By the wall clock, so it needs two idle cores."""
    header("Environment", "Two threads: steps/s", "× one thread")
    for env_id in env_ids("default", "Open"):
        rate, ratio = compare(batched(env_id, 2), batched(env_id), 3, time.perf_counter)
        row(env_id, f"{rate:,.0f}", f"{ratio:.2f}")


def snapshots() -> None:
    header("Environment", "get_state and set_state: µs", "× a step", "A state: KB")
    for env_id in env_ids():
        env: Any = gymnasium.make(env_id).unwrapped
        env.reset(seed=0)

        def round_trips(env: Any = env) -> int:
            for _ in range(500):
                env.set_state(env.get_state())
            return 500

        rate, ratio = compare(round_trips, single(env_id), rounds=5)
        size = len(pickle.dumps(env.get_state()))
        row(env_id, f"{1e6 / rate:.0f}", f"{1 / ratio:.1f}", f"{size / 1024:.0f}")


def copies() -> None:
    """A sixteenth of the rows is copied onto all the others, as a search would."""
    header("Environment", f"copy_rows on {BATCH} rows: µs", "× a step of the batch")
    targets = np.arange(BATCH)
    for env_id in env_ids():
        envs: Any = gymnasium.make_vec(env_id, BATCH)
        envs.reset(seed=0)

        def copy(envs: Any = envs) -> int:
            for _ in range(40):
                envs.copy_rows(targets // 16 * 16, targets)
            return 40 * BATCH

        rate, ratio = compare(copy, batched(env_id), rounds=5)
        row(env_id, f"{1e6 * BATCH / rate:.0f}", f"{1 / ratio:.1f}")


def error() -> None:
    pairs = scan.commands()
    rule = Rule.parse("T($x and $y) = T($x) T($y)")
    data = Transduction.from_pairs(pairs)

    def by_hand() -> int:
        total = 0.0
        for text, output in pairs.items():
            for cut in (index for index, token in enumerate(text) if token == "and"):
                left, right = pairs.get(text[:cut]), pairs.get(text[cut + 1 :])
                if left and right:
                    weight = (np.e * len(data.alphabet)) ** (1 - len(text))
                    total += weight * Levenshtein.distance(output, left + right)
        return 1

    rate, ratio = compare(lambda: bool(err_beta(data, rule)), by_hand)
    header("Err_β on all of SCAN: ms", "× a Python loop over rapidfuzz")
    row(f"{1000 / rate:.2f}", f"{ratio:.1f}")


def start() -> None:
    header("Environment", "Import and first reset: seconds", "× importing gymnasium")
    for env_id in env_ids("default"):
        scripts = (
            f"import gymnasium; gymnasium.make('ggr_gym:{env_id}').reset()",
            "import gymnasium",
        )
        runs = [[run_python("-c", script).seconds for script in scripts] for _ in range(6)]
        ours, theirs = np.median(runs[1:], axis=0)
        row(env_id, f"{ours:.2f}", f"{ours / theirs:.1f}")


def memory() -> None:
    def megabytes_after(steps: int, run: Stepper) -> float:
        while steps > 0:
            steps -= run()
        with open("/proc/self/statm") as status:
            return int(status.read().split()[1]) * resource.getpagesize() / 2**20

    header("Environment", "MB after 0.5 million steps", "after 5 million")
    for env_id in (each for each in env_ids() if "Medium" in each):
        run = batched(env_id)
        row(env_id, *(f"{megabytes_after(steps, run):.1f}" for steps in (500_000, 4_500_000)))


def training() -> None:
    from ggr_agents.records.catalogue import CATALOGUE
    from ggr_agents.records.config import load_config
    from ggr_agents.training.model import new_model
    from ggr_gym.envs.views import BatchEnv

    def timed(function: Callable[[], Any], durations: list[float]) -> Callable[[], Any]:
        def run() -> Any:
            started = time.process_time()
            result = function()
            durations.append(time.process_time() - started)
            return result

        return run

    header("Environment", "Training steps/s", "The environment's share")
    for env_id in env_ids("default"):
        config = load_config(CATALOGUE[env_id].config, ["device=cpu"])
        model: Any = new_model(config, BatchEnv(env_id, config.ppo.envs))[0]
        model.learn(1)
        durations: list[float] = []
        model.env.venv.step_wait = timed(model.env.venv.step_wait, durations)
        started = time.process_time()
        model.learn(20_000)
        seconds = time.process_time() - started
        row(env_id, f"{model.num_timesteps / seconds:,.0f}", f"{sum(durations) / seconds:.0%}")


PARTS = {
    each.__name__: each
    for each in (stepping, threads, snapshots, copies, error, start, memory, training)
}


def main(parts: list[str] = typer.Argument(None, help=", ".join(PARTS))) -> None:  # noqa: B008
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    typer.run(main)
