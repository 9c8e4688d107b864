"""Premise selection: its arguments and spaces, around the compiled moves."""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, records
from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.premise_selection import evidence, moves, problems, viewer
from ggr_gym.envs.premise_selection.endless import EndlessQuestions
from ggr_gym.envs.premise_selection.state import (
    ABOUT_PATHS,
    ABOUT_TERMS,
    FIRST_PICK,
    IS_SUBJECT,
    REFUSE,
    UNREAD,
    WITHOUT_HINTS,
    Settings,
    State,
)
from ggr_gym.envs.premise_selection.walks import KIND, PICKED
from ggr_gym.errors import require_choice, require_count
from ggr_gym.logic.formulas import KINDS, Formula, KnowledgeBase
from ggr_gym.logic.inferences import PHASES
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.task import Split

_FLAGS = ("is_success", "proved", "refused", "derivable")


class PremiseSelection(Dynamics):
    """Picks the premises of a proof, or refuses. `envs/reference` has its page."""

    grouped_by = "proof_length"

    def __init__(
        self,
        size: int,
        task: problems.Task = "mixed",
        split: Split = "train",
        *,
        hints: bool = True,
        path_hints: bool = False,
        early_stop: bool = True,
        reward: str = "success",
        looks: int | None = None,
        questions: int = 500,
        lengths: Sequence[int] = (1, 5),
        constants: int = 10,
        extra_premises: int = 3,
        invalid: float = 0.25,
        max_premises: int | None = None,
        max_constants: int | None = None,
    ) -> None:
        require_choice("reward", reward, ["success", "progress"])
        if looks is not None:
            require_count("looks", looks, 0, 10_000)
        self._endless = None
        if isinstance(task, str) and task in problems.ENDLESS_TASKS:
            made = EndlessQuestions(size, task, split, lengths, constants, extra_premises, invalid)
            self._endless, self._pool = made, made.pool
            source = problems.Source((), made.premises, made.constants)
        else:
            source = problems.load(
                task,
                split,
                questions=questions,
                lengths=lengths,
                constants=constants,
                extra_premises=extra_premises,
                invalid=invalid,
            )
            self._pool = problems.encode(source.questions)
        max_premises = source.premises if max_premises is None else max_premises
        max_constants = source.constants if max_constants is None else max_constants
        require_count("max_premises", max_premises, source.premises)
        require_count("max_constants", max_constants, source.constants)

        self._settings = Settings(
            bool(early_stop),
            pays_progress=reward == "progress",
            hints=(ABOUT_PATHS if path_hints else ABOUT_TERMS) if hints else WITHOUT_HINTS,
            looks=-1 if looks is None else int(looks),
            has_trees=bool(width := self._pool.conditions.shape[1]),
        )
        actions = FIRST_PICK + max_premises * (1 if looks is None else 2)
        boxes = _boxes(self._settings, max_premises, max_constants, actions)
        if width:
            boxes["conditions"] = Box(0, max_constants, (max_premises, width), np.int32)
        super().__init__(size, len(source.questions) or ENDLESS, boxes, actions)
        self.questions = source.questions
        counters = dict.fromkeys(["problem", "premises", "picks", "looks", "proof_length"], int)
        flags = dict.fromkeys(_FLAGS, bool)
        self._episodes = records(size, paid=float, score=float, **counters, **flags)
        shown = self.observation["premises"]
        listed = self.observation.get("conditions", np.zeros((size, max_premises, 0), np.int32))
        self._state = State(
            shown if looks is None else shown.copy(),
            shown,
            listed if looks is None else listed.copy(),
            listed,
            self.observation["hypothesis"],
            self.observation["constants"],
            self.observation.get("status", np.zeros((size, 0), np.int32)),
            self.observation.get("hints", np.zeros((size, 0, 0), np.int8)),
            self.mask,
            self.reward,
            self.done,
            self._episodes,
            np.zeros((size, max_premises), np.bool_),
            np.zeros((max_constants, len(PHASES)), np.int32),
            np.zeros((max_constants, len(PHASES)), np.int32),
            np.zeros(max_premises, np.int32),
        )

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._episodes, *_FLAGS, "proof_length")

    def start(self, rows: Array, problems: Array) -> None:
        if self._endless:
            self._endless.deal(rows, problems)
        slots = rows if self._endless else problems
        moves.start(self._pool, self._settings, self._state, rows, slots)

    def step(self, actions: Array) -> None:
        moves.step(self._settings, self._state, actions)

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        evidence.advise(self._state, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self._episodes, *[self._state.premises] * (self._settings.looks >= 0)]

    def question(self, row: int = 0) -> Question:
        if not self._endless:
            return self.questions[int(self._episodes[row].problem)]
        rows = [*self._state.premises[row, : self._endless.premises], self._state.hypothesis[row]]
        *premises, hypothesis = (Formula(int(r[0]) - 1, f"x{r[1]}", f"x{r[2]}") for r in rows)
        names = [f"x{number}" for number in range(self._endless.constants)]
        if self._settings.has_trees:
            given = np.flatnonzero(self._state.constants[row, :, IS_SUBJECT]) + 1
            *premises, hypothesis = (
                Formula.implication([names[n - 1] for n in conditions if n], formula.predicate)
                for formula, conditions in zip(
                    [*premises, hypothesis],
                    [*self._state.conditions[row, : len(premises)], given],
                    strict=True,
                )
            )
        return Question(KnowledgeBase(premises, names), hypothesis)

    def picked(self, row: int = 0) -> list[Formula]:
        premises = self.question(row).base.premises
        return [premises[i] for i in np.flatnonzero(self.observation["premises"][row, :, PICKED])]

    def describe(self, row: int, action: int) -> str:
        if action < FIRST_PICK:
            return "say it is not derivable" if action == REFUSE else "submit the picks"
        is_look, index = divmod(action - FIRST_PICK, self._state.premises.shape[1])
        base = self.question(row).base
        premise = viewer.spell(base, base.premises[index], self._unread(row))
        return f"{'look at' if is_look else 'pick'} {premise}"

    def show(self, row: int) -> str:
        return viewer.show(self.question(row), self.picked(row), self._unread(row), self._note(row))

    def draw(self, row: int) -> Array:
        return viewer.draw(self.question(row), self.picked(row), self._unread(row), self._note(row))

    def _unread(self, row: int) -> set[Formula]:
        premises = self.question(row).base.premises
        return {premises[i] for i in np.flatnonzero(self._state.shown[row, :, KIND] == UNREAD)}

    def _note(self, row: int) -> str:
        return f", looks left {self._episodes[row].looks}" * (self._settings.looks >= 0)


def _boxes(settings: Settings, premises: int, constants: int, actions: int) -> dict[str, Box]:
    most = max(len(KINDS) if settings.looks < 0 else UNREAD, constants)
    boxes: dict[str, Box] = {
        "premises": Box(0, most, (premises, 4), np.int32),
        "hypothesis": Box(0, most, (3,), np.int32),
        "constants": Box(0, 2 * premises, (constants, 3), np.int32),
    }
    if settings.looks >= 0:
        boxes["status"] = Box(0, max(1, settings.looks), (1,), np.int32)
    if settings.hints == ABOUT_TERMS:
        boxes["hints"] = Box(0, 1, (premises, evidence.HINTS), np.int8)
    elif settings.hints == ABOUT_PATHS:
        boxes["hints"] = Box(0, 1, (actions, evidence.PATH_HINTS), np.int8)
    return boxes
