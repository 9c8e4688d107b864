"""Premise selection: its arguments and spaces, around the compiled moves."""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, records
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.premise_selection import moves, problems, viewer
from ggr_gym.envs.premise_selection.walks import PICKED
from ggr_gym.errors import require_count
from ggr_gym.logic.formulas import KINDS, Formula
from ggr_gym.logic.inferences import PHASES
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.task import Split


class PremiseSelection(Dynamics):
    """docs/premise-selection.md describes the arguments, actions, observations and rewards."""

    grouped_by = "proof_length"

    def __init__(
        self,
        size: int,
        task: problems.Task = "mixed",
        split: Split = "train",
        *,
        hints: bool = True,
        early_stop: bool = True,
        questions: int = 500,
        lengths: Sequence[int] = (1, 5),
        constants: int = 10,
        extra_premises: int = 3,
        invalid: float = 0.25,
        max_premises: int | None = None,
        max_constants: int | None = None,
    ) -> None:
        source = problems.load(
            task,
            split,
            questions=questions,
            lengths=lengths,
            constants=constants,
            extra_premises=extra_premises,
            invalid=invalid,
        )
        max_premises = source.premises if max_premises is None else max_premises
        max_constants = source.constants if max_constants is None else max_constants
        require_count("max_premises", max_premises, source.premises)
        require_count("max_constants", max_constants, source.constants)
        most = max(len(KINDS), max_constants)
        boxes: dict[str, Box] = {
            "premises": Box(0, most, (max_premises, 4), np.int32),
            "hypothesis": Box(0, most, (3,), np.int32),
            "constants": Box(0, 2 * max_premises, (max_constants, 3), np.int32),
        }
        if hints:
            boxes["hints"] = Box(0, 1, (max_premises, moves.HINTS), np.int8)
        super().__init__(size, len(source.questions), boxes, moves.FIRST_PICK + max_premises)

        self.questions = source.questions
        self._pool, self._early_stop = problems.encode(source.questions), bool(early_stop)
        flags = dict.fromkeys(["is_success", "proved", "refused", "derivable"], bool)
        self._episodes = records(
            size, problem=int, premises=int, picks=int, proof_length=int, **flags
        )
        self._metric_names = [*flags, "proof_length"]
        self._state = moves.State(
            self.observation["premises"],
            self.observation["hypothesis"],
            self.observation["constants"],
            self.observation.get("hints", np.zeros((size, 0, 0), np.int8)),
            self.mask,
            self.reward,
            self.done,
            self._episodes,
            np.zeros((size, max_premises), np.bool_),
            np.zeros((max_constants, len(PHASES)), np.int32),
        )

    @property
    def metrics(self) -> dict[str, Array]:
        return {name: self._episodes[name] for name in self._metric_names}

    def start(self, rows: Array, problems: Array) -> None:
        moves.start(self._pool, self._state, rows, problems)

    def step(self, actions: Array) -> None:
        moves.step(self._state, actions, self._early_stop)

    def question(self, row: int = 0) -> Question:
        return self.questions[int(self._episodes[row].problem)]

    def picked(self, row: int = 0) -> list[Formula]:
        premises = self.question(row).base.premises
        return [premises[i] for i in np.flatnonzero(self.observation["premises"][row, :, PICKED])]

    def describe(self, row: int, action: int) -> str:
        if action < moves.FIRST_PICK:
            return "say it is not derivable" if action == moves.REFUSE else "submit the picks"
        base = self.question(row).base
        return f"pick {base.spell(base.premises[action - moves.FIRST_PICK])}"

    def show(self, row: int) -> str:
        return viewer.show(self.question(row), self.picked(row))

    def draw(self, row: int) -> Array:
        return viewer.draw(self.question(row), self.picked(row))
