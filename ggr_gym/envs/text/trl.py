"""Data sets, reward functions and an environment with tools, for TRL's GRPOTrainer."""

import json
from collections.abc import Sequence
from typing import Any

import gymnasium

from ggr_gym.envs.core.rng import ENDLESS, Size
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text.env import game_of
from ggr_gym.envs.text.games import Level, Reward
from ggr_gym.errors import GGRError, require_count
from ggr_gym.tasks.task import Split

__all__ = ["Experiments", "dataset", "exact_reward", "graded_reward", "numbered_problems"]


def dataset(
    env_id: str,
    size: int = 1000,
    level: Level = None,
    split: Split = "train",
    first_problem: int = 0,
    chat: bool = True,
    **sizes: Size,
) -> Any:
    """Problems of a text environment, as a `datasets.Dataset`. Several may be concatenated.

    Args:
        env_id: `GGRGrammarText-v0`, `GGRCascadeText-v0` or `GGRPremiseText-v0`.
        size: The number of problems.
        level: One of the environment's, or a list that take turns.
        split: Each has its own problems.
        first_problem: The number of the first.
        chat: Whether a prompt is a user's message, or plain text.
        sizes: Those of the environment's generator.

    Returns:
        The column `prompt`, and those that the reward functions read.

    Raises:
        GGRError: If the extra `trl` is not installed, or an argument is unknown.
    """
    require_count("size", size)
    require_count("first_problem", first_problem, 0, ENDLESS - size)
    game = game_of(env_id)
    rows = []
    for problem in range(first_problem, first_problem + size):
        puzzle = game.puzzle(problem, split, level, sizes)
        text = game.prompt(puzzle)
        prompt = [{"role": "user", "content": text}] if chat else text
        about = {"env_id": env_id, "problem": problem, "split": split, "level": puzzle.level}
        rows.append({"prompt": prompt, **about, "sizes": json.dumps(sizes)})
    return _as_dataset(rows)


def numbered_problems(size: int = 1000, first_problem: int = 0) -> Any:
    """The data set for `Experiments`, which fills in the prompt of each number."""
    require_count("size", size)
    require_count("first_problem", first_problem, 0, ENDLESS - size)
    prompt = [{"role": "user", "content": ""}]
    return _as_dataset([{"prompt": prompt, "problem": first_problem + n} for n in range(size)])


class Experiments:
    """An episode with queries, whose methods are a model's tools. It also gives the reward.

    Pass `partial(Experiments, env_id, queries=8)` to `GRPOTrainer` as its `environment_factory`.

    Args:
        env_id: `GGRGrammarText-v0` or `GGRCascadeText-v0`.
        queries: The inputs that a model may ask about.
        arguments: The environment's others.
    """

    def __init__(self, env_id: str, queries: int = 8, **arguments: Any) -> None:
        game_of(env_id)
        require_count("queries", queries)
        self._env: gymnasium.Env[str, str] = gymnasium.make(env_id, queries=queries, **arguments)
        self._reward = 0.0
        self._has_ended = True

    def reset(self, problem: int, **row: Any) -> str:
        """Start the problem of a row of `numbered_problems`, and return its prompt."""
        _, info = self._env.reset(options={"problem": problem})
        self._reward = 0.0
        self._has_ended = False
        return f"{info['message']}\nUse the tools, and pass your answer to the tool `answer`."

    def get_reward(self) -> float:
        """That of the answer, or 0 if there was none."""
        return self._reward

    def ask(self, text: str) -> str:
        """Get the output for an input of your choice.

        Args:
            text: The input.
        """
        return self._step(f"<ask>{text}</ask>")

    def try_draft(self, draft: str) -> str:
        """See the mistakes of a draft on the pairs that you have.

        Args:
            draft: The rules, with one on each line.
        """
        return self._step(f"<try>{draft}</try>")

    def answer(self, rules: str) -> str:
        """Give your final answer.

        Args:
            rules: The rules, with one on each line.
        """
        return self._step(str(rules))

    def _step(self, action: str) -> str:
        if not self._has_ended:
            _, reward, self._has_ended, _, info = self._env.step(action)
            self._reward += float(reward)
        return "The episode has ended." if self._has_ended else str(info["message"])


def _as_dataset(rows: list[dict[str, Any]]) -> Any:
    try:
        from datasets import Dataset
    except ImportError:
        raise GGRError('this needs TRL; in a clone, run: pip install ".[trl]"') from None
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
        for name in ("env_id", "problem", "split", "level", "sizes")
    )
    for completion, env_id, problem, split, level, sizes in zip(completions, *about, strict=True):
        if env_id not in TEXT_ENVS:
            rewards.append(None)
            continue
        game = game_of(env_id)
        puzzle = game.puzzle(problem, split, level, json.loads(sizes or "{}"))
        verdict = game.verdict(_said(completion), puzzle, kind)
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
