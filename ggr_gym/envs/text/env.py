"""The Gymnasium environments whose observation is a prompt, and whose action is text."""

import inspect
import pkgutil
import reprlib
import string
import warnings
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Text

from ggr_gym.envs.core.episodes import NotStartedError
from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text import prompts
from ggr_gym.envs.text.answers import tagged
from ggr_gym.envs.text.cascades import CASCADES
from ggr_gym.envs.text.games import REWARDS, Game, Laboratory, Level, Reward, drawn_size
from ggr_gym.envs.text.grammars import GRAMMARS
from ggr_gym.envs.text.premises import PREMISES
from ggr_gym.envs.text.spaces import Prompts
from ggr_gym.errors import InputError, require_choice, require_count, require_flag
from ggr_gym.tasks.task import SPLITS, Split

_LONGEST_TEXT = 20_000
_LONGEST_LINE = 800  # that one more pair adds to a prompt
_MOST_QUERIES = 100
_SPARE_TURNS = 4  # for drafts, beside two turns for each query
_IDLE = ("forgiving", "scaled", "threads")


class TextState(NamedTuple):
    problem: int
    attempts_left: int
    observation: str
    stream: Any = None
    asked: tuple[str, ...] = ()
    experiments: int = 0
    """The turns that have been spent on queries and drafts."""


class TextEnv(gymnasium.Env[str, str]):
    """The observation is a prompt, and the action is any text.

    The reward comes with the last answer. The episode ends when the attempts are used, or when the
    prompt shows nothing wrong with the answer. Until then, the next observation adds its mistakes.
    Each observation is a whole prompt, and `info["message"]` has only what is new, for a chat. The
    last `info` has `score`, which is the exact reward, `train_accuracy` and `is_success`.

    Args:
        split: `train`, `validation` or `test`. Each has its own endless problems.
        level: One of the environment's, or a list that take turns. By default the usual ones do.
        attempts: The answers that an episode may give.
        render_mode: `ansi` renders the prompt.
        reward: `exact`, or `graded`, which also pays for a part of the solution.
        queries: The inputs whose outputs the player may ask for. It then sees few pairs at first.
        first_problem: The first number that a reset draws.
        num_problems: How many numbers it draws from. The default is all.
        scored: Whether the last `info` has `score`.
        sizes: Those of the environment's generator, each a number or a range such as `(3, 5)`.
    """

    game: Game[Any]
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012
    problem_count = ENDLESS

    def __init__(
        self,
        split: Split = "train",
        level: Level = None,
        attempts: int = 1,
        render_mode: str | None = None,
        reward: Reward = "exact",
        queries: int = 0,
        first_problem: int = 0,
        num_problems: int | None = None,
        scored: bool = True,
        **sizes: Any,
    ) -> None:
        require_choice("split", split, SPLITS)
        require_count("attempts", attempts)
        require_choice("render_mode", render_mode or "ansi", ["ansi"])
        require_choice("reward", reward, REWARDS)
        require_count("queries", queries, 0, _MOST_QUERIES)
        require_count("first_problem", first_problem, 0, ENDLESS - 1)
        if num_problems is not None:
            require_count("num_problems", num_problems, 1, ENDLESS - first_problem)
        require_flag("scored", scored)
        if queries and not isinstance(self.game, Laboratory):
            raise InputError(
                "every premise is shown, so there is nothing to ask; leave out queries"
            )
        self._sizes = self._checked(sizes)
        self._levels = self.game.turns(level, self._sizes)
        self._first_pairs = self._sizes.pop("pairs", None) if queries else None
        self._reward = reward
        self._split = split
        self._attempts = attempts
        self._queries = queries
        self._problems = range(first_problem, ENDLESS)[:num_problems]
        self._scored = scored
        self.render_mode = render_mode
        pairs = int(np.max(sizes.get("pairs", 0))) + queries
        longest = _LONGEST_TEXT + _LONGEST_LINE * (pairs + queries)
        self.observation_space = Prompts(longest, charset=string.printable)
        self.action_space = Text(_LONGEST_TEXT, min_length=0, charset=string.printable)
        self._state: TextState | None = None

    @property
    def puzzle(self) -> Any:
        """The present problem with its solution, and the pairs that are known so far."""
        return self._puzzle(self.get_state())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        for option in options or ():
            require_choice("reset option", option, ["problem"])
        if options:
            problem = options["problem"]
        else:
            problem = self._problems[self.np_random.integers(len(self._problems))]
        require_count("problem", problem, 0, ENDLESS - 1)
        state = TextState(int(problem), self._attempts, "")
        observation, *_, info = self._go_on(state, "")
        return observation, {**info, "message": self._task(state)}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        state = self.get_state()
        if not state.attempts_left:
            raise NotStartedError("the episode has ended; call reset() first")
        if not isinstance(action, str):
            raise InputError(f"an action is text, not {reprlib.repr(action)}")
        queries, drafts = tagged(action, "ask"), tagged(action, "try")
        if (queries or drafts) and self._may_experiment(state):
            return self._experiment(state, queries, drafts)
        verdict = self.game.verdict(action, self.puzzle, self._reward)
        if verdict.problems and state.attempts_left > 1:
            message = prompts.revision(
                self.game.noun, self.game.answer_in(action), verdict.problems
            )
            return self._go_on(state._replace(attempts_left=state.attempts_left - 1), message)
        self._state = state._replace(attempts_left=0)
        info = self._info("")
        info.update(train_accuracy=verdict.train_accuracy, is_success=verdict.score == 1)
        if self._scored:
            info["score"] = verdict.score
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
        is_ours = state.observation.startswith(self._task(state))
        if not (is_ours and state.attempts_left <= self._attempts):
            raise InputError(
                "that state is of an environment with other arguments; restore a state where it "
                "was taken, or in a like environment"
            )
        self.np_random.bit_generator.state = state.stream
        self._state = state

    def render(self) -> Any:
        return self.get_state().observation if self.render_mode else None

    def _checked(self, sizes: dict[str, Any]) -> dict[str, Any]:
        """Without the arguments that every environment takes, and that mean nothing for text."""
        for name in sizes:
            if name == "task":
                raise InputError("a text environment makes its own problems; give level or sizes")
            if name in _IDLE:
                warnings.warn(f"{name} has no effect on text; leave it out", stacklevel=1)
            else:
                own = inspect.signature(type(self)).parameters.keys() - {"sizes"}
                require_choice("argument", name, [*self.game.limits, *sorted(own)])
        return {name: size for name, size in sizes.items() if name not in _IDLE}

    def _may_experiment(self, state: TextState) -> bool:
        return self._queries > 0 and state.experiments < 2 * self._queries + _SPARE_TURNS

    def _experiment(
        self, state: TextState, queries: list[str], drafts: list[str]
    ) -> tuple[str, float, bool, bool, dict[str, Any]]:
        assert isinstance(self.game, Laboratory)
        allowed = queries[: self._queries - len(state.asked)]
        puzzle = self.puzzle
        lines = []
        for query in allowed:
            puzzle, line = self.game.ask(puzzle, query)
            lines.append(line)
        if len(allowed) < len(queries):
            lines.append("You have no queries left.")
        if drafts:
            lines.append(prompts.mistakes(self.game.verdict(drafts[-1], puzzle, "exact").problems))
        state = state._replace(asked=(*state.asked, *allowed), experiments=state.experiments + 1)
        if not self._may_experiment(state):
            lines.append("You have no experiments left, so give your answer.")
        return self._go_on(state, "\n".join(lines))

    def _go_on(
        self, state: TextState, message: str
    ) -> tuple[str, float, bool, bool, dict[str, Any]]:
        tags = prompts.TAGS if self._may_experiment(state) else ""
        observation = "\n\n".join(filter(None, [self._task(state), tags, message]))
        self._state = state._replace(observation=observation)
        return observation, 0.0, False, False, self._info(message)

    def _info(self, message: str) -> dict[str, Any]:
        return {"problem": self.get_state().problem, "level": self.puzzle.level, "message": message}

    def _puzzle(self, state: TextState) -> Any:
        puzzle = self.game.puzzle(state.problem, self._split, self._levels, self._sizes)
        if not (self._queries and isinstance(self.game, Laboratory)):
            return puzzle
        count = drawn_size("pairs", self._first_pairs, state.problem) if self._first_pairs else None
        puzzle = self.game.with_few_pairs(puzzle, count)
        for query in state.asked:
            puzzle, _ = self.game.ask(puzzle, query)
        return puzzle

    def _task(self, state: TextState) -> str:
        """The prompt, without the way to write experiments, which a trainer's tools may replace."""
        puzzle = self._puzzle(state)
        task = self.game.prompt(puzzle)
        if not (self._may_experiment(state) and isinstance(self.game, Laboratory)):
            return task
        left = self._queries - len(state.asked)
        return f"{task}\n\n{prompts.experiments(self.game.inputs(puzzle), left)}"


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
