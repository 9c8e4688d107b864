"""Playing each of some problems several times, and noting every choice.

Tries that have made the same choices so far are in the same state. The network sees each state
once, and a problem that it can read apart from the state is read once.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.core.episodes import Episodes

Logits = Callable[[Observation, Array], Array]
"""From some states, and the group that each is of, to the logits of their actions."""


class Round(NamedTuple):
    """One stage of each try. Try i belongs to group i // tries, and a group shares its start."""

    rewards: Array
    """By group and try."""
    observation: Observation
    """Of each distinct state, as are `mask` and `group`."""
    mask: Array
    group: Array
    step_try: Array
    """The try that took each step. It stood in `step_state`, and chose `step_action`."""
    step_state: Array
    step_action: Array


class Tries:
    """The first rows of a batch, in groups that each play one problem."""

    def __init__(
        self,
        episodes: Episodes,
        keys: list[str],
        tries: int,
        exploration: float,
        rng: np.random.Generator,
        use_masking: bool = True,
    ) -> None:
        """A group's last try acts at random with the chance `exploration`, and its first never.

        `keys` are those of the observation that the policy reads.
        """
        self.episodes = episodes
        self.dynamics = episodes.dynamics
        self.tries = tries
        self._keys = keys
        self.groups = self.dynamics.size // tries
        self._rng = rng
        self._rows = np.arange(self.groups * tries)
        self._leaders = np.arange(self.groups) * tries
        self._use_masking = use_masking
        self._chances = np.tile(np.linspace(0, exploration, tries), self.groups)
        self.totals = np.zeros(len(self._rows))
        """The reward of each try's episode so far."""
        self.lengths = np.zeros(len(self._rows), np.int64)

    @property
    def are_done(self) -> bool:
        return bool(self.dynamics.done.all())

    def begin(self) -> None:
        """Each group's first row draws a problem, as a reset would."""
        episodes = self.episodes
        size = self.dynamics.size
        episodes.restart(self._leaders)
        group = np.arange(size) // self.tries % self.groups  # spare rows join the first groups
        problems = episodes.problems[self._leaders[group]]
        follows = np.ones(size, np.bool_)
        follows[self._leaders] = False
        episodes.reset(options={"problem": problems, "reset_mask": follows})
        self.dynamics.done[len(self._rows) :] = True
        self.totals[:] = 0
        self.lengths[:] = 0

    def play_stage(self, logits_of: Logits) -> Iterator[Array]:
        """Yields the rows that took each step, and leaves the outcome in `round`."""
        dynamics = self.dynamics
        keys = self._keys
        stage = dynamics.stages()
        before = self.totals.copy()
        history = self._rows // self.tries  # equal for the tries that are in the same state
        waiting = ExitStack()
        seen: list[tuple[Observation, Array, Array]] = []
        steps = []
        states = 0
        while len(live := np.flatnonzero(~dynamics.done)):
            _, first, state = np.unique(history[live], return_index=True, return_inverse=True)
            shown = live[first]
            observation = dynamics.observe(keys, shown)
            mask = dynamics.mask[shown] > 0
            if not self._use_masking:
                mask[:] = True
            group = shown // self.tries
            is_forced = len(seen) > 0 and np.count_nonzero(mask) == len(mask)
            logits = (np.zeros(mask.shape) if is_forced else logits_of(observation, group))[state]
            logits[self._rng.random(len(live)) < self._chances[live]] = 0
            logits[~mask[state]] = -np.inf
            chosen = (logits + self._rng.gumbel(size=logits.shape)).argmax(1)
            seen.append((observation, mask, group))
            steps.append((live, states + state, chosen))
            states += len(shown)
            history[live] = state * mask.shape[1] + chosen
            self._step(live, chosen)
            yield live
            if stage is not None:
                finished = np.flatnonzero(~dynamics.done & (dynamics.stages() != stage))
                waiting.enter_context(dynamics.paused(finished))  # until its group has finished
        waiting.close()
        observations, masks, groups = zip(*seen, strict=True)
        self.round = Round(
            (self.totals - before).reshape(self.groups, self.tries),
            {key: np.concatenate([each[key] for each in observations]) for key in keys},
            *map(np.concatenate, (masks, groups, *zip(*steps, strict=True))),
        )

    def follow_the_best(self) -> None:
        """Between two stages, each group goes on from the try that earned most."""
        best = self.round.rewards.argmax(1) + self._leaders
        sources = best.repeat(self.tries)
        self.dynamics.copy_rows(sources, self._rows)
        self.totals = self.totals[sources]
        self.lengths = self.lengths[sources]

    def _step(self, live: Array, chosen: Array) -> None:
        actions = np.zeros(self.dynamics.size, np.int64)
        actions[live] = chosen
        self.episodes.advance(actions)
        self.dynamics.done |= self.episodes.truncated
        self.totals[live] += self.dynamics.reward[live]
        self.lengths[live] += 1
