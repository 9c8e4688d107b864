"""The text environments' problems, as data sets of Reasoning Gym. Importing this registers them."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.text.cascades import CASCADES
from ggr_gym.envs.text.games import REWARDS, Game, Level, Reward
from ggr_gym.envs.text.grammars import GRAMMARS
from ggr_gym.envs.text.premises import PREMISES
from ggr_gym.errors import GGRError, require_choice
from ggr_gym.tasks.task import SPLITS, Split

try:
    from reasoning_gym.coaching import BaseCurriculum, ScalarAttributeDefinition
    from reasoning_gym.factory import ProceduralDataset, register_dataset
except ImportError:
    raise GGRError(
        'this needs Reasoning Gym; in a clone, run: pip install ".[reasoning]"'
    ) from None

NAME = "ggr_grammar"
_PROBLEMS_FOR_EACH_SEED = 2**32


@dataclass
class GrammarConfig:
    """It serves all three data sets. Each takes the sizes of its own environment."""

    level: Level = None
    split: Split = "train"
    seed: int | None = None
    size: int = 500
    reward: Reward = "exact"
    words: Size | None = None
    operators: Size | None = None
    depth: Size | None = None
    pairs: Size | None = None
    rules: Size | None = None
    letters: Size | None = None
    lengths: Size | None = None
    constants: Size | None = None
    extra_premises: Size | None = None

    @property
    def sizes(self) -> dict[str, Size]:
        names = {*GRAMMARS.limits, *CASCADES.limits, *PREMISES.limits}
        return {
            name: size for name, size in vars(self).items() if name in names and size is not None
        }

    def validate(self) -> None:
        require_choice("split", self.split, SPLITS)
        require_choice("reward", self.reward, REWARDS)


class _Dataset(ProceduralDataset):  # type: ignore[misc]
    name: str
    game: Game[Any]

    def __init__(self, config: GrammarConfig) -> None:
        self.game.turns(config.level, config.sizes)
        super().__init__(config, config.seed, config.size)

    def __getitem__(self, index: int) -> dict[str, Any]:
        index = int(index)  # numpy's integers would overflow
        problem = int(self.seed) * _PROBLEMS_FOR_EACH_SEED + index
        sizes = self.config.sizes
        drawn = self.game.puzzle(problem, self.config.split, self.config.level, sizes)
        metadata = {
            "source_dataset": self.name,
            "source_index": index,
            "level": drawn.level,
            "problem": str(problem),  # since a table of entries may not hold a number this large
            "split": self.config.split,
            "reward": self.config.reward,
            "sizes": json.dumps(sizes),
            "difficulty": {"level": drawn.level, **sizes},
        }
        question, answer = self.game.prompt(drawn), self.game.expert(drawn)
        return {"question": question, "answer": answer, "metadata": metadata}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        if not isinstance(answer, str):
            return 0.0
        about = entry["metadata"]
        sizes = json.loads(about.get("sizes", "{}"))
        drawn = self.game.puzzle(int(about["problem"]), about["split"], about["level"], sizes)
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


class _Curriculum(BaseCurriculum):  # type: ignore[misc]
    steps: ClassVar[dict[str, list[Any]]]
    """The values of each setting, from the easiest to the hardest."""

    def __init__(self) -> None:
        super().__init__(type(self).__name__, GrammarConfig)
        for name, values in self.steps.items():
            attribute = ScalarAttributeDefinition(name=name, field_name=name, levels=values)
            self._define_attributes(attribute)


class GrammarCurriculum(_Curriculum):
    steps: ClassVar = {"level": list(GRAMMARS.levels), "words": [4, 5, 6, 8, 10, 12]}


class CascadeCurriculum(_Curriculum):
    steps: ClassVar = {"rules": [1, 2, 3, 4, 6, 8, 11, 14]}


class PremiseCurriculum(_Curriculum):
    steps: ClassVar = {"level": list(PREMISES.levels)}


register_dataset(GrammarDataset.name, GrammarDataset, GrammarConfig, GrammarCurriculum)
register_dataset(CascadeDataset.name, CascadeDataset, GrammarConfig, CascadeCurriculum)
register_dataset(PremiseDataset.name, PremiseDataset, GrammarConfig, PremiseCurriculum)
