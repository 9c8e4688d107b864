"""The Gymnasium environment whose observation is a prompt, and whose action is text."""

import reprlib
import string
from typing import Any, NamedTuple

import gymnasium
from gymnasium.spaces import Text

from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.episodes import NotStartedError
from ggr_gym.envs.text import judging, prompts
from ggr_gym.envs.text.spaces import Prompts
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.tasks.puzzles import LEVELS, Puzzle, puzzle
from ggr_gym.tasks.task import SPLITS, Split

_LONGEST_TEXT = 20_000


class TextState(NamedTuple):
    problem: int
    attempts_left: int
    observation: str
    stream: Any = None


class GrammarText(gymnasium.Env[str, str]):
    """A language model reads pairs, and writes the grammar behind them.

    The observation is a prompt, which explains the rule language and shows up to 24 pairs. The
    action is any text. Its last fenced block is the grammar, or all of it if it has none.

    The reward comes with the last answer. It is the share of 20 held-out, longer inputs that the
    grammar derives exactly. The episode ends when the attempts are used, or when the grammar fits
    every shown pair. Until then, the next observation adds the grammar's mistakes on those pairs.
    The last `info` has `score`, `train_accuracy` and `is_success`.

    Args:
        split: `train`, `validation` or `test`. Each has its own endless problems.
        level: `lexicon`, `repetition`, `infix`, `classes` or `nested`. By default they take turns.
        attempts: The answers that an episode may give.
        render_mode: `ansi` renders the prompt.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    problem_count = ENDLESS

    def __init__(
        self,
        split: Split = "train",
        level: str | None = None,
        attempts: int = 1,
        render_mode: str | None = None,
    ) -> None:
        require_choice("split", split, SPLITS)
        require_count("attempts", attempts)
        if level is not None:
            require_choice("level", level, LEVELS)
        if render_mode is not None:
            require_choice("render_mode", render_mode, ["ansi"])
        self._split = split
        self._level = level
        self._attempts = attempts
        self.render_mode = render_mode
        self.observation_space = Prompts(_LONGEST_TEXT, charset=string.printable)
        self.action_space = Text(_LONGEST_TEXT, min_length=0, charset=string.printable)
        self._state: TextState | None = None

    @property
    def puzzle(self) -> Puzzle:
        """The present problem, with its held-out pairs and its grammar."""
        return puzzle(self.get_state().problem, self._split, self._level)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        for option in options or ():
            require_choice("reset option", option, ["problem"])
        problem = options["problem"] if options else int(self.np_random.integers(ENDLESS))
        require_count("problem", problem, 0, ENDLESS - 1)
        shown = puzzle(int(problem), self._split, self._level).shown
        self._state = TextState(int(problem), self._attempts, prompts.prompt(shown))
        return self._state.observation, self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        state = self.get_state()
        if not state.attempts_left:
            raise NotStartedError("the episode has ended; call reset() first")
        if not isinstance(action, str):
            raise InputError(f"an action is text, not {reprlib.repr(action)}")
        verdict = judging.judge(action, self.puzzle)
        if verdict.problems and state.attempts_left > 1:
            text = prompts.revision(self.puzzle.shown, judging.grammar_in(action), verdict.problems)
            self._state = TextState(state.problem, state.attempts_left - 1, text)
            return text, 0.0, False, False, self._info()
        self._state = state._replace(attempts_left=0)
        figures = {"score": verdict.score, "train_accuracy": verdict.train_accuracy}
        info = {**self._info(), **figures, "is_success": verdict.score == 1}
        return state.observation, verdict.score, True, False, info

    def expert_action(self) -> str:
        """The hidden grammar."""
        return f"```\n{self.puzzle.grammar}\n```"

    def get_state(self) -> TextState:
        """The episode as it stands, and the stream that later resets draw from."""
        if self._state is None:
            raise NotStartedError("no episode has begun; call reset() first")
        return self._state._replace(stream=self.np_random.bit_generator.state)

    def set_state(self, state: TextState) -> None:
        """Go back to a state of this environment, or of one made with the same arguments."""
        if not isinstance(state, TextState):
            raise InputError(f"set_state takes what get_state gave, not {reprlib.repr(state)}")
        shown = puzzle(state.problem, self._split, self._level).shown
        is_ours = state.observation.startswith(prompts.prompt(shown))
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
