"""A data set and reward functions for TRL's GRPOTrainer."""

from collections.abc import Sequence
from typing import Any

from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.ids import TEXT_ENVS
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


def graded_reward(completions: Sequence[Any], **columns: Any) -> list[float | None]:
    """The environment's reward under `reward="graded"`, for each completion."""
    return _rewards("graded", completions, columns)


def exact_reward(completions: Sequence[Any], **columns: Any) -> list[float | None]:
    """The environment's score, for each completion. A row of another data set gets None."""
    return _rewards("exact", completions, columns)


def _rewards(
    kind: Reward, completions: Sequence[Any], columns: dict[str, Any]
) -> list[float | None]:
    rewards: list[float | None] = []
    about = (
        columns.get(name, [None] * len(completions))
        for name in ("env_id", "problem", "split", "level")
    )
    for completion, env_id, problem, split, level in zip(completions, *about, strict=True):
        if env_id not in TEXT_ENVS:
            rewards.append(None)
            continue
        game = game_of(env_id)
        verdict = game.verdict(_said(completion), game.puzzle(problem, split, level), kind)
        rewards.append(verdict.reward(kind))
    return rewards


def _said(completion: Any) -> str:
    """The text of the model's own last message. A tool's is not its answer, nor is its thinking."""
    if isinstance(completion, str):
        return completion
    own = [each for each in completion if each.get("role", "assistant") == "assistant"]
    content = (own[-1].get("content") if own else None) or ""
    if isinstance(content, str):
        return content
    return "".join(block.get("text") or "" for block in content if block.get("type") == "text")
