"""The arguments of premise selection, translated into the MDP's source and parts."""

from collections.abc import Sequence
from typing import Any

from ggr_gym.envs.classic.effects import ignoring
from ggr_gym.envs.classic.term_hints import TermHints
from ggr_gym.envs.dynamics import Part
from ggr_gym.envs.premises import problems
from ggr_gym.envs.premises.dynamics import PremisePicking, action_count
from ggr_gym.envs.premises.endless import EndlessQuestions
from ggr_gym.envs.premises.evidence import PathHints
from ggr_gym.envs.premises.problems import ListedQuestions, QuestionSource
from ggr_gym.envs.premises.state import Settings
from ggr_gym.errors import require_choice, require_count
from ggr_gym.tasks.random_proofs import LOGICS
from ggr_gym.tasks.task import Split


class PremiseSelection(PremisePicking):
    """Premise selection, from the arguments that its page lists."""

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
        name = task if isinstance(task, str) else ""
        drawn: dict[str, Any] = {"lengths": lengths, "constants": constants}
        drawn.update(extra_premises=extra_premises, invalid=invalid)

        source: QuestionSource
        if name in problems.ENDLESS_TASKS:
            sizes = lengths, constants, extra_premises, invalid
            source = EndlessQuestions(size, name, split, *sizes)
            ignored = ignoring("questions", task)
        else:
            source = ListedQuestions(size, problems.load(task, split, questions=questions, **drawn))
            ignored = {} if name in LOGICS else ignoring(" ".join(["questions", *drawn]), task)
        max_premises = source.premises if max_premises is None else max_premises
        max_constants = source.constants if max_constants is None else max_constants
        require_count("max_premises", max_premises, source.premises)
        require_count("max_constants", max_constants, source.constants)

        settings = Settings(
            early_stop=bool(early_stop),
            pays_progress=reward == "progress",
            has_trees=bool(source.pool.conditions.shape[1]),
            has_looks=looks is not None,
            looks=int(looks or 0),
        )
        parts: list[Part] = []
        if not hints:
            ignored["path_hints"] = "with hints=False"
        elif path_hints:
            parts.append(PathHints(action_count(settings, max_premises)))
        else:
            parts.append(TermHints(max_premises))
        super().__init__(size, source, parts, settings, max_premises, max_constants)
        self.ignored = ignored
        if settings.has_looks:
            self.reveals = "a look shows a hidden premise"
