"""The text environment's problems, as a data set of Reasoning Gym. Importing this registers it."""

from dataclasses import dataclass
from typing import Any

from ggr_gym.envs.text.judging import judge
from ggr_gym.envs.text.prompts import prompt
from ggr_gym.errors import GGRError
from ggr_gym.tasks.puzzles import puzzle
from ggr_gym.tasks.task import Split

try:
    from reasoning_gym.factory import ProceduralDataset, register_dataset
except ImportError:
    raise GGRError(
        'this needs Reasoning Gym; in a clone, run: pip install ".[reasoning]"'
    ) from None

NAME = "ggr_grammar"
_PROBLEMS_FOR_EACH_SEED = 2**32


@dataclass
class GrammarConfig:
    level: str | None = None
    split: Split = "train"
    seed: int | None = None
    size: int = 500

    def validate(self) -> None:
        puzzle(0, self.split, self.level)


class GrammarDataset(ProceduralDataset):  # type: ignore[misc]
    def __init__(self, config: GrammarConfig) -> None:
        super().__init__(config, config.seed, config.size)

    def __getitem__(self, index: int) -> dict[str, Any]:
        index = int(index)  # numpy's integers would overflow
        problem = int(self.seed) * _PROBLEMS_FOR_EACH_SEED + index
        drawn = puzzle(problem, self.config.split, self.config.level)
        metadata = {"source_dataset": NAME, "source_index": index, "level": drawn.level}
        return {
            "question": prompt(drawn.shown),
            "answer": f"```\n{drawn.grammar}\n```",
            # As text, since a table of entries may not hold a number this large.
            "metadata": {**metadata, "problem": str(problem), "split": self.config.split},
        }

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        about = entry["metadata"]
        drawn = puzzle(int(about["problem"]), about["split"], about["level"])
        return judge(answer, drawn).score if isinstance(answer, str) else 0.0


register_dataset(NAME, GrammarDataset, GrammarConfig)
