"""From an agent's name to something that acts. Torch is imported only for a network."""

import hashlib
import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ggr_agents.acting.actors import HEURISTICS, NETWORKS, load, load_policy
from ggr_agents.acting.agent import Adapted, Agent
from ggr_agents.acting.user_code import import_function
from ggr_agents.baselines import hint
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.benchmark.suite import Task
from ggr_agents.records.catalogue import agents_of, readers_of
from ggr_agents.records.config import WEIGHTS_FILE, Device
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError, require_choice

LEARNERS = (*NETWORKS, "maskable-ppo", "ppo", "dqn")


class Baseline(NamedTuple):
    about: str
    source: str
    """The file or the folder of its code, within the package."""


BASELINES = {
    "random": Baseline("takes a random legal action.", "acting/actors.py"),
    "hint": Baseline(
        "takes the action with the highest value of one hint, or of the sum of two. It picks the "
        "hints that earn most on 64 training problems.",
        "baselines/hint.py",
    ),
    "scripted": Baseline("is a hand-written heuristic that does not look ahead.", "baselines"),
    "planner": Baseline("is that heuristic, as the guide of a beam search.", "planning/beam.py"),
    "search": Baseline(
        "is the best hand-written method, which weighs whole solutions.", "baselines"
    ),
    "posterior": Baseline(
        "applies Bayes's rule over the problems of the generator. It knows the generator, so it is "
        "a ceiling and has no rank.",
        "baselines",
    ),
    "policy": Baseline(
        "is the project's network, trained by the id's built-in config.", "benchmark/learners.py"
    ),
    "self-imitation": Baseline(
        "is the same network, trained from reward alone.", "training/self_imitation.py"
    ),
    "ppo": Baseline(
        "is Stable-Baselines3's PPO with its stock network, and no masks.", "benchmark/learners.py"
    ),
    "maskable-ppo": Baseline(
        "is PPO with masks. On Medium in suite 5 it has the project's network, and a reward for "
        "progress.",
        "benchmark/learners.py",
    ),
    "dqn": Baseline("is Stable-Baselines3's DQN.", "benchmark/learners.py"),
}
RETIRED = {"tree-search": Baseline("is the heuristic in a search of version 0.1.", "baselines")}
"""Their stored results are still shown."""
CEILING = "posterior"
_SCRIPTED = ("scripted", "planner")


def is_run(agent: str) -> bool:
    return agent not in BASELINES and Path(agent).exists()


def check_agent(agent: str, settings: Mapping[str, Any]) -> None:
    """Refuse, before any job starts, an agent that cannot be loaded or cannot take the settings."""
    if ":" in agent and not is_run(agent):
        try:
            inspect.signature(import_function(agent)).bind(None, 0, 0, **settings)
        except TypeError as error:
            raise InputError(
                f"{agent}: {error}; write factory(make_env, seed, steps), with an argument more "
                "for each --set"
            ) from None
        return
    if not is_run(agent):
        require_choice("agent", agent, [*BASELINES, "module:factory", "the folder of a run"])
    if settings and agent not in LEARNERS:
        raise InputError(f"{agent} has no settings; leave out --set")


def fingerprint(agent: str) -> str:
    """It differs between two agents, and changes with a factory's file or a run's weights."""
    if is_run(agent):
        weights = Path(agent, WEIGHTS_FILE) if Path(agent).is_dir() else Path(agent)
        content = weights.read_bytes()
    elif ":" in agent:
        module = inspect.getmodule(import_function(agent))
        file = getattr(module, "__file__", None)
        content = agent.partition(":")[2].encode() + (Path(file).read_bytes() if file else b"")
    else:
        return agent
    return hashlib.sha256(content).hexdigest()[:16]


def can_enter(agent: str, task: Task, env_id: str) -> bool:
    record = environment(env_id)
    if is_run(agent):
        config = load_policy(agent, env_id).config
        needs_hints = config.arguments.get("hints", True)
        return config.env == env_id and (task.has_hints or not needs_hints)
    if agent == "posterior":
        return record.level == "Hard" and not task.env_args
    if agent == "hint":
        return record.level in ("default", "Easy") and task.has_hints and record.medium is not None
    agents = agents_of(env_id)
    if not agents.baselines:  # a user's own environment
        needs_heuristic = agent in _SCRIPTED
        return agent != "search" and (not needs_heuristic or bool(agents.scripted))
    is_readable = task.has_hints or record.level in ("Medium", "Hard")
    if agent in _SCRIPTED:
        return is_readable or record.family == "GGRPremiseSelection-v0"
    if agent in ("policy", "self-imitation"):
        readers = readers_of(env_id, task.env_args)
        return is_readable or bool(readers and readers.raw)
    return True


def train_agent(
    agent: str,
    make_env: MakeEnv,
    seed: int,
    device: Device,
    settings: Mapping[str, Any] | None = None,
) -> Agent:
    """Any agent, trained within the task's steps if it learns. It is given only observations."""
    settings = settings or {}
    if agent in ("random", "planner", *HEURISTICS):
        name = "scripted" if agent == "planner" else agent
        trained = load(name, make_env.env_id, seed, make_env.arguments())
        trained.plans_batches = trained.fills_its_seconds = agent == "planner"
    elif agent == "hint":
        actor, columns = hint.best_hint(make_env(hint.PROBLEMS).dynamics)
        trained = Agent(actor)
        trained.settings = {"columns": list(columns)}
    elif agent in LEARNERS or is_run(agent):
        from ggr_agents.benchmark import learners

        if agent in LEARNERS:
            train = learners.train_network if agent in NETWORKS else learners.train_stock
            trained = train(agent, make_env, seed, device, settings)
        else:
            trained = learners.load_run(agent, make_env, seed)
    else:
        factory = import_function(agent)
        trained = Adapted(factory(make_env, seed, make_env.rules.steps, **settings), agent)
    trained.seed = seed
    return trained
