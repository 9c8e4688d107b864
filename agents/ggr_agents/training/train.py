"""A training run, from config to run folder."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from torch import nn

from ggr_agents.acting.actors import load_policy
from ggr_agents.acting.evaluation import BATCH, measure
from ggr_agents.networks import SCALED_NOTE, network_name
from ggr_agents.networks.policy import Policy, steps_of_start
from ggr_agents.records.catalogue import readers_of
from ggr_agents.records.config import Config
from ggr_agents.records.migration import current_config
from ggr_agents.training.curriculum import lesson_views, teach
from ggr_agents.training.imitation import imitate
from ggr_agents.training.model import (
    new_model,
    reinitialise,
    restore_checkpoint,
    save_checkpoint,
    start_from,
    training_batch,
)
from ggr_agents.training.run_folder import RunFolder
from ggr_agents.training.solver_imitation import SolverImitation
from ggr_gym.envs.registry import make_dynamics, refusing_idle_arguments
from ggr_gym.errors import InputError, notify, require_choice
from ggr_gym.files import PathLike

Results = dict[str, Any]
_SECONDS_BETWEEN_CHECKPOINTS = 2


def train(
    config: Config,
    out: PathLike,
    *,
    resume: bool = False,
    overwrite: bool = False,
    on_progress: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Train a policy, first by imitation if the config says so, and then by its algorithm.

    Args:
        config: What `load_config` gives.
        out: The run's folder.
        resume: Continue the run in that folder from its last checkpoint.
        overwrite: Replace the run in that folder.
        on_progress: Is given the results so far, before each rollout.

    Returns:
        What the run's results.json holds.

    Raises:
        InputError: If the folder is taken, or the config does not fit the environment.

    Example:
        ```python
        results = train(load_config("quotient-easy", ["steps=20000"]), "runs/mine")
        ```
    """
    folder = RunFolder(out)
    checkpoint = folder.load_checkpoint(config) if resume else None
    if resume and overwrite:
        raise InputError("--resume continues a run, and --overwrite replaces it; give only one")
    if checkpoint and checkpoint.notes["steps"] >= config.steps:
        notify(f"{out} has finished its {config.steps:,} steps; raise --steps to train it further")
    if not resume:
        folder.check_free(overwrite)
    start = load_policy(config.start, config.env) if config.start and not checkpoint else None
    if start:
        config = _with_network_of(start, config)
    with nullcontext() if resume else refusing_idle_arguments(config.inherited_arguments):
        model, network, config = _model_for(config)
    if start:
        start_from(model, network, start, config)
    if readers_of(config.env, config.arguments) and not network_name(config):
        notify(SCALED_NOTE)
    lessons = lesson_views(config, network)
    recorder = _Recorder(model, Policy(network, config), folder, on_progress)
    recorder.results["pretrained_steps"] = (
        start.stored_steps if start else steps_of_start(config) or 0
    )
    recorder.validate()  # the first full use of the config: a bad one fails before any write
    if checkpoint:
        restore_checkpoint(model, checkpoint)
        recorder.results.update(checkpoint.notes)
    else:
        folder.create()
    recorder.save()

    logger = configure(str(folder.tensorboard), ["tensorboard"])
    model.set_logger(logger)
    try:
        if model.num_timesteps < min(config.steps, config.imitation.steps):
            shown = make_dynamics(config.env, config.imitation.envs, **config.env_args)
            for _ in imitate(model, recorder.policy, shown):
                recorder.on_rollout_start()
            recorder.on_training_end()
        if lessons:
            teach(model, config, lessons, recorder.results.setdefault("lessons", []), recorder)
        if (remaining := config.steps - model.num_timesteps) > 0:
            model.learn(remaining, recorder, reset_num_timesteps=False)
    finally:
        logger.close()
    return recorder.results


def _model_for(config: Config) -> tuple[BaseAlgorithm, nn.Module, Config]:
    """The config comes back without the inherited arguments that its task has no use for."""
    try:
        batch = training_batch(config, config.env, config.env_args)
        idle = config.inherited_arguments & batch.dynamics.ignored.keys()
        used = {name: value for name, value in config.env_args.items() if name not in idle}
        config = config.model_copy(update={"env_args": used})
        return *new_model(config, batch), config
    except InputError as error:
        if "format" not in config.model_fields_set and _fits_format_1(config):
            raise InputError(
                f"{error}. If the config was written for version 0.1, add the line 'format: 1'"
            ) from None
        raise


def _fits_format_1(config: Config) -> bool:
    settings = current_config({**config.model_dump(exclude_unset=True), "format": 1})
    old = Config.model_validate(settings)
    try:
        new_model(old, training_batch(old, old.env, old.env_args))
    except InputError:
        return False
    return True


def _with_network_of(start: Policy, config: Config) -> Config:
    """Where an id has several networks, the weights decide which is trained."""
    if (start.config.algorithm == "solver-imitation") != (config.algorithm == "solver-imitation"):
        return _with_algorithm_of(start, config)
    theirs = start.config.network.get("name")
    sizes = dict(config.network)
    if (ours := sizes.pop("name", theirs)) != theirs:
        notify(f"{config.start} has another network than {ours}, and keeps its own")
    return config.model_copy(update={"network": {"name": theirs, **sizes} if theirs else sizes})


def _with_algorithm_of(start: Policy, config: Config) -> Config:
    """Only a solver's solutions can train its guide, and they can train nothing else."""
    theirs = start.config
    notify(
        f"{config.algorithm} cannot train the network of {config.start}; {theirs.algorithm} does"
    )
    ours = config.model_dump(exclude={config.algorithm_key, "imitation"})
    taken = theirs.model_dump(include={"network", "algorithm", theirs.algorithm_key})
    if theirs.algorithm == "ppo":
        taken["curriculum"] = []
    return Config.model_validate(ours | taken)


class _Recorder(BaseCallback):
    """Validates and saves between updates, when weights and optimiser agree."""

    def __init__(
        self,
        model: BaseAlgorithm,
        policy: Policy,
        folder: RunFolder,
        on_progress: Callable[[Results], None],
    ) -> None:
        super().__init__()
        self.model = model
        self.policy = policy
        self.folder = folder
        self.on_progress = on_progress
        config = self.config = policy.config
        self.validation = make_dynamics(config.env, BATCH, split="validation", **config.env_args)
        self.results: Results = {"steps": 0, "seconds": 0.0, "validation": [], "restarts": []}
        self.counted_at: float | None = None
        self.saved_at = 0.0

    def validate(self) -> dict[str, float]:
        actor = self.policy.actor()
        scores = measure(
            self.validation,
            lambda problems: self.validation.play(problems, actor),
            self.config.validation.episodes,
        )
        self.results["validation"].append({"steps": self.model.num_timesteps, **scores})
        floors = self.config.collapse.floors
        for name in floors:
            require_choice("metric under collapse.floors:", name, scores)
        self.results["collapsed"] = [name for name in floors if scores[name] < floors[name]]
        return scores

    def save(self) -> None:
        self._update_totals()
        self.saved_at = time.monotonic()
        save_checkpoint(self.folder.checkpoint, self.model, self.config, self.results)
        self.policy.save(
            self.folder.weights,
            self.results["steps"],
            self.results["pretrained_steps"],
            self.results.get("judged", 0),
        )
        self.folder.describe(self.config, self.results)

    def _update_totals(self) -> None:
        now = time.monotonic()
        steps = self.model.num_timesteps
        seconds = self.results["seconds"] + now - (self.counted_at or now)
        self.counted_at = now
        self.results.update(
            steps=steps,
            seconds=seconds,
            steps_per_second=steps / seconds if seconds else 0.0,
            device=str(self.model.device),
            finished=steps >= self.config.steps,
        )
        if isinstance(self.model, SolverImitation):
            self.results["judged"] = self.model.judged

    def _on_rollout_start(self) -> None:
        since = self.model.num_timesteps - self.results["validation"][-1]["steps"]
        if since >= self.config.validation.every:
            self._log_validation()
            self._restart_if_collapsed()
        if time.monotonic() - self.saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
            self.save()
        self._update_totals()
        self.on_progress(dict(self.results))

    def _on_training_end(self) -> None:
        self._log_validation()
        self.save()
        self.on_progress(self.results)

    def _on_step(self) -> bool:
        return True

    def _restart_if_collapsed(self) -> None:
        steps = self.model.num_timesteps
        patience = self.config.collapse.after
        age = steps - max(self.results["restarts"], default=0)
        if self.results["collapsed"] and patience <= min(age, self.config.steps - steps):
            reinitialise(self.model, self.policy.network, self.config)
            self.results["restarts"].append(steps)

    def _log_validation(self) -> None:
        for name, value in self.validate().items():
            self.logger.record(f"validation/{name}", value)
        self.logger.dump(self.model.num_timesteps)
