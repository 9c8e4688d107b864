"""The ways in which a rule's pattern fits an input, in the order that derivation tries them."""

from collections.abc import Callable, Generator, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, Call, Variable, substitute, variables_in
from ggr_gym.text import Tokens, join

MAX_WORK = 1_000_000
"""Steps for one input. A step is a span tried, or `TOKENS_PER_STEP` tokens handled."""
TOKENS_PER_STEP = 50

Search = Generator[Tokens, bool, Assignment | None]
"""Yields the input of each call, is sent whether the call succeeds, and returns a match."""


class Work:
    """The steps left for one input."""

    def __init__(self, text: Tokens, steps: int = MAX_WORK) -> None:
        self._text, self._steps = text, steps
        self._left: float = steps

    def spend(self, tokens: int) -> None:
        self._left -= 1 + tokens / TOKENS_PER_STEP
        if self._left < 0:
            raise WorkLimitError(
                f"gave up on {join(self._text)[:60]!r} after {self._steps:,} steps; "
                "shorten the input, or anchor the rules' variables with tokens or classes"
            )


class _Step(NamedTuple):
    """A variable of the pattern, with the tokens that follow it."""

    variable: Variable
    then: Tokens
    repeated: bool
    least_after: int
    most_after: int
    calls: tuple[Call, ...]  # those whose last variable this step binds
    live: tuple[str, ...]  # earlier variables on which this step or a later one depends


class Matcher:
    """A rule's pattern, prepared for matching."""

    def __init__(self, rule: Rule) -> None:
        self.literals = frozenset(s for s in rule.pattern if isinstance(s, str))
        variables: list[Variable] = []
        runs: list[Tokens] = [()]  # the tokens before, between and after the variables
        for is_token, group in groupby(rule.pattern, lambda symbol: isinstance(symbol, str)):
            symbols = tuple(group)
            if is_token:
                runs[-1] = substitute(symbols, {})
            else:
                variables += [s for s in symbols if isinstance(s, Variable)]
                runs += [()] * len(symbols)
        ready = {
            call: max(map(variables.index, variables_in([call])), default=-1) for call in rule.calls
        }
        self._prefix = runs[0]
        self._constant_calls = [substitute(c.argument, {}) for c in ready if ready[c] < 0]
        self._steps = []
        for i, variable in enumerate(variables):
            tokens_after = sum(map(len, runs[i + 1 :]))
            needed = variables_in([*variables[i:], *(c for c in ready if ready[c] >= i)])
            step = _Step(
                variable,
                then=runs[i + 1],
                repeated=variable in variables[:i],
                least_after=tokens_after + sum(v.shortest for v in variables[i + 1 :]),
                most_after=tokens_after + sum(v.longest for v in variables[i + 1 :]),
                calls=tuple(call for call in ready if ready[call] == i),
                live=tuple(v.name for v in needed if v in variables[:i]),
            )
            self._steps.append(step)

    def search(self, text: Tokens, work: Work, found: list[Assignment] | None = None) -> Search:
        """Find the first assignment whose calls all succeed, or add every one to `found`.

        A call is made as soon as its variables are bound, and a dead end is entered once. So the
        work does not grow exponentially with the variables when calls are substrings of A.
        """
        if text[: len(self._prefix)] != self._prefix:
            return None
        if not self._steps and len(text) > len(self._prefix):
            return None
        for call in self._constant_calls:
            if not (yield call):
                return None
        bound: dict[str, Tokens] = {}
        seen = set()
        stack = [iter([len(self._prefix)])]  # where the next step may start, for each depth
        while stack:
            start, depth = next(stack[-1], None), len(stack) - 1
            if start is None:
                stack.pop()
                continue
            for pending in self._steps[depth - 1].calls if depth else ():
                if not (yield substitute(pending.argument, bound)):
                    break
            else:
                if depth == len(self._steps):
                    if found is None:
                        return bound
                    found.append(dict(bound))
                    continue
                step = self._steps[depth]
                state = (depth, start, *[bound[name] for name in step.live])
                if found is not None or state not in seen:
                    seen.add(state)
                    stack.append(_bind(step, text, start, bound, work))
        return None

    def first(self, text: Tokens, succeeds: Callable[[Tokens], bool]) -> Assignment | None:
        """The first assignment for which `succeeds` accepts the input of every call."""
        return _drive(self.search(text, Work(text)), succeeds)

    def every(self, text: Tokens) -> list[Assignment]:
        """All assignments that turn the pattern into `text`."""
        found: list[Assignment] = []
        _drive(self.search(text, Work(text), found), lambda _: True)
        return found


@lru_cache(maxsize=4096)
def matcher(rule: Rule) -> Matcher:
    return Matcher(rule)


def _drive(search: Search, succeeds: Callable[[Tokens], bool]) -> Assignment | None:
    try:
        call = next(search)
        while True:
            call = search.send(succeeds(call))
    except StopIteration as finished:
        assignment: Assignment | None = finished.value
        return assignment


def _bind(
    step: _Step, text: Tokens, start: int, bound: dict[str, Tokens], work: Work
) -> Iterator[int]:
    """Bind the step's variable to each span that fits, longest first, and yield what follows."""
    variable, then = step.variable, step.then
    last = min(start + variable.longest, len(text) - step.least_after)
    first = max(start + variable.shortest, len(text) - step.most_after)
    if variable.token_class.members is not None:
        last = next((i for i in range(start, last) if text[i] not in variable.token_class), last)
    work.spend(max(0, last - start))
    for end in range(last, first - 1, -1):
        if then and (text[end] != then[0] or text[end : end + len(then)] != then):
            continue
        work.spend(end - start)
        if not step.repeated:
            bound[variable.name] = text[start:end]
        elif bound[variable.name] != text[start:end]:
            continue
        yield end + len(then)
