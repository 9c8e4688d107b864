"""Filling in a machine's edges, as an MDP around the compiled moves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.dynamics import ObservationPart, boxes_of, ignoring
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines import viewer as machine_viewer
from ggr_gym.envs.machines.base import MachineBuilding
from ggr_gym.envs.machines.folding import NONE
from ggr_gym.envs.machines.generator import shape_of
from ggr_gym.envs.machines.observation import FoldedView
from ggr_gym.envs.machines.reward import AGAINST_THE_MACHINE, reward_weights
from ggr_gym.envs.transducer_edges import expert, moves, problems, viewer
from ggr_gym.envs.transducer_edges.generator import EndlessSamples
from ggr_gym.envs.transducer_edges.observation import EdgeHints, SampleView
from ggr_gym.envs.transducer_edges.problems import ListedSamples, Sample
from ggr_gym.envs.transducer_edges.reward import score_against_hidden
from ggr_gym.envs.transducer_edges.state import STATUS, Episode, State
from ggr_gym.errors import InputError, require_amount
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.weighted import Weighted


class TransducerEdges(MachineBuilding):
    """An episode fills in the edges of a Mealy machine, to fit a sample of traces.

    A Mealy machine writes one token for each token that it reads, and a *trace* is one input with
    its output. The number of states is given. An edge is *open* until the agent decides it. At each
    step, the agent decides the open edge that most traces reach.

    ## Observation

    The agent sees the edges so far, and the traces that wait behind them. With `hints` it also sees
    how well those traces fit each possible target.

    ## Actions

    An action chooses the open edge's target and its output.

    ## Reward

    By default, only the last step earns a reward, which is the episode's score.

    With `reward="progress"`, each step pays for the errors that it makes certain, and an episode's
    rewards add up to −ρ, but no less than −4. The relative error ρ is the machine's error on the
    traces, divided by that of the best machine with one state. A wrong token at place t of a trace
    weighs exp(−β · t).

    `reward="err"` pays −Err_β itself. Random actions then earn about −80, so a learner needs it
    scaled or normalised, as PPO does with its advantages.

    ## Episode end

    An episode ends when the sample reaches no open edge. With `forgiving=False` a masked action
    ends it too, and earns −5. An arc that no trace takes stays in its state, and writes its input's
    commonest output.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRTransducerEdges-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["err"], info["score"])
    0.0 1.0

    ```
    """

    source: ListedSamples | EndlessSamples

    def __init__(
        self,
        size: int,
        task: problems.Task = "endless",
        split: Split = "train",
        *,
        reward: str = "score",
        progress_reward: float = 0.0,
        beta: float = 0.0,
        hints: bool = True,
        folded: bool = True,
        states: int | Sequence[int] = (3, 4, 5),
        inputs: int | Sequence[int] = 2,
        outputs: int | Sequence[int] = 2,
        traces: int | Sequence[int] = 40,
        max_length: int = 7,
        noise: float | Sequence[float] = 0.0,
        machines: int = 120,
    ) -> None:
        require_amount("beta", beta)
        self.weights = reward_weights(reward, progress_reward)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        draw = Generator(split, **drawn)
        room = max(draw.states)

        source: ListedSamples | EndlessSamples
        view: ObservationPart
        if task == "endless":
            if not folded:
                raise InputError("an endless task is shown folded; leave out folded=False")
            source = EndlessSamples(size, split, draw, beta)
            view = FoldedView(source.shape, room)
        else:
            listed, shape, _, lines = problems.load(task, split, beta, machines, **drawn)
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                shape = shape.covering(shape_of(draw, 0))
                view = FoldedView(shape, room)
            else:
                view = SampleView(lines, max(room, *shape[1:]))
            source = ListedSamples(size, listed, shape)

        self.shape = shape = source.shape
        parts: list[ObservationPart] = [view]
        if hints:
            parts.append(EdgeHints(room * shape.labels))
        boxes = boxes_of(
            parts,
            edges=Box(NONE, max(room, *shape[1:]), (room, 2 * shape.columns), np.int16),
            status=Box(0, np.finfo(np.float32).max, (STATUS,), np.float32),
        )
        super().__init__(size, source, boxes, room * shape.labels)
        self.samples = source.samples
        self.machines = folding.new_machines(size, shape)
        self.episodes = records(Episode, size)
        self.kept = np.zeros((size, room), np.int64)
        shown = self.observation["edges"], self.observation["status"], self.mask
        self.state = State(self.episodes, self.kept, *shown, self.reward, self.done)
        self._bind(parts, moves.step, source.tables, self.weights)

        if isinstance(source, EndlessSamples):
            self._score_against(source, score_against_hidden, self.weights)
            self.reveals = AGAINST_THE_MACHINE if reward == "score" else None
            self.ignored = ignoring("machines", task)
        elif task != "random":
            self.ignored = {} if folded else ignoring("inputs outputs", task)
            if isinstance(task, list | tuple) or not source.samples[0].source:
                self.ignored = {**self.ignored, **ignoring("machines", task)}

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.episodes, "is_success", "err", relative_err="error_ratio")

    def begin(self, rows: Array, slots: Array) -> None:
        moves.start(self.source.tables, self.source.sizes, self.machines, self.state, rows, slots)

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        expert.choose_actions(self.machines, self.state, self.source.true_states(), actions)
        return actions

    def open_edge(self, row: int = 0) -> tuple[int, int]:
        """The state and the column of the edge to decide."""
        return int(self.episodes[row].state), int(self.episodes[row].column)

    def machine(self, row: int = 0) -> Transducer:
        """The edges decided so far."""
        edges = self.observation["edges"][row].tolist()
        tree = self._sample(row).tree
        arcs = [
            _arc(tree, state, column, target, label)
            for state, each in enumerate(edges)
            for column, (target, label) in enumerate(zip(each[::2], each[1::2], strict=True))
            if target != NONE
        ]
        return Transducer(arcs, 0)

    def describe(self, row: int, action: int) -> str:
        arc = _arc(
            self._sample(row).tree, *self.open_edge(row), *divmod(int(action), self.shape.labels)
        )
        return f"write {arc.output[0]} and go to {arc.target}"

    def show(self, row: int) -> str:
        built = machine_viewer.show(self._title(row), self.machine(row), self._marked(row))
        return "\n".join([built, "some of the traces:", *viewer.lines(self._sample(row).traces)])

    def draw(self, row: int) -> Array:
        return viewer.draw(
            self._title(row), self.machine(row), self._marked(row), self._sample(row).traces
        )

    def _sample(self, row: int) -> Sample:
        return self.source.sample(int(self.source.slots[row]))

    def _title(self, row: int) -> str:
        episode = self.episodes[row]
        token = self._sample(row).tree.columns[episode.column]
        task = "" if self.done[row] else f"; what does state {episode.state} do on {token}?"
        problem = f"problem {episode.problem}, " if self.samples else ""
        return f"{problem}{episode.states} states, error {episode.charged:.3f}{task}"

    def _marked(self, row: int) -> list[int]:
        return [] if self.done[row] else [self.open_edge(row)[0]]


def _arc(tree: Weighted, state: int, column: int, target: int, label: int) -> Arc:
    seen = tree.labels[column]
    output = seen[label] if label < len(seen) else None
    return Arc(state, tree.columns[column], output or (f"unseen{label}",), target)
