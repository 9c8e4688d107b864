"""Revising a grammar table, as an MDP around the compiled moves."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.rng import Size, size_range
from ggr_gym.envs.core.threads import Threaded
from ggr_gym.envs.open_grammars import expert, moves
from ggr_gym.envs.open_grammars.generator import (
    FEWEST_WORDS,
    LONGEST_HELD_OUT,
    LONGEST_OUTPUT,
    MOST_WORDS,
    PAIRS_PER_WORD,
    RandomGrammars,
)
from ggr_gym.envs.open_grammars.state import (
    ACCEPT,
    EMPTY,
    HINTS,
    LEFT,
    OFFERED,
    PROMOTE,
    RESHAPE,
    SELECT,
    SELECTED,
    STATUS,
    STOP,
    TOGGLE,
    WAIT,
    Episode,
    State,
    Work,
    item_of,
)
from ggr_gym.errors import require_count
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.grammar_tables import fit, table
from ggr_gym.rules.grammar_tables.fit import PADDING
from ggr_gym.rules.grammar_tables.table import (
    COLUMNS,
    PATTERNS,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
)
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens

_LARGEST = np.iinfo(np.int16).max
_STAGE = 8  # steps
_SHOWN_PAIRS = 6
_SYMBOL_NAMES = [*ascii_uppercase, *(2 * letter for letter in ascii_uppercase)]
_VARIABLE_ITEMS = "T($x)", "T($y)", "$x", "$y"
_PLAIN_ACTIONS = {
    WAIT: "wait",
    STOP: "stop",
    EMPTY: "empty the right side",
    PROMOTE: "try this rule first",
    TOGGLE: "move the word into the class, or out of it",
}


class OpenGrammars(Threaded):
    """An episode revises a whole grammar until it fits a few long pairs.

    Some words have an output of their own. The others are *operators*, which change or combine
    phrases, as `twice` and `and` do. Every input has at least two operators.

    The problem is hard because no word's meaning is given, and no phrase is shown alone. A rule's
    right side has up to 7 items, and may repeat, drop or copy a variable. Its pattern may have
    adjacent variables or a class of words, and one word may have two uses.

    The splits differ in the shapes of their rules, so no renaming turns a test grammar into one of
    training. In the further split `novel`, each grammar has a pattern that no other split shows.

    ## Observation

    The agent sees the pairs, the grammar as a table, and a dozen random revisions of it, with what
    each would change.

    ## Actions

    An action accepts one of the revisions on offer, waits for others, or edits the grammar by hand.

    ## Reward

    A step earns more the more it shortens the *description length*, which is the size of the
    grammar plus a cost for its mistakes. The reward is that fall, as a share of the length at the
    start. Each symbol of the grammar costs 6. A wrong pair costs 10 · (1 + e)^0.6, rounded, where e
    is the number of insertions and deletions that would put it right.

    ## Episode end

    An episode ends with `stop`, or after `steps` steps.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRGrammarInduction-Open-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["is_success"], info["score"])
    True 1.0

    ```
    """

    source: RandomGrammars

    def __init__(
        self,
        size: int,
        split: str = "train",
        words: Size = 6,
        pairs: int = 32,
        depth: int = 2,
        steps: int = 512,
        hints: bool = True,
    ) -> None:
        source = RandomGrammars(size, split, words, pairs, depth)
        require_count("steps", steps, 1, _LARGEST)
        rows = source.problems.grammar_tables.shape[1]
        items = SYMBOLS + source.symbols
        actions = SELECT + rows + items
        boxes: dict[str, Box] = {
            "inputs": Box(PADDING, source.words, (pairs, source.longest), np.int16),
            "outputs": Box(PADDING, source.symbols, (pairs, LONGEST_OUTPUT), np.int16),
            "grammar": Box(0, max(items, rows), (rows, COLUMNS), np.int16),
            "proposals": Box(0, max(items, rows), (OFFERED * rows, COLUMNS), np.int16),
            "status": Box(0, 2**31 - 1, (STATUS,), np.int32),
        }
        if hints:
            boxes["hints"] = Box(-_LARGEST, _LARGEST, (actions, HINTS), np.int16)
        super().__init__(size, source, boxes, actions)
        shown = self.observation
        self.state = State(
            records(Episode, size),
            np.zeros((size, 1), np.uint64),
            np.zeros((size, pairs), np.int64),
            np.zeros((size, OFFERED), np.int64),
            shown["grammar"],
            shown["proposals"],
            shown.get("hints", np.zeros((size, actions, HINTS), np.int16)),
            shown["status"],
            self.mask,
            self.reward,
            self.done,
        )
        self.symbols = [f"w{word}" for word in range(source.words)]
        self.symbols += _SYMBOL_NAMES[: source.symbols - source.words]
        self._pairs = fit.new_pairs(size, pairs, source.longest, source.words, source.symbols)
        self._longest_episode = int(steps)
        self._kernel = moves.step
        self._shared = source.problems, self._pairs, source.slots, self.state

    @staticmethod
    def implied_sizes(arguments: Mapping[str, Any]) -> dict[str, Any]:
        _, words = size_range("words", arguments["words"], FEWEST_WORDS, MOST_WORDS)
        pairs = arguments["pairs"]
        require_count("pairs", pairs, FEWEST_WORDS * PAIRS_PER_WORD)
        return {
            "pairs": max(pairs, PAIRS_PER_WORD * words),
            "words": min(words, pairs // PAIRS_PER_WORD),
        }

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.state.episodes, "is_success")

    def new_scratch(self) -> Work:
        return Work(
            fit.new_deriver(self.source.longest),
            np.zeros(self.state.errors.shape[1], np.int64),
            self.source.new_scratch(),
            np.zeros(LONGEST_HELD_OUT + 1, np.int16),
            np.zeros(1, np.uint64),
            self.source.sizes.depth,
            self._longest_episode,
        )

    def start_some(self, scratch: Work, rows: Array, slots: Array) -> None:
        generated = self.source.problems
        self.observation["inputs"][rows] = generated.inputs[slots]
        self.observation["outputs"][rows] = generated.outputs[slots]
        moves.start(generated, self._pairs, self.state, scratch, rows, slots)

    def outcomes(self, rows: Array) -> Array:
        outcomes = np.zeros((len(rows), self.mask.shape[1]), np.int64)
        moves.hash_outcomes(self.state, rows, outcomes)
        return outcomes

    def stages(self) -> Array:
        return np.asarray((self._longest_episode - self.state.status[:, LEFT]) // _STAGE)

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, np.int64)
        for row in np.flatnonzero(~self.done):
            truth = self.source.problems.grammar_tables[self.source.slots[row]]
            selected, may_stop = self.state.status[row, SELECTED], self.mask[row, STOP]
            actions[row] = expert.action_toward(truth, self.state.grammars[row], selected, may_stop)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.state.episodes, self.state.streams, self.state.errors, self.state.revised]

    def grammar(self, row: int = 0) -> Grammar:
        """The grammar as it stands."""
        grammar_table = self.state.grammars[row]
        return Grammar(
            table.rules_of(grammar_table, self.symbols, np.flatnonzero(grammar_table[:, SHAPE]))
        )

    def hidden_grammar(self, row: int = 0) -> Grammar:
        """The one that made the outputs."""
        return Grammar(self._written(self.source.problems.grammar_tables[self.source.slots[row]]))

    def data(self, row: int = 0) -> dict[Tokens, Tokens]:
        """The pairs in view."""
        sides = (map(self._spelled, self.observation[key][row]) for key in ("inputs", "outputs"))
        return dict(zip(*sides, strict=True))

    def held_out(self, row: int = 0) -> dict[Tokens, Tokens]:
        """The longer pairs that the score is measured on."""
        drawn = self.source.held_out(self.source.slots[row])
        return {self._spelled(text): self._spelled(output) for text, output in drawn}

    def describe(self, row: int, action: int) -> str:
        rows = self.state.grammars.shape[1]
        if action >= SELECT + rows:
            return f"append {[*_VARIABLE_ITEMS, *self.symbols][item_of(action, rows)]}"
        if action >= SELECT:
            word, use = divmod(action - SELECT, ROWS_OF_A_WORD)
            return (
                f"select row {use} of {self.symbols[word]}"
                if action < SELECT + rows - 1
                else "select T($x $y)"
            )
        if action >= RESHAPE:
            return f"use the pattern {PATTERNS[action - RESHAPE] or 'none'}"
        if ACCEPT <= action < EMPTY:
            proposed = self._written(np.split(self.state.proposals[row], OFFERED)[action - ACCEPT])
            standing = self._written(self.state.grammars[row])
            changes = [f"add {rule}" for rule in proposed if rule not in standing]
            changes += [f"drop {rule}" for rule in standing if rule not in proposed]
            return f"proposal {action - ACCEPT}: {', '.join(changes) or 'reorder or reclassify'}"
        return _PLAIN_ACTIONS[action]

    def show(self, row: int) -> str:
        left, _, wrong, *_ = self.state.status[row]
        title = f"{wrong} of {self.state.errors.shape[1]} pairs are wrong, and {left} steps left"
        rules = map(str, self._written(self.state.grammars[row]))
        pairs = [
            f"{' '.join(text)} ↦ {' '.join(output)}" for text, output in self.data(row).items()
        ]
        return "\n".join([title, *rules, "some of the pairs:", *pairs[:_SHOWN_PAIRS]])

    def _written(self, grammar_table: Array) -> list[Rule]:
        return table.rules_of(grammar_table, self.symbols, np.flatnonzero(grammar_table[:, SIZE]))

    def _spelled(self, string: Array) -> Tokens:
        return tuple(self.symbols[symbol] for symbol in string if symbol != PADDING)
