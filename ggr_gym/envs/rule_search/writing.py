"""Writing one rule about a focus: the spaces and moves that grammar induction shares."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Record
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.rule_search import cursor, expert, moves, picture, viewer
from ggr_gym.envs.rule_search.actions import Sizes, action_table
from ggr_gym.envs.rule_search.endless import EndlessTable
from ggr_gym.envs.rule_search.evidence import study
from ggr_gym.envs.rule_search.hints import HINTS, show_hints
from ggr_gym.envs.rule_search.observing import STATUS, STRIDE, show_choices, show_problem
from ggr_gym.envs.rule_search.problems import Pool
from ggr_gym.envs.rule_search.random_rules import MAX_ITEMS
from ggr_gym.envs.rule_search.state import code_of, new_episodes
from ggr_gym.errors import InputError, require_share
from ggr_gym.rules.engine.encoding import decode, flip, membership
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.error.trial import new_trial
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD
from ggr_gym.rules.syntax import declare_classes
from ggr_gym.text import Tokens


class RuleWriting(Dynamics):
    """A subclass says which focus comes next, and what a finished rule earns.

    There are two sets of actions. Those of `actions.py` take whole spans and write any symbol.
    Those of `cursor.py` are far fewer, and move over one token or item at a time.
    """

    def __init__(
        self,
        size: int,
        problem_count: int,
        table: Table,
        pool: Pool,
        sizes: Sizes,
        hints: bool,
        classes: Mapping[str, Iterable[str]] | None,
        equal_length: bool = False,
        *,
        has_cursor: bool = False,
        nested: bool = False,
        withheld: float = 0.0,
        hint_reward: float = 0.0,
        beta: float = 1.0,
        **other_boxes: Box,
    ) -> None:
        require_share("withheld", withheld, "the focus's sub-phrases")
        require_share("hint_reward", hint_reward, "the best reward")
        self._endless = table if isinstance(table, EndlessTable) else None
        if not has_cursor and (withheld or hint_reward or self._endless):
            raise InputError(
                "withheld, hint_reward and task='endless' need the cursor; add cursor=True"
            )
        self.table, self.pool, self.sizes = table, pool, sizes
        self.classes = [WORD, *declare_classes(classes).values()]
        if has_cursor and nested:
            raise InputError("the cursor cannot nest calls; leave out cursor or nested")
        self.actions = (
            cursor.action_table(sizes, len(self.classes))
            if has_cursor
            else action_table(sizes, len(self.classes), nested)
        )
        boxes = (
            cursor.boxes(sizes, len(self.classes), hints)
            if has_cursor
            else _boxes(sizes, len(self.actions), hints)
        )
        super().__init__(size, problem_count, {**boxes, **other_boxes}, len(self.actions))
        self._members = membership(self.classes, table)
        self._episodes = new_episodes(size, sizes, equal_length)
        self._names = np.zeros(len(table.vocabulary) + 1, dtype=np.int16)
        most_items = max(sizes.max_symbols, MAX_ITEMS if self._endless else 0)  # of any rule tried
        self._trial = new_trial(table, sizes.max_input, most_items)
        self._beta, self._equal_length = float(beta), equal_length
        self._board = self._new_board(withheld, hint_reward) if has_cursor else None
        self._search: expert.Search | None = None

    def rule(self, row: int = 0) -> Rule:
        """The rule that is being written, as far as it goes."""
        return self._decode(self._episodes[row])

    def focus_pair(self, row: int = 0) -> tuple[Tokens, Tokens]:
        return self.table.pairs[self._episodes[row].focus]  # type: ignore[no-any-return]

    def data(self, row: int = 0) -> dict[Tokens, Tokens]:
        """All the pairs that the row's rule is judged on."""
        task = self.table.tasks[self._episodes[row].task]
        return dict(self.table.pairs[task.first : task.last])

    def hidden_grammar(self, row: int = 0) -> Grammar:
        """The grammar behind a problem of the endless task."""
        if not self._endless:
            raise InputError("only task='endless' has a hidden grammar")
        languages = self._endless.languages
        return Grammar(map(self._decode, languages.rules[row, : languages.slots[row].rules]))

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        expert.advise(
            self._searching(), self._episodes, self.actions, self.mask, self.done, actions
        )
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self._episodes]

    def describe(self, row: int, action: int) -> str:
        describe = viewer.describe_cursor if self._board else viewer.describe
        return describe(self._episodes[row], self.table, self.classes, *self.actions[action])

    def show(self, row: int) -> str:
        pairs = viewer.show_pairs(self._pairs(row)[1:]) if self._board else []
        return "\n".join([viewer.show(self._episodes[row], self.table, self.rule(row)), *pairs])

    def draw(self, row: int) -> Array:
        episode = self._episodes[row]
        sources = self._board.sources[row].tolist() if self._board else []
        rule = viewer.rule_so_far(episode, self.table, self.rule(row))
        return picture.draw(episode, self._pairs(row), sources, rule, self._beside(row))

    def _beside(self, row: int) -> Sequence[str]:
        """Lines to draw beside the pairs."""
        return ()

    def _pairs(self, row: int) -> list[tuple[Tokens, Tokens]]:
        """The focus, and the pairs that the observation shows with it."""
        episode = self._episodes[row]
        shown, task = episode.shown[: episode.shown_count].tolist(), self.table.tasks[episode.task]
        if not self._board:
            offsets = episode.focus - task.first + STRIDE * np.arange(1, 1 + self.sizes.pairs)
            shown = (task.first + offsets % (task.last - task.first)).tolist()
        return [self.table.pairs[example] for example in (episode.focus, *shown)]

    def _decode(self, written: Record) -> Rule:
        return decode(code_of(written, self._members), self.table, self.classes)

    def _new_board(self, withheld: float, hint_reward: float) -> cursor.Board:
        seen = {"hints": np.zeros((self.size, 0, cursor.HINTS), np.float32), **self.observation}
        return cursor.Board(
            self._episodes,
            self.actions,
            self._members,
            self.table.shares_tokens(),
            float(withheld),
            float(hint_reward),
            self._names,
            self.mask,
            self.reward,
            self.done,
            *(seen[key] for key in cursor.Board._fields[cursor.Board._fields.index("inputs") :]),
        )

    def _searching(self) -> expert.Search:
        self._search = self._search or expert.Search(
            self.table.examples,
            self.table.tasks,
            self._members,
            self.table.shares_tokens(),
            self._beta,
            self._board is not None,
            new_episodes(1, self.sizes, self._equal_length),
            self._trial,
            *expert.scratch(),
        )
        return self._search

    def _begin(self, rows: Array, foci: Array) -> None:
        """Start a rule in each row. `foci` are places in the pool."""
        examples, tasks, episodes = self.table.examples, self.table.tasks, self._episodes
        if self._board:
            task_of, examples_of = self.pool.task_of[foci], self.pool.foci[foci]
            cursor.begin_all(examples, tasks, self._board, rows, task_of, examples_of)
            return
        seen = self.observation
        moves.start(examples, self.pool, episodes, rows, foci)
        self.done[rows], seen["rule"][rows] = False, 0
        shown = seen["inputs"], seen["outputs"], seen["actions"]
        show_problem(examples, tasks, self.actions, episodes, rows, self._names, shown)
        if "hints" in seen:
            study(examples, tasks, episodes, rows)

    def _move(self, actions: Array) -> bool:
        """Returns whether any row has finished its rule. Such a row is `done`."""
        examples, episodes, seen = self.table.examples, self._episodes, self.observation
        self.reward.fill(0)
        if self._board:
            return cursor.step(examples, self._board, actions)
        shown = seen["inputs"], seen["actions"], seen["rule"]
        return moves.step(examples, self.actions, episodes, actions, self.mask, self.done, shown)

    def _show_choices(self) -> None:
        if self._board:  # the cursor shows them as it moves
            return
        episodes, seen = self._episodes, self.observation
        show_choices(self.actions, self._members, episodes, self.done, self.mask, seen["status"])
        if "hints" in seen:
            show_hints(self.table.examples, self.actions, episodes, self.mask, seen["hints"])


def _boxes(sizes: Sizes, actions: int, hints: bool) -> dict[str, Box]:
    lines = 1 + sizes.pairs
    names = max(actions, lines * (sizes.max_input + sizes.max_output) + sizes.max_words)
    last_variable = flip(sizes.max_variables - 1)
    most = max(sizes.max_input, sizes.max_symbols)
    boxes: dict[str, Box] = {
        "inputs": Box(0, names, (lines, sizes.max_input), np.int16),
        "outputs": Box(0, names, (lines, sizes.max_output), np.int16),
        "rule": Box(last_variable, names, (sizes.max_input + 3 * sizes.max_symbols,), np.int16),
        "actions": Box(last_variable, names, (actions, 2), np.int16),
        "status": Box(0, most, (STATUS,), np.int16),
    }
    if hints:
        boxes["hints"] = Box(0, 1, (actions, HINTS), np.float32)
    return boxes
