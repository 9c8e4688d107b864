"""Merging the tree of sparse labelled strings into a DFA, as an MDP around the compiled moves."""

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.drawing import Arrow, draw_graph
from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.core.threads import Threaded
from ggr_gym.envs.open_dfas import moves
from ggr_gym.envs.open_dfas.expert import choose_actions
from ggr_gym.envs.open_dfas.generator import LETTERS, RandomAcceptors
from ggr_gym.envs.open_dfas.state import HINTS, OFFERED, OPEN, STATUS, Episode, Scratch, State
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import ACCEPTED, KEEP, NONE, REJECTED

_LETTERS = "ab"
_LABELS = {ACCEPTED: "+", REJECTED: "−", NONE: ""}
_SHOWN_STRINGS = 6
_LARGEST = np.iinfo(np.int16).max


class OpenDFAs(Threaded):
    """An episode merges the tree of some labelled strings into a DFA.

    A DFA, or deterministic finite automaton, accepts some strings and rejects the others. The agent
    sees a few hundred of each kind, and looks for the small DFA that labelled them. The states that
    will stay in the result are *kept*, and a *frontier* state is a successor of a kept one. A merge
    also merges successors.

    The problems are those of the Abbadingo One competition (Lang, Pearlmutter and Price 1998). For
    a size n, the generator draws 5n/4 states with random arcs and labels. The hidden DFA is the
    part that the start reaches, and has a depth of 2 log₂ n − 2. The strings have up to
    2 log₂ n + 3 letters, and are all equally likely.

    ## Observation

    The agent sees the strings and their labels, the DFA so far, the heaviest frontier states, and
    the evidence for each merge.

    ## Actions

    An action keeps one of the heaviest frontier states, or merges it into a kept state.

    ## Reward

    A merge is well supported if it makes many strings with the same label end in one state. It
    earns the share of the strings that it joins with another in this way.

    ## Episode end

    An episode ends when no frontier state is left, or when 5n/4 states are kept and no merge on
    offer is legal. A new string that ends in no labelled state gets the label that is commoner in
    training.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRQuotient-Open-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["states"], info["is_success"])
    33 True

    ```
    """

    source: RandomAcceptors

    def __init__(
        self,
        size: int,
        split: Split = "train",
        states: Size = 32,
        strings: int | None = None,
        hints: bool = True,
        early_stop: bool = False,
    ) -> None:
        source = RandomAcceptors(size, split, states, strings)
        strings = source.problems.labels.shape[1]
        most = source.most_states
        actions = OFFERED * (most + 1)
        boxes: dict[str, Box] = {
            "strings": Box(0, LETTERS, (strings, source.longest), np.int8),
            "labels": Box(0, 1, (strings,), np.int8),
            "arcs": Box(OPEN, most, (most, LETTERS + 1), np.int16),
            "frontier": Box(NONE, most, (OFFERED, 2), np.int16),
            "status": Box(0, _LARGEST, (STATUS,), np.int16),
        }
        if hints:
            boxes["hints"] = Box(-_LARGEST, _LARGEST, (actions, HINTS), np.int16)
        super().__init__(size, source, boxes, actions)
        nodes = sum(min(LETTERS**depth, strings) for depth in range(source.longest + 1))
        shown = self.observation
        self.state = State(
            records(Episode, size),
            hypotheses.new_tables(size, nodes, LETTERS),
            np.zeros((size, most), np.int64),
            np.zeros((size, most, LETTERS, most), np.bool_),
            shown["arcs"],
            shown["frontier"],
            shown.get("hints", np.zeros((size, actions, HINTS), np.int16)),
            shown["status"],
            self.mask,
            self.reward,
            self.done,
        )
        self._kernel = moves.step
        self._shared = source.problems, source.slots, self.state, bool(early_stop)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.state.episodes, "is_success", "accuracy", "states")

    def new_scratch(self) -> Scratch:
        trial = hypotheses.new_trial(self.state.tables.shape[1])
        return Scratch(trial, np.zeros(self.source.longest, np.int8), np.zeros(1, np.uint64))

    def start_some(self, scratch: Scratch, rows: Array, slots: Array) -> None:
        generated = self.source.problems
        self.observation["strings"][rows] = generated.strings[slots]
        self.observation["labels"][rows] = generated.labels[slots]
        moves.start(generated, self.state, scratch.trial, rows, slots)

    def outcomes(self, rows: Array) -> Array:
        outcomes = np.zeros((len(rows), self.mask.shape[1]), np.int64)
        moves.hash_outcomes(self.state, rows, outcomes)
        return outcomes

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, np.int64)
        truth = np.zeros(self.source.most_states, np.int64)
        choose_actions(self.source.problems, self.source.slots, self.state, truth, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.state.episodes, self.state.tables, self.state.kept, self.state.refuted]

    def describe(self, row: int, action: int) -> str:
        offer, choice = divmod(int(action), self.source.most_states + 1)
        source, letter = self.state.frontier[row, offer]
        end = "a new state" if choice == KEEP else f"state {choice - 1}"
        return f"from state {source}, {_LETTERS[letter]} leads to {end}"

    def show(self, row: int) -> str:
        arcs = (f"{each.source} {each.label} {each.target}" for each in self._arrows(row))
        shown = zip(self.observation["strings"][row], self.observation["labels"][row], strict=True)
        strings = [f"{_spelled(string)} {_LABELS[label]}" for string, label in shown]
        some = f"some of the strings: {', '.join(strings[:_SHOWN_STRINGS])}"
        return "\n".join([self._title(row), *arcs, some])

    def draw(self, row: int) -> Array:
        return draw_graph(self._title(row), self._arrows(row), [self._name(row, 0)])

    def _title(self, row: int) -> str:
        _, kept, merged, accepted = self.state.status[row]
        strings = self.observation["labels"].shape[1]
        states = "1 state" if kept == 1 else f"{kept} states"
        return f"{states}; of {strings} strings, {accepted} are accepted and {merged} merged"

    def _name(self, row: int, state: int) -> str:
        return f"{state}{_LABELS[self.state.arcs[row, state, LETTERS]]}"

    def _arrows(self, row: int) -> list[Arrow]:
        arrows = []
        for (state, letter), target in np.ndenumerate(self.state.arcs[row, :, :LETTERS]):
            if target != NONE:
                end = f"{state}{_LETTERS[letter]}?" if target == OPEN else self._name(row, target)
                arrows.append(Arrow(self._name(row, state), end, _LETTERS[letter], target == OPEN))
        return arrows


def _spelled(string: Array) -> str:
    return "".join(_LETTERS[letter - 1] for letter in string if letter)
