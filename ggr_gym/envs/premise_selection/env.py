"""Premise selection, as an MDP around the compiled moves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.compilation.records import record_rows, records
from ggr_gym.envs.core.dynamics import Dynamics, ObservationPart, boxes_of, ignoring
from ggr_gym.envs.premise_selection import moves, problems, tree_generator, viewer
from ggr_gym.envs.premise_selection.expert import choose_actions
from ggr_gym.envs.premise_selection.generator import EndlessQuestions
from ggr_gym.envs.premise_selection.observation import PathHints, TermHints
from ggr_gym.envs.premise_selection.problems import ListedQuestions, QuestionSource
from ggr_gym.envs.premise_selection.state import (
    FIRST_PICK,
    REFUSE,
    UNREAD,
    Episode,
    Settings,
    State,
)
from ggr_gym.envs.premise_selection.walks import KIND, LINKS_OF_A_PREMISE, PICKED, Link
from ggr_gym.errors import InputError, require_amount, require_choice, require_count
from ggr_gym.logic.formulas import KINDS, Formula
from ggr_gym.logic.inferences import PHASES
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.random_proofs import LOGICS, check_lengths
from ggr_gym.tasks.task import Split

_FLAGS = ("is_success", "proved", "refused", "derivable")


class PremiseSelection(Dynamics):
    """An episode picks the premises that prove a hypothesis, or says that none do.

    Formulas are implications, such as `a -> b` and `wet & cold -> ice`, or syllogisms, such as
    `some a are b`.

    ## Observation

    The agent sees the premises, the hypothesis and its picks so far. With `hints` it also sees
    which premises continue a path to the hypothesis's predicate.

    ## Actions

    An action picks a premise, submits the picks, or refuses. With `looks`, the premises start
    unread, and further actions read them.

    ## Reward

    Submitting a proof from which no premise can be spared earns 1, and so does a right refusal.
    Anything else earns 0: what useful picks were paid in advance is taken back when an episode
    fails. With `forgiving=False` a masked action earns −1.

    ## Episode end

    An episode ends at `refuse` and `submit`. With `early_stop` it also ends at a premise that no
    proof of the hypothesis uses, since it has then failed whatever follows.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRPremiseSelection-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 1})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["proof_length"], info["is_success"])
    3 True

    ```
    """

    source: QuestionSource
    grouped_by = "proof_length"

    def __init__(
        self,
        size: int,
        task: problems.Task = "endless-implications",
        split: Split = "train",
        *,
        reward: str = "progress",
        progress_reward: float = 0.0,
        early_stop: bool = True,
        hints: bool = True,
        path_hints: bool = True,
        looks: int | None = None,
        lengths: Sequence[int] = (2, 6),
        constants: int = 12,
        extra_premises: int = 0,
        invalid: float = 0.1,
        max_premises: int | None = None,
        max_constants: int | None = None,
        questions: int = 500,
    ) -> None:
        require_choice("reward", reward, ["success", "progress"])
        require_amount("progress_reward", progress_reward)
        if looks is not None:
            require_count("looks", looks, 0, 10_000)
            if progress_reward:
                raise InputError("progress would tell of unread premises; drop progress_reward")
        name = task if isinstance(task, str) else ""
        drawn: dict[str, Any] = {"lengths": lengths, "constants": constants}
        drawn.update(extra_premises=extra_premises, invalid=invalid)

        source: QuestionSource
        if name in problems.ENDLESS_TASKS:
            source = EndlessQuestions(size, name, split, **drawn)
            ignored = ignoring("questions", task)
        else:
            source = ListedQuestions(size, problems.load(task, split, questions=questions, **drawn))
            ignored = {} if name in LOGICS else ignoring(" ".join(["questions", *drawn]), task)
        premises = source.premises if max_premises is None else max_premises
        constants = source.constants if max_constants is None else max_constants
        require_count("max_premises", premises, source.premises)
        require_count("max_constants", constants, source.constants)

        settings = Settings(
            early_stop=bool(early_stop),
            rewards_progress=reward == "progress",
            progress_reward=float(progress_reward),
            has_trees=bool(source.pool.conditions.shape[1]),
            has_looks=looks is not None,
            looks=int(looks or 0),
        )
        actions = FIRST_PICK + (2 * premises if settings.has_looks else premises)
        parts: list[ObservationPart] = []
        if hints:
            parts.append(PathHints(actions) if path_hints else TermHints(premises))
        else:
            ignored["path_hints"] = "with hints=False"
        width = source.pool.conditions.shape[1]
        boxes = boxes_of(parts, **_boxes(settings, premises, constants))
        if width:
            boxes["conditions"] = Box(0, constants, (premises, width), np.int32)
        super().__init__(size, source, boxes, actions)
        self.questions = source.questions
        self.settings = settings
        self._episodes = records(Episode, size)
        shown = self.observation["premises"]
        listed = self.observation.get("conditions", np.zeros((size, premises, 0), np.int32))
        self.state = State(
            premises=shown.copy() if settings.has_looks else shown,
            shown=shown,
            conditions=listed.copy() if settings.has_looks else listed,
            shown_conditions=listed,
            hypothesis=self.observation["hypothesis"],
            constants=self.observation["constants"],
            status=self.observation.get("status", np.zeros((size, 0), np.int32)),
            hints=self.observation.get("hints", np.zeros((size, 0, 0), np.int8)),
            mask=self.mask,
            reward=self.reward,
            done=self.done,
            episodes=self._episodes,
            links=record_rows(Link, size, 0 if width else premises * LINKS_OF_A_PREMISE),
            useful=np.zeros((size, premises), np.bool_),
            steps=np.zeros((constants, len(PHASES)), np.int32),
            ahead=np.zeros((constants, len(PHASES)), np.int32),
            costs=np.zeros(premises, np.int32),
        )
        self._actions = np.zeros(size, np.int64)
        self._step = Bound(moves.step, settings, self.state, self._actions)
        self._shows = [part.attach(self) for part in parts]
        self.ignored = ignored
        if settings.has_looks:
            self.reveals = "a look shows a hidden premise"

    @staticmethod
    def implied_sizes(arguments: Mapping[str, Any]) -> dict[str, Any]:
        """A proof needs a constant for each premise, and a few more."""
        check_lengths(arguments["lengths"])
        require_count("constants", arguments["constants"], 2)
        require_count("extra_premises", arguments["extra_premises"], 0)
        shortest, longest = arguments["lengths"]
        constants = arguments["constants"]
        is_tree = isinstance(arguments["task"], str) and arguments["task"] == "endless-trees"
        further = tree_generator.GIVEN if is_tree else 1
        room = max(1, constants - further)
        spare_links = min(constants, (constants - 1) * (constants - 2) // 2)
        return {
            "constants": max(constants, longest + further, arguments["extra_premises"]),
            "lengths": (min(shortest, room), min(longest, room)),
            "extra_premises": min(arguments["extra_premises"], spare_links),
        }

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._episodes, *_FLAGS, "proof_length")

    def start(self, rows: Array, problems: Array) -> None:
        slots = self.source.assign(rows, problems)
        moves.start(self.source.pool, self.settings, self.state, rows, slots)
        for show in self._shows:
            show()

    def step(self, actions: Array) -> None:
        self._actions[:] = actions
        self._step()
        for show in self._shows:
            show()

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        choose_actions(self.state, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        arrays = [self._episodes, self.state.links, self.state.useful]
        if self.settings.has_looks:
            arrays += [self.state.premises, self.state.conditions]
        return arrays

    def question(self, row: int = 0) -> Question:
        return self.source.question(int(self.source.slots[row]))

    def picked(self, row: int = 0) -> list[Formula]:
        premises = self.question(row).base.premises
        return [premises[i] for i in np.flatnonzero(self.observation["premises"][row, :, PICKED])]

    def describe(self, row: int, action: int) -> str:
        if action < FIRST_PICK:
            return "say it is not derivable" if action == REFUSE else "submit the picks"
        is_look, index = divmod(action - FIRST_PICK, self.state.premises.shape[1])
        base = self.question(row).base
        premise = viewer.spell(base, base.premises[index], self._unread(row))
        return f"{'look at' if is_look else 'pick'} {premise}"

    def show(self, row: int) -> str:
        return viewer.show(self.question(row), self.picked(row), self._unread(row), self._note(row))

    def draw(self, row: int) -> Array:
        return viewer.draw(self.question(row), self.picked(row), self._unread(row), self._note(row))

    def _unread(self, row: int) -> set[Formula]:
        premises = self.question(row).base.premises
        return {premises[i] for i in np.flatnonzero(self.state.shown[row, :, KIND] == UNREAD)}

    def _note(self, row: int) -> str:
        return f", looks left {self._episodes[row].looks}" if self.settings.has_looks else ""


def _boxes(settings: Settings, premises: int, constants: int) -> dict[str, Box]:
    most = max(UNREAD if settings.has_looks else len(KINDS), constants)
    boxes: dict[str, Box] = {
        "premises": Box(0, most, (premises, 4), np.int32),
        "hypothesis": Box(0, most, (3,), np.int32),
        "constants": Box(0, 2 * premises, (constants, 3), np.int32),
    }
    if settings.has_looks:
        boxes["status"] = Box(0, max(1, settings.looks), (1,), np.int32)
    return boxes
