"""The arguments of the two machine families, translated into an MDP's source and parts."""

from collections.abc import Sequence
from typing import Any

from ggr_gym.envs.classic.effects import ignoring
from ggr_gym.envs.classic.machine_views import ClassesView, SampleView
from ggr_gym.envs.dynamics import Part
from ggr_gym.envs.machines.edges import problems as samples
from ggr_gym.envs.machines.edges.dynamics import EdgeFilling
from ggr_gym.envs.machines.edges.moves import EdgeHints
from ggr_gym.envs.machines.edges.sources import EndlessSamples, ListedSamples, SampleSource
from ggr_gym.envs.machines.endless import shape_of
from ggr_gym.envs.machines.folded_view import FoldedView
from ggr_gym.envs.machines.merging import problems as mergings
from ggr_gym.envs.machines.merging.dynamics import StateMerging
from ggr_gym.envs.machines.merging.observing import MergeHints
from ggr_gym.envs.machines.merging.sources import (
    EndlessTraces,
    EndlessUnfoldings,
    ListedMergings,
    MergingSource,
)
from ggr_gym.envs.machines.merging.state import Settings
from ggr_gym.errors import InputError, require_choice, require_count, require_positive
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA

_OF_TRACES = "traces max_length noise"
_IGNORED_IN_MERGING = {
    "endless-unfolded": f"machines beta {_OF_TRACES}",
    "endless-traces": "machines beta copies",
    "unfolded": f"max_error {_OF_TRACES}",
    "lossy": _OF_TRACES,
    "traces": "copies max_error",
    "mixed": "",
}
_AGAINST_THE_MACHINE = "its reward compares the machine with a hidden one"


class Quotient(StateMerging):
    """State merging, from the arguments that its page lists."""

    def __init__(
        self,
        size: int,
        task: mergings.Task = "mixed",
        split: Split = "train",
        *,
        hints: bool = True,
        folded: bool = False,
        reward: str = "progress",
        beta: float = DEFAULT_BETA,
        error_price: float = 2.0,
        max_error: float | Sequence[float] | None = None,
        order: str = "visits",
        max_kept: int = 32,
        machines: int = 120,
        states: int | Sequence[int] = (3, 4, 5, 6),
        inputs: int | Sequence[int] = (2, 3),
        outputs: int | Sequence[int] = (2, 3, 4),
        copies: int = 4,
        traces: int | Sequence[int] = 16,
        max_length: int = 8,
        noise: float | Sequence[float] = 0.0,
    ) -> None:
        require_positive("error_price", error_price)
        require_choice("order", order, ["visits", "breadth"])
        require_count("max_kept", max_kept)
        require_choice("reward", reward, ["progress", "score"])
        require_count("copies", copies, 1, 100)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        name = task if isinstance(task, str) else None
        if name in mergings.ENDLESS_TASKS and max_error is not None:
            raise InputError("an endless task has no error budget; leave out max_error")

        source: MergingSource
        if name == "endless-traces":
            source = EndlessTraces(size, split, Generator(split, **drawn))
        elif name == "endless-unfolded":
            source = EndlessUnfoldings(size, split, Generator(split, **drawn), copies)
        else:
            listed, shape = mergings.load(
                task, split, beta, max_error, machines=machines, copies=copies, **drawn
            )
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                unfolded_into = 0 if listed[0].is_sample else copies
                shape = shape.covering(shape_of(Generator(split, **drawn), unfolded_into))
            source = ListedMergings(size, listed, shape, beta)

        view = FoldedView if folded else ClassesView
        parts: list[Part] = [view(source.shape, max_kept)]
        if hints:
            parts.append(MergeHints(max_kept))
        settings = Settings(float(error_price), order == "breadth", reward == "score")
        super().__init__(size, source, parts, settings, max_kept)

        if name == "endless-traces" and reward == "score":
            self.reveals = _AGAINST_THE_MACHINE
        elif any(problem.held_out for problem in source.problems):
            self.reveals = "its reward is measured on held-out traces"
        if name in _IGNORED_IN_MERGING:
            self.ignored = ignoring(_IGNORED_IN_MERGING[name], task)
        elif folded:
            self.ignored = ignoring("machines noise", task)
        else:
            self.ignored = ignoring(f"machines states inputs outputs copies {_OF_TRACES}", task)


class TransducerEdges(EdgeFilling):
    """Filling in edges, from the arguments that its page lists."""

    def __init__(
        self,
        size: int,
        task: samples.Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        folded: bool = False,
        reward: str = "progress",
        beta: float = DEFAULT_BETA,
        machines: int = 120,
        states: int | Sequence[int] = (2, 3, 4, 5),
        inputs: int | Sequence[int] = (2, 3),
        outputs: int | Sequence[int] = (2, 3),
        traces: int | Sequence[int] = 30,
        max_length: int = 10,
        noise: float | Sequence[float] = 0.0,
    ) -> None:
        require_choice("reward", reward, ["progress", "score"])
        if beta != 0:
            require_positive("beta", beta)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        draw = Generator(split, **drawn)
        most_states = max(draw.states)

        source: SampleSource
        view: Part
        if task == "endless":
            if not folded:
                raise InputError(
                    "an endless task is shown only as a folded machine; add folded=True"
                )
            source = EndlessSamples(size, split, draw, beta)
            view = FoldedView(source.shape, most_states)
        else:
            listed, shape, _, lines = samples.load(task, split, beta, machines, **drawn)
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                shape = shape.covering(shape_of(draw, 0))
                view = FoldedView(shape, most_states)
            else:
                view = SampleView(lines, max(most_states, *shape[1:]))
            source = ListedSamples(size, listed, shape)

        parts: list[Part] = [view]
        if hints:
            parts.append(EdgeHints(most_states * source.shape.labels))
        super().__init__(size, source, parts, most_states, pays_score=reward == "score")

        if task == "endless":
            self.reveals = _AGAINST_THE_MACHINE if reward == "score" else None
            self.ignored = ignoring("machines", task)
        elif task != "random":
            self.ignored = {} if folded else ignoring("inputs outputs", task)
            if isinstance(task, list | tuple) or not source.samples[0].source:
                self.ignored = {**self.ignored, **ignoring("machines", task)}
