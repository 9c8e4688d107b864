"""An entry's code in a child process, which sees observations and masks and nothing else.

It never learns the draw or a problem's number, and its snapshots are only tickets. That keeps an
agent from the expert at test time. It does not contain hostile code, which has the user's rights.
"""

import multiprocessing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from ggr_agents.acting.agent import Agent
from ggr_agents.acting.planning import Position, Simulator
from ggr_agents.benchmark.contestants import train_agent
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.planning import BatchSimulator
from ggr_agents.processes import interrupts_ignored
from ggr_agents.records.config import Device
from ggr_agents.usage import Usage
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation, ObservationBatch
from ggr_gym.errors import GGRError, InputError, require_choice

_TRAITS = "remembers", "plans", "plans_batches", "settings"
_OF_BATCHES = "start", "observe", "outcomes", "copy_rows", "step"
_RETURNED, _FAILED = "returned", "failed"


@contextmanager
def isolated(
    agent: str, make_env: MakeEnv, seed: int, device: Device, settings: Mapping[str, Any]
) -> Iterator[Agent]:
    """As `train_agent`. The child ends with the block."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_serve, args=(theirs, agent, make_env, seed, device, settings))
    with interrupts_ignored():
        child.start()
    theirs.close()
    try:
        yield _Remote(ours)
    finally:
        ours.close()
        child.kill()
        child.join()


class _Remote(Agent):
    def __init__(self, connection: Connection) -> None:
        super().__init__(self._act, self._explore)
        self._connection = connection
        self._simulator: Any
        self._positions: list[Position] = []
        traits = self._answer()
        vars(self).update({name: traits[name] for name in _TRAITS})

    def start_episode(self, attempt: int) -> None:
        self._ask("start_episode", attempt)

    def end_episode(self, reward: float) -> None:
        self._ask("end_episode", reward)

    def plan(self, simulator: Simulator) -> Sequence[int] | None:
        self._simulator = simulator
        self._positions = []
        plan: Sequence[int] | None = self._ask("plan", _standing(simulator))
        return plan

    def plan_batch(self, simulator: BatchSimulator) -> Sequence[Sequence[int] | None]:
        self._simulator = simulator
        return list(self._ask("plan_batch", _standing(simulator)))

    def usage(self) -> Usage:
        used: Usage = self._ask("usage")
        return used

    def _act(self, observation: ObservationBatch, mask: Array) -> Array:
        return np.asarray(self._ask("act", dict(observation), mask))

    def _explore(self, observation: ObservationBatch, mask: Array) -> Array:
        return np.asarray(self._ask("explore", dict(observation), mask))

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._connection.send((method, arguments))
        return self._answer()

    def _answer(self) -> Any:
        """Until it comes, the child may use the simulator."""
        while True:
            try:
                kind, value = self._connection.recv()
            except (EOFError, OSError):
                raise GGRError("the entry's process has died") from None
            if kind == _RETURNED:
                return value
            if kind == _FAILED:
                raise GGRError(f"the entry failed: {value}")
            self._connection.send((self._simulate(kind, value), _standing(self._simulator)))

    def _simulate(self, method: str, value: Any) -> Any:
        if isinstance(self._simulator, BatchSimulator):
            require_choice("method of the simulator", method, _OF_BATCHES)
            return getattr(self._simulator, method)(*value[0], **value[1])
        if method == "step":
            return self._simulator.step(value)
        if method == "get_state":
            self._positions.append(self._simulator.get_state())
            return len(self._positions) - 1
        if method == "set_state":
            if value not in range(len(self._positions)):
                raise InputError("that is no snapshot of this simulator; take one with get_state")
            return self._simulator.set_state(self._positions[value])
        return self._simulator.observe()


def _standing(simulator: Simulator | BatchSimulator) -> dict[str, Any]:
    names = "steps_left", "width", "actions", "total", "done"
    return {name: getattr(simulator, name) for name in names if hasattr(simulator, name)}


class _Messenger:
    """It has the attributes of the parent's simulator, as they stood after the last message."""

    def __init__(self, connection: Connection, standing: dict[str, Any]) -> None:
        self._connection = connection
        vars(self).update(standing)

    def _ask(self, method: str, value: Any = None) -> Any:
        self._connection.send((method, value))
        answer, standing = self._connection.recv()
        vars(self).update(standing)
        return answer


class _RemoteBatchSimulator(_Messenger):
    def __getattr__(self, method: str) -> Any:
        if method not in _OF_BATCHES:
            raise AttributeError(f"the simulator has no attribute {method!r}")
        return lambda *arguments, **named: self._ask(method, (arguments, named))


class _RemoteSimulator(_Messenger):
    actions: tuple[int, ...]
    total: float

    def observe(self) -> tuple[Observation, Array]:
        return self._ask("observe")  # type: ignore[no-any-return]

    def step(self, action: int) -> float:
        return float(self._ask("step", int(action)))

    def get_state(self) -> Position:
        return Position(self.actions, self.total, (self._ask("get_state"),))

    def set_state(self, state: Position) -> None:
        self._ask("set_state", state.saved[0])


def _serve(connection: Connection, *entry: Any) -> None:
    try:
        agent = train_agent(*entry)
        traits = {name: getattr(agent, name) for name in _TRAITS}
        connection.send((_RETURNED, traits | {"settings": dict(agent.settings)}))
        while True:
            method, arguments = connection.recv()
            if method == "plan":
                arguments = (_RemoteSimulator(connection, *arguments),)
            elif method == "plan_batch":
                arguments = (_RemoteBatchSimulator(connection, *arguments),)
            connection.send((_RETURNED, getattr(agent, method)(*arguments)))
    except EOFError:
        return
    except Exception as error:  # the user's code can raise anything
        connection.send((_FAILED, f"{type(error).__name__}: {error}"))
