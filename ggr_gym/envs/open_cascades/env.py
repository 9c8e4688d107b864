"""Building a cascade of replacements, as an MDP around the compiled moves."""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core import drawing
from ggr_gym.envs.core.drawing import Cell
from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.core.threads import Threaded
from ggr_gym.envs.open_cascades import moves
from ggr_gym.envs.open_cascades.expert import action_toward, as_letters
from ggr_gym.envs.open_cascades.generator import LONGEST, RandomCascades, new_problems
from ggr_gym.envs.open_cascades.problems import OwnCascades, Problem
from ggr_gym.envs.open_cascades.state import (
    END,
    HINTS,
    LEFT,
    OFFERED,
    RULES,
    SIDE,
    STATUS,
    USED,
    Episode,
    Scratch,
    State,
    new_scratch,
)
from ggr_gym.errors import InputError, require_choice
from ggr_gym.tasks.task import SPLITS, Split

_LARGEST = np.iinfo(np.int16).max
_DRAWN_LINES = 18


class OpenCascades(Threaded):
    """An episode builds an ordered list of replacements that turns inputs into outputs.

    Such a list is a *cascade*, and the sound changes of a language work in this way. A rule
    replaces 1 to 3 letters by 0 to 3, everywhere in a word, as `str.replace` does. The order
    matters: half of the hidden rules apply at places that earlier ones have created or destroyed.
    Every hidden rule is needed, and the agent may use no more rules than that.

    ## Observation

    The agent sees the pairs, what each word has become so far, and some proposed rules, with what
    each would do to the words.

    ## Actions

    An action adds one of the proposed rules, or spells a rule letter by letter.

    ## Reward

    A rule earns more the nearer it brings the words to their outputs. The reward is the fall in
    their total edit distance, as a share of that distance at the start.

    ## Episode end

    An episode ends when every pair fits, or no rule is left.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRCascade-Open-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["is_success"], info["held_out_accuracy"])
    True 1.0

    ```
    """

    source: RandomCascades | OwnCascades

    def __init__(
        self,
        size: int,
        task: str | Sequence[Problem] = "endless",
        split: Split = "train",
        pairs: int = 12,
        rules: Size = RULES,
        letters: int = 14,
        width: int = 16,
        hints: bool = True,
    ) -> None:
        require_choice("split", split, SPLITS)
        source: RandomCascades | OwnCascades
        if isinstance(task, list | tuple) and task:
            source = OwnCascades(size, task, new_problems(len(task), pairs, rules, letters, width))
        elif task == "endless":
            source = RandomCascades(size, split, new_problems(size, pairs, rules, letters, width))
        else:
            raise InputError(f"task is 'endless' or a list of problems, not {task!r}")
        actions = OFFERED + 1 + letters
        most_rules = source.problems.sizes[1]

        def of_letters(*shape: int) -> Box:
            return Box(0, letters, shape, np.int16)

        boxes = {
            "inputs": of_letters(pairs, width),
            "outputs": of_letters(pairs, width),
            "words": of_letters(pairs, width),
            "rules": of_letters(most_rules, 2 * LONGEST),
            "proposals": of_letters(OFFERED, 2 * LONGEST),
            "status": Box(0, _LARGEST, (STATUS,), np.int16),
        }
        if hints:
            boxes["hints"] = Box(-_LARGEST, _LARGEST, (actions, HINTS), np.int16)
        super().__init__(size, source, boxes, actions)
        shown = self.observation
        self.state = State(
            records(Episode, size),
            np.zeros((size, most_rules, 2), np.int64),
            np.zeros((size, actions), np.int64),
            shown["words"],
            shown["rules"],
            shown["proposals"],
            shown.get("hints", np.zeros((size, actions, HINTS), np.int16)),
            shown["status"],
            self.mask,
            self.reward,
            self.done,
        )
        self._kernel = moves.step
        self._shared = source.problems, source.slots, self.state

    @property
    def metrics(self) -> dict[str, Array]:
        if isinstance(self.source, OwnCascades):
            return self._metrics_in(self.state.episodes, "is_success")
        return self._metrics_in(self.state.episodes, "is_success", held_out_accuracy="accuracy")

    def new_scratch(self) -> Scratch:
        return new_scratch(*self.state.words.shape)

    def start_some(self, scratch: Scratch, rows: Array, slots: Array) -> None:
        generated = self.source.problems
        self.observation["inputs"][rows] = generated.inputs[slots]
        self.observation["outputs"][rows] = generated.outputs[slots]
        moves.start(generated, self.state, scratch, rows, slots)

    def outcomes(self, rows: Array) -> Array:
        return np.asarray(self.state.outcomes[rows])

    def expert_actions(self) -> Array:
        if isinstance(self.source, OwnCascades):
            raise InputError("your own cascades have no expert; use the agent search")
        actions = np.full(self.size, END + 1)
        state = self.state
        for row in np.flatnonzero(~self.done):
            used, side = state.status[row, [USED, SIDE]]
            rule = as_letters(*self.source.problems.rules[self.source.slots[row], used])
            draft = state.rules[row, used]
            actions[row] = action_toward(rule, draft, side, state.proposals[row])
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.state.episodes, self.state.grams, self.state.outcomes]

    def hidden_rules(self, row: int = 0) -> list[tuple[str, str]]:
        """The cascade that made the outputs."""
        generated, slot = self.source.problems, self.source.slots[row]
        rules = generated.rules[slot, : generated.counts[slot]]
        return [self._sides(as_letters(*rule)) for rule in rules]

    def pairs(self, row: int = 0) -> list[tuple[str, str]]:
        inputs, outputs = (self.observation[key][row] for key in ("inputs", "outputs"))
        return list(zip(map(self._spelled, inputs), map(self._spelled, outputs), strict=True))

    def describe(self, row: int, action: int) -> str:
        if action < OFFERED:
            return f"replace {self._written(self.state.proposals[row, action])}"
        return (
            "end this side" if action == END else f"spell {self.source.alphabet[action - END - 1]}"
        )

    def show(self, row: int) -> str:
        lines = (
            f"{text} is now {word}" + ("" if word == wanted else f", and should be {wanted}")
            for text, word, wanted in self._progress(row)
        )
        return "\n".join([self._title(row), *self._rules(row), *lines])

    def draw(self, row: int) -> Array:
        axes = drawing.new_axes()
        drawing.write(axes, self._title(row))
        tops = 0.88 - drawing.LINE_HEIGHT * np.arange(_DRAWN_LINES)
        for top, rule in zip(tops, self._rules(row), strict=False):
            drawing.add_cells(axes, 0.02, top, [Cell(rule, drawing.PLAIN)])
        for top, (text, word, wanted) in zip(tops, self._progress(row), strict=False):
            fill = drawing.RIGHT if word == wanted else drawing.WRONG
            for left, cell in (0.25, Cell(text)), (0.45, Cell(word, fill)), (0.7, Cell(wanted)):
                drawing.add_cells(axes, left, top, [cell])
        return drawing.pixels(axes)

    def _title(self, row: int) -> str:
        return (
            f"{self.state.status[row, LEFT]} rules left; each input, as it now is, and its target"
        )

    def _rules(self, row: int) -> list[str]:
        return [self._written(rule) for rule in self.state.rules[row] if rule.any()]

    def _progress(self, row: int) -> list[tuple[str, ...]]:
        columns = (
            map(self._spelled, self.observation[k][row]) for k in ("inputs", "words", "outputs")
        )
        return list(zip(*columns, strict=True))

    def _spelled(self, letters: Array) -> str:
        return "".join(self.source.alphabet[letter - 1] for letter in letters if letter)

    def _sides(self, rule: Array) -> tuple[str, str]:
        return self._spelled(rule[:LONGEST]), self._spelled(rule[LONGEST:])

    def _written(self, rule: Array) -> str:
        source, target = self._sides(rule)
        return f"{source} → {target or '∅'}"
