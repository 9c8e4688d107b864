"""Learning to guide a compiled solver, from that solver's own solutions.

Relatives are expert iteration (Anthony, Tian and Barber 2017), the recognition model of DreamCoder
(Ellis et al. 2021), and the heat maps of neural combinatorial optimisation.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from typing import Any, ClassVar, Self

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import MaybeCallback, Schedule

from ggr_agents.solvers.solver import Example, Plan, rows_of
from ggr_agents.training.algorithm import FALLING, BatchAlgorithm
from ggr_agents.training.guide_policy import GuidePolicy
from ggr_agents.training.step_log import StepLog
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.arrays import Array
from ggr_gym.envs.core.episodes import Episodes
from ggr_gym.errors import InputError, require_count, require_positive

_REMEMBERED = 20_000  # examples, of each size of problem


class SolverImitation(BatchAlgorithm):
    """A Stable-Baselines3 algorithm that trains a network to guide a solver, with no expert.

    In each round, the solver searches each row's problem under the network's guidance, and its
    best solution is played in the environment. Where that solution fits the whole problem, the
    network learns to lead the solver straight to it. So the search grows quicker, and then solves
    harder problems. The Open ids have such solvers.

    Args:
        policy: `"GuidePolicy"`. Its `policy_kwargs` may hold the sizes of the `network`.
        env: An `SB3VecEnv` of an Open id, with no wrapper.
        learning_rate: A number or a schedule. By default it falls from 0.003 to 0 over each call
            of `learn`.
        effort: About how many solutions the solver may judge on one problem.
        batch_size: The examples of one update. The default suits the network.
        replays: How often each example is learned from, on average.
        max_grad_norm: Gradients are clipped to it.

    The other arguments, `learn`, `save` and `load` are as in MaskablePPO. So is `predict`, which
    acts with no search.

    Attributes:
        judged: The solutions that the solver has judged in training. They are no steps of the
            environment, and are most of the work.

    Raises:
        InputError: If `env` is anything else, or a setting is out of range.

    Examples:
        >>> import gymnasium
        >>> envs = SB3VecEnv(gymnasium.make_vec("GGRCascade-Open-v0", 4, rules=4))
        >>> SolverImitation("GuidePolicy", envs, seed=0).learn(50).judged > 0
        True
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {"GuidePolicy": GuidePolicy}
    policy: GuidePolicy

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: SB3VecEnv | None,
        learning_rate: float | Schedule = FALLING,
        effort: int = 10_000,
        batch_size: int | None = None,
        replays: float = 8,
        max_grad_norm: float = 1.0,
        stats_window_size: int = 256,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        require_count("effort", effort)
        if batch_size is not None:
            require_count("batch_size", batch_size)
        require_positive("replays", replays)
        if policy not in self.policy_aliases and not (
            isinstance(policy, type) and issubclass(policy, GuidePolicy)
        ):
            raise InputError("SolverImitation trains a guide; give it the policy 'GuidePolicy'")
        super().__init__(
            policy,
            env,
            learning_rate,
            max_grad_norm,
            policy_kwargs=policy_kwargs,
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device=device,
            seed=seed,
        )
        self.effort = effort
        self.batch_size = batch_size
        self.replays = replays
        self.judged = 0
        self._memory = _Memory()
        if _init_setup_model:
            self._setup_model()

    def learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int = 10,
        tb_log_name: str = "SolverImitation",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> Self:
        """Train until so many steps have been taken, and the round in play is finished."""
        total_timesteps, callback, rng = self._begin(
            total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar
        )
        envs: Any = self.env
        log = StepLog(envs.num_envs)
        callback.on_training_start(locals(), globals())
        for _ in self._rounds(total_timesteps, log_interval):
            callback.on_rollout_start()
            play = _Round(envs.batch.episodes)
            plans, examples = self._practise(play, rng)
            if not self._play(play, plans, log, callback):
                break
            self._memory.add(play.sizes, examples)
            self.train(self.replays * len(examples), rng)
        callback.on_training_end()
        return self

    def train(self, examples: float, rng: np.random.Generator) -> None:
        """Learn from about so many of the examples that it remembers."""
        guide = self.policy.guide
        batch_size = self.batch_size or guide.batch_size
        self._update_learning_rate(self.policy.optimizer)
        for _ in range(int(np.ceil(examples / batch_size))):
            loss = guide.loss(self._memory.sample(batch_size, rng))
            self._descend(loss)
            self.logger.record_mean("train/loss", loss.item())

    def _practise(
        self, play: "_Round", rng: np.random.Generator
    ) -> tuple[list[Plan], list[Example]]:
        guide = self.policy.guide
        weights = guide.weights()
        plans, examples = [], []
        for seen in rows_of(guide.solver, play.dynamics.observation):
            solver = guide.solver(seen, weights, int(rng.integers(2**32)))
            plan, found = solver.practise(self.effort)
            plans.append(plan)
            examples += found
            self.judged += solver.judged
            self.logger.record_mean("train/share_solved", bool(found))
        self.logger.record("train/judged", self.judged)
        return plans, examples

    def _play(
        self, play: "_Round", plans: list[Plan], log: StepLog, callback: BaseCallback
    ) -> bool:
        """Returns False if training must stop."""
        for live in play.steps(plans):
            self.num_timesteps += len(live)
            log.note(play, live)
            if self.num_timesteps >= self.step_limit:
                return False
        return self._report(log, callback)


class _Round:
    """A new problem in each row of a batch."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.dynamics = episodes.dynamics
        episodes.restart(np.arange(self.dynamics.size))
        self.totals = np.zeros(self.dynamics.size)
        self.lengths = np.zeros(self.dynamics.size, np.int64)
        self.sizes = tuple(array.shape for array in self.dynamics.observation.values())

    def steps(self, plans: list[Plan]) -> Iterator[Array]:
        """Play each row's plan to the end. It yields the rows that took each step."""
        dynamics = self.dynamics
        # These are views, which each step brings up to date.
        seen = [
            {key: array[row] for key, array in dynamics.observation.items()}
            for row in range(len(plans))
        ]
        while len(live := np.flatnonzero(~dynamics.done)):
            actions = np.zeros(dynamics.size, np.int64)
            actions[live] = [plans[row](seen[row], dynamics.mask[row]) for row in live]
            self.episodes.advance(actions)
            self.totals += dynamics.reward
            self.lengths[live] += 1
            dynamics.done |= self.episodes.truncated
            yield live


class _Memory:
    """The latest examples. They are kept apart by the sizes of their problems, to be stacked."""

    def __init__(self) -> None:
        self._by_sizes: dict[Hashable, deque[Example]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED)
        )

    def add(self, sizes: Hashable, examples: list[Example]) -> None:
        self._by_sizes[sizes].extend(examples)

    def sample(self, count: int, rng: np.random.Generator) -> list[Example]:
        groups = list(self._by_sizes.values())
        lengths = np.array([len(group) for group in groups])
        group = groups[rng.choice(len(groups), p=lengths / lengths.sum())]
        return [group[index] for index in rng.integers(len(group), size=count)]
