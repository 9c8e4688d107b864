"""The Gymnasium environments whose observation is a prompt, and whose action is text."""

import pkgutil
import reprlib
import string
from typing import Any, NamedTuple

import gymnasium
from gymnasium.spaces import Text

from ggr_gym.envs.core.episodes import NotStartedError
from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text import prompts
from ggr_gym.envs.text.cascades import CASCADES
from ggr_gym.envs.text.games import REWARDS, Game, Reward
from ggr_gym.envs.text.grammars import GRAMMARS
from ggr_gym.envs.text.premises import PREMISES
from ggr_gym.envs.text.spaces import Prompts
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.tasks.task import SPLITS, Split

_LONGEST_TEXT = 20_000


class TextState(NamedTuple):
    problem: int
    attempts_left: int
    observation: str
    stream: Any = None


class TextEnv(gymnasium.Env[str, str]):
    """The observation is a prompt, and the action is any text.

    The reward comes with the last answer. The episode ends when the attempts are used, or when the
    prompt shows nothing wrong with the answer. Until then, the next observation adds its mistakes.
    The last `info` has `score`, which is the exact reward, `train_accuracy` and `is_success`.

    Args:
        split: `train`, `validation` or `test`. Each has its own endless problems.
        level: One of the environment's. By default they take turns.
        attempts: The answers that an episode may give.
        render_mode: `ansi` renders the prompt.
        reward: `exact`, or `graded`, which also pays for a part of the solution.
    """

    game: Game[Any]
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    problem_count = ENDLESS

    def __init__(
        self,
        split: Split = "train",
        level: str | None = None,
        attempts: int = 1,
        render_mode: str | None = None,
        reward: Reward = "exact",
    ) -> None:
        require_choice("split", split, SPLITS)
        require_count("attempts", attempts)
        if level is not None:
            require_choice("level", level, self.game.levels)
        if render_mode is not None:
            require_choice("render_mode", render_mode, ["ansi"])
        require_choice("reward", reward, REWARDS)
        self._reward = reward
        self._split = split
        self._level = level
        self._attempts = attempts
        self.render_mode = render_mode
        self.observation_space = Prompts(_LONGEST_TEXT, charset=string.printable)
        self.action_space = Text(_LONGEST_TEXT, min_length=0, charset=string.printable)
        self._state: TextState | None = None

    @property
    def puzzle(self) -> Any:
        """The present problem, with its solution."""
        return self._puzzle(self.get_state().problem)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        for option in options or ():
            require_choice("reset option", option, ["problem"])
        problem = options["problem"] if options else int(self.np_random.integers(ENDLESS))
        require_count("problem", problem, 0, ENDLESS - 1)
        self._state = TextState(int(problem), self._attempts, self._prompt(int(problem)))
        return self._state.observation, self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        state = self.get_state()
        if not state.attempts_left:
            raise NotStartedError("the episode has ended; call reset() first")
        if not isinstance(action, str):
            raise InputError(f"an action is text, not {reprlib.repr(action)}")
        verdict = self.game.verdict(action, self.puzzle, self._reward)
        if verdict.problems and state.attempts_left > 1:
            last = self.game.noun, self.game.answer_in(action), verdict.problems
            text = prompts.revision(self._prompt(state.problem), *last)
            self._state = TextState(state.problem, state.attempts_left - 1, text)
            return text, 0.0, False, False, self._info()
        self._state = state._replace(attempts_left=0)
        figures = {"score": verdict.score, "train_accuracy": verdict.train_accuracy}
        info = {**self._info(), **figures, "is_success": verdict.score == 1}
        return state.observation, verdict.reward(self._reward), True, False, info

    def expert_action(self) -> str:
        """The hidden solution."""
        return self.game.expert(self.puzzle)

    def get_state(self) -> TextState:
        """The episode as it stands, and the stream that later resets draw from."""
        if self._state is None:
            raise NotStartedError("no episode has begun; call reset() first")
        return self._state._replace(stream=self.np_random.bit_generator.state)

    def set_state(self, state: TextState) -> None:
        """Go back to a state of this environment, or of one made with the same arguments."""
        if not isinstance(state, TextState):
            raise InputError(f"set_state takes what get_state gave, not {reprlib.repr(state)}")
        is_ours = state.observation.startswith(self._prompt(state.problem))
        if not (is_ours and state.attempts_left <= self._attempts):
            raise InputError(
                "that state is of an environment with other arguments; restore a state where it "
                "was taken, or in a like environment"
            )
        self.np_random.bit_generator.state = state.stream
        self._state = state

    def render(self) -> Any:
        return self.get_state().observation if self.render_mode else None

    def _info(self) -> dict[str, Any]:
        return {"problem": self.get_state().problem, "level": self.puzzle.level}

    def _puzzle(self, problem: int) -> Any:
        return self.game.puzzle(problem, self._split, self._level)

    def _prompt(self, problem: int) -> str:
        return self.game.prompt(self._puzzle(problem))


class GrammarText(TextEnv):
    """A language model reads pairs, and writes the grammar behind them."""

    game = GRAMMARS


class CascadeText(TextEnv):
    """A language model reads pairs, and writes replacements that turn the one into the other."""

    game = CASCADES


class PremiseText(TextEnv):
    """A language model reads premises, and copies those that prove a hypothesis."""

    game = PREMISES


def game_of(env_id: str) -> Game[Any]:
    require_choice("text environment", env_id, TEXT_ENVS)
    game: Game[Any] = pkgutil.resolve_name(TEXT_ENVS[env_id].entry_point).game
    return game
