"""A data set and reward functions for TRL's GRPOTrainer."""

from collections.abc import Sequence
from typing import Any

from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.text.env import game_of
from ggr_gym.envs.text.games import Reward
from ggr_gym.errors import GGRError, require_count
from ggr_gym.tasks.task import Split

__all__ = ["dataset", "exact_reward", "graded_reward"]


def dataset(
    env_id: str,
    size: int = 1000,
    level: str | None = None,
    split: Split = "train",
    first_problem: int = 0,
    chat: bool = True,
) -> Any:
    """Problems of a text environment, as a `datasets.Dataset`. Several may be concatenated.

    Args:
        env_id: `GGRGrammarText-v0`, `GGRCascadeText-v0` or `GGRPremiseText-v0`.
        size: The number of problems.
        level: One of the environment's. By default they take turns.
        split: Each has its own problems.
        first_problem: The number of the first.
        chat: Whether a prompt is a user's message, or plain text.

    Returns:
        The column `prompt`, and those that the reward functions read.

    Raises:
        GGRError: If the extra `trl` is not installed, or an argument is unknown.
    """
    try:
        from datasets import Dataset
    except ImportError:
        raise GGRError('this needs TRL; in a clone, run: pip install ".[trl]"') from None
    require_count("size", size)
    require_count("first_problem", first_problem, 0, ENDLESS - size)
    game = game_of(env_id)
    rows = []
    for problem in range(first_problem, first_problem + size):
        puzzle = game.puzzle(problem, split, level)
        text = game.prompt(puzzle)
        prompt = [{"role": "user", "content": text}] if chat else text
        about = {"env_id": env_id, "problem": problem, "split": split, "level": puzzle.level}
        rows.append({"prompt": prompt, **about})
    return Dataset.from_list(rows)


def graded_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """The environment's reward under `reward="graded"`, for each completion."""
    return _rewards("graded", completions, columns)


def exact_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """The environment's score, for each completion."""
    return _rewards("exact", completions, columns)


def _rewards(kind: Reward, completions: Sequence[Any], columns: dict[str, Any]) -> list[float]:
    rewards = []
    about = (columns[name] for name in ("env_id", "problem", "split", "level"))
    for completion, env_id, problem, split, level in zip(completions, *about, strict=True):
        text = completion if isinstance(completion, str) else completion[-1].get("content") or ""
        game = game_of(env_id)
        rewards.append(game.verdict(text, game.puzzle(problem, split, level), kind).reward(kind))
    return rewards
