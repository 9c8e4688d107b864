"""State merging, as an MDP around the compiled moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.dynamics import ObservationPart, boxes_of, ignoring
from ggr_gym.envs.machines import viewer
from ggr_gym.envs.machines.base import MachineBuilding
from ggr_gym.envs.machines.folding import NONE, new_machines
from ggr_gym.envs.machines.generator import shape_of
from ggr_gym.envs.machines.observation import FoldedView
from ggr_gym.envs.machines.reward import AGAINST_THE_MACHINE, reward_weights
from ggr_gym.envs.quotient import expert, moves, problems
from ggr_gym.envs.quotient.generator import EndlessMergings
from ggr_gym.envs.quotient.observation import MergeHints
from ggr_gym.envs.quotient.original_view import ClassesView
from ggr_gym.envs.quotient.problems import ListedMergings
from ggr_gym.envs.quotient.reward import score_against_hidden
from ggr_gym.envs.quotient.state import STATUS, Episode, Settings, State
from ggr_gym.errors import InputError, require_choice, require_count, require_positive
from ggr_gym.tasks.merging import Generator, Merging
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.learning.hypotheses import KEEP
from ggr_gym.transducers.machine import State as Name
from ggr_gym.transducers.machine import Transducer

_METRICS = ("is_success", "states", "compression", "accuracy")
_SPARE_STATES = 2  # that a result may have beyond the largest hidden machine's
_USUAL_ROOM = 32  # the states of a result, where no generator bounds them
_OF_TRACES = "traces max_length noise"
_IGNORED = {
    "endless-unfolded": f"machines beta {_OF_TRACES}",
    "endless-traces": "machines beta copies",
    "unfolded": f"max_error {_OF_TRACES}",
    "lossy": _OF_TRACES,
    "traces": "copies max_error",
    "mixed": "",
}


class Quotient(MachineBuilding):
    """An episode merges the states of a machine, or of the tree of some traces.

    The machine reads a token and writes a token at each step. Many of its states behave alike, and
    the aim is the smallest machine that still gives the same outputs. A problem may also have a
    *budget*, which is an amount of error that the result is allowed.

    Machines are printed with a line for each state. There `i0/o1 → 3` is an arc that reads i0,
    writes o1 and leads to state 3.

    The states that will stay in the result are called *kept*, and at first only the start state is.
    Each step offers one *frontier* state, which is a successor of a kept one. A merge also merges
    successors, so that the machine stays deterministic. Where two outputs conflict, the one with
    more weight wins, and the other counts as an error.

    ## Observation

    The agent sees the machine as it now stands, with the weight of each output of each arc. With
    `hints` it also sees what each merge would join.

    ## Actions

    An action keeps the frontier state, or merges it into one of the kept states.

    ## Reward

    An episode's rewards add up to the share of the states that it saves, less `error_price` times
    its relative error ρ. That is the result's Err_β, divided by that of the best machine with one
    state. For traces it is measured on held-out traces, which no observation shows, and counts up
    to 2. An episode earns 1 less if its error exceeds the budget. Any conflict exceeds a budget of
    0, however deep it lies.

    `reward="err"` pays −Err_β itself. Its size depends on the machine and on `beta`, so a learner
    needs it scaled or normalised.

    ## Episode end

    An episode ends when no frontier state is left. With `forgiving=False` a masked action ends it
    too, and earns less than any episode can.

    In the result, an arc that no trace takes leads back to its own state, and writes the commonest
    output of its input.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRQuotient-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["states"], info["is_success"])
    5 True

    ```
    """

    source: ListedMergings | EndlessMergings

    def __init__(
        self,
        size: int,
        task: problems.Task = "endless-unfolded",
        split: Split = "train",
        *,
        reward: str = "progress",
        progress_reward: float = 0.0,
        beta: float = DEFAULT_BETA,
        error_price: float = 2.0,
        max_error: float | Sequence[float] | None = None,
        hints: bool = True,
        folded: bool = True,
        order: str = "visits",
        max_kept: int | None = None,
        states: int | Sequence[int] = (4, 5, 6, 7),
        inputs: int | Sequence[int] = 2,
        outputs: int | Sequence[int] = 2,
        copies: int = 4,
        traces: int | Sequence[int] = 16,
        max_length: int = 8,
        noise: float | Sequence[float] = 0.0,
        machines: int = 120,
    ) -> None:
        require_positive("error_price", error_price)
        require_choice("order", order, ["visits", "breadth"])
        require_count("copies", copies, 1, 100)
        weights = reward_weights(reward, progress_reward)
        settings = Settings(float(error_price), order == "breadth", weights)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        draw = Generator(split, **drawn)
        name = task if isinstance(task, str) else None
        is_endless = name in problems.ENDLESS_TASKS
        if is_endless and max_error is not None:
            raise InputError("an endless task has no error budget; leave out max_error")
        if max_kept is None:
            max_kept = max(draw.states) + _SPARE_STATES if is_endless else _USUAL_ROOM
        require_count("max_kept", max_kept)

        source: ListedMergings | EndlessMergings
        if is_endless:
            source = EndlessMergings(size, split, draw, 0 if name == "endless-traces" else copies)
        else:
            listed, shape = problems.load(
                task, split, beta, max_error, machines=machines, copies=copies, **drawn
            )
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                shape = shape.covering(shape_of(draw, 0 if listed[0].is_sample else copies))
            source = ListedMergings(size, listed, shape, beta)

        view = FoldedView if folded else ClassesView
        parts: list[ObservationPart] = [view(source.shape, max_kept)]
        if hints:
            parts.append(MergeHints(max_kept))
        self.machines = new_machines(size, source.shape)
        status = Box(0, np.finfo(np.float32).max, (STATUS,), np.float32)
        super().__init__(size, source, boxes_of(parts, status=status), 1 + max_kept)
        self.problems = source.problems
        self.settings = settings
        self.episodes = records(Episode, size)
        self.kept = np.zeros((size, max_kept), np.int64)
        usual = np.zeros((size, source.shape.columns), np.int64)
        shown = self.observation["status"], self.mask, self.reward, self.done
        self.state = State(self.episodes, self.kept, usual, *shown)
        self._operands = source.pool, settings, self.machines, self.state
        self._bind(parts, moves.step, source.pool, settings)

        if isinstance(source, EndlessMergings) and name == "endless-traces":
            self._score_against(source, score_against_hidden, weights)
            self.reveals = AGAINST_THE_MACHINE if reward == "score" else None
        elif any(problem.held_out for problem in source.problems):
            self.reveals = "its reward is measured on held-out traces"
        if name in _IGNORED:
            self.ignored = ignoring(_IGNORED[name], task)
        elif folded:
            self.ignored = ignoring("machines noise", task)
        else:
            self.ignored = ignoring(f"machines states inputs outputs copies {_OF_TRACES}", task)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.episodes, *_METRICS, relative_err="error_ratio", err="cost")

    def begin(self, rows: Array, slots: Array) -> None:
        moves.start(*self._operands, rows, slots)

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        expert.choose_actions(*self._operands, self.source.true_states(), actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [*super().episode_arrays(), self.state.usual]

    def problem(self, row: int = 0) -> Merging:
        return self.source.problem(int(self.source.slots[row]))

    def classes(self, row: int = 0) -> list[list[Name]]:
        """The original states, grouped. Each group starts with the one that names it."""
        names = self.problem(row).table.states
        groups: dict[int, list[Name]] = defaultdict(list)
        for state, root in enumerate(self._roots(row).tolist()):
            groups[root].insert(0 if state == root else len(names), names[state])
        return list(groups.values())

    def machine(self, row: int = 0) -> Transducer:
        """The machine so far. A finished one fills a tree's gaps as the reward does."""
        table = self.problem(row).table
        classes = self._roots(row)
        roots = np.flatnonzero(classes == np.arange(len(classes)))
        arcs = self.machines.arcs[row, roots]
        targets = classes.take(arcs["target"], mode="clip")
        labels = arcs["label"]
        if self.done[row] and None not in table.columns:
            targets = np.where(labels == NONE, roots[:, None], targets)
            labels = np.where(labels == NONE, self.state.usual[row], labels)
        return table.machine(roots.tolist(), targets, labels)

    def describe(self, row: int, action: int) -> str:
        names = self.problem(row).table.states
        kept = self.state.kept[row]
        frontier = names[self.episodes[row].frontier]
        return (
            f"keep {frontier}"
            if action == KEEP
            else f"merge {frontier} into {names[kept[action - 1]]}"
        )

    def show(self, row: int) -> str:
        return viewer.show(self._title(row), self.machine(row), self._frontier(row))

    def draw(self, row: int) -> Array:
        return viewer.draw(self._title(row), self.machine(row), self._frontier(row))

    def _roots(self, row: int) -> Array:
        """The state that each original one is now part of."""
        roots: Array = self.machines.nodes["parent"][row, : self.episodes[row]["size"]]
        while not np.array_equal(roots[roots], roots):
            roots = roots[roots]
        return roots

    def _title(self, row: int) -> str:
        episode = self.episodes[row]
        return f"{episode.classes} of {episode['size']} states left, {episode.kept} kept"

    def _frontier(self, row: int) -> list[Name]:
        frontier = self.episodes[row].frontier
        return [] if frontier == NONE else [self.problem(row).table.states[frontier]]
