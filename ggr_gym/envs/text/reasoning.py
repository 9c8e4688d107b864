"""The text environments' problems, as data sets of Reasoning Gym. Importing this registers them."""

from dataclasses import dataclass
from typing import Any

from ggr_gym.envs.text.cascades import CASCADES
from ggr_gym.envs.text.games import REWARDS, Game, Reward
from ggr_gym.envs.text.grammars import GRAMMARS
from ggr_gym.envs.text.premises import PREMISES
from ggr_gym.errors import GGRError, require_choice
from ggr_gym.tasks.task import SPLITS, Split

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
    """It serves all three data sets."""

    level: str | None = None
    split: Split = "train"
    seed: int | None = None
    size: int = 500
    reward: Reward = "exact"

    def validate(self) -> None:
        require_choice("split", self.split, SPLITS)
        require_choice("reward", self.reward, REWARDS)


class _Dataset(ProceduralDataset):  # type: ignore[misc]
    name: str
    game: Game[Any]

    def __init__(self, config: GrammarConfig) -> None:
        if config.level is not None:
            require_choice("level", config.level, self.game.levels)
        super().__init__(config, config.seed, config.size)

    def __getitem__(self, index: int) -> dict[str, Any]:
        index = int(index)  # numpy's integers would overflow
        problem = int(self.seed) * _PROBLEMS_FOR_EACH_SEED + index
        drawn = self.game.puzzle(problem, self.config.split, self.config.level)
        metadata = {
            "source_dataset": self.name,
            "source_index": index,
            "level": drawn.level,
            "problem": str(problem),  # since a table of entries may not hold a number this large
            "split": self.config.split,
            "reward": self.config.reward,
        }
        question, answer = self.game.prompt(drawn), self.game.expert(drawn)
        return {"question": question, "answer": answer, "metadata": metadata}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        if not isinstance(answer, str):
            return 0.0
        about = entry["metadata"]
        drawn = self.game.puzzle(int(about["problem"]), about["split"], about["level"])
        reward = about.get("reward", self.config.reward)
        return self.game.verdict(answer, drawn, reward).reward(reward)


class GrammarDataset(_Dataset):
    name = NAME
    game = GRAMMARS


class CascadeDataset(_Dataset):
    name = "ggr_cascade"
    game = CASCADES


class PremiseDataset(_Dataset):
    name = "ggr_premise"
    game = PREMISES


for _each in (GrammarDataset, CascadeDataset, PremiseDataset):
    register_dataset(_each.name, _each, GrammarConfig)
