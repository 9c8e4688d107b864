"""A first foothold in data that shows no phrase alone: two guesses that the data can confirm."""

from collections import defaultdict, deque
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from ggr_gym.text import Tokens

_EXAMPLES = 3000
_EQUATIONS = 500
_SEEDS = 2
_MIN_CONFIRMED = 3
_MAX_LENGTH = 128
_TIMES = range(8, 1, -1)
_MIN_REPEATED = 8
_AGREEMENT = 0.9


class _Equation(NamedTuple):
    """T(first) T(second) = output."""

    first: Tokens
    second: Tokens
    output: Tokens


class _Solution(NamedTuple):
    merit: int
    values: dict[Tokens, Tokens]


def guess(known: Mapping[Tokens, Tokens]) -> dict[Tokens, Tokens]:
    """The outputs of unseen phrases. `known` is shortest first."""
    values = {**_repeated(known), **_joined(known)}
    return {phrase: value for phrase, value in values.items() if phrase not in known}


def _repeated(known: Mapping[Tokens, Tokens]) -> dict[Tokens, Tokens]:
    """Suppose that a first or last token repeats the rest. Nearly all its outputs must agree."""
    uses: dict[tuple[int, str], dict[Tokens, Tokens]] = defaultdict(dict)
    for text, output in islice(known.items(), _EXAMPLES):
        if len(text) > 1 and output:
            uses[0, text[0]][text[1:]] = uses[-1, text[-1]][text[:-1]] = output
    values: dict[Tokens, Tokens] = {}
    for outputs in uses.values():
        for times in _TIMES if len(outputs) >= _MIN_REPEATED else ():
            parts = {rest: whole[: len(whole) // times] for rest, whole in outputs.items()}
            fitting = {rest: part for rest, part in parts.items() if part * times == outputs[rest]}
            agreeing = sum(known.get(rest, part) == part for rest, part in fitting.items())
            if agreeing >= _AGREEMENT * len(outputs):
                values.update(fitting)
                break
    return values


def _joined(known: Mapping[Tokens, Tokens]) -> dict[Tokens, Tokens]:
    """Suppose that a token joins two phrases, whose outputs follow each other.

    One guessed output then gives its partners', and theirs in turn. A wrong guess soon contradicts
    itself, and a right one comes round to examples whose two parts it has already solved.
    """
    cuts: dict[str, list[tuple[Tokens, int]]] = defaultdict(list)
    for text, output in islice(known.items(), _EXAMPLES):
        for at in range(1, len(text) - 1) if len(output) <= _MAX_LENGTH else ():
            if text.count(text[at]) == 1:
                cuts[text[at]].append((text, at))
    values: dict[Tokens, Tokens] = {}
    explained: set[Tokens] = set()
    for token in sorted(cuts, key=lambda token: -len(cuts[token])):
        left = [(text, at) for text, at in cuts[token] if text not in explained]
        forward = [_Equation(t[:at], t[at + 1 :], known[t]) for t, at in left[:_EQUATIONS]]
        backward = [_Equation(second, first, output) for first, second, output in forward]
        if solution := _best(forward, known) or _best(backward, known):
            values = {**solution.values, **values}
            explained.update(text for text, _ in left)
    return values


def _best(equations: list[_Equation], known: Mapping[Tokens, Tokens]) -> _Solution | None:
    uses: dict[Tokens, list[_Equation]] = defaultdict(list)
    for equation in equations:
        for phrase in {equation.first, equation.second}:
            uses[phrase].append(equation)
    solutions: list[_Solution] = []
    for seed in sorted(uses, key=lambda phrase: -len(uses[phrase]))[:_SEEDS]:
        first, _, output = min(uses[seed], key=lambda equation: len(equation.output))
        for length in range(1, len(output)) if len(uses[seed]) > 1 else ():
            value = output[:length] if seed == first else output[-length:]
            is_new = all(each.values.get(seed) != value for each in solutions)
            if is_new and (solution := _propagate(uses, known, seed, value)):
                solutions.append(solution)
    solutions.sort(key=lambda each: -each.merit)
    is_clear = len(solutions) == 1 or (solutions and solutions[0].merit > solutions[1].merit)
    return solutions[0] if is_clear and 2 * solutions[0].merit > len(equations) else None


def _propagate(
    uses: Mapping[Tokens, list[_Equation]],
    known: Mapping[Tokens, Tokens],
    seed: Tokens,
    value: Tokens,
) -> _Solution | None:
    values, pending, seen = {seed: value}, deque([seed]), set()
    confirmed = conflicts = 0
    while pending:
        phrase = pending.popleft()
        for equation in uses[phrase]:
            if equation in seen:
                continue
            seen.add(equation)
            first, second, output = equation
            cut = len(values[first]) if phrase == first else len(output) - len(values[second])
            halves = [(first, output[:cut]), (second, output[cut:])]
            fits = all(values.get(part, v) == v == known.get(part, v) for part, v in halves)
            if not (fits and 0 < cut < len(output)):
                conflicts += 1
                if conflicts > 5 + len(seen) / 3:
                    return None
                continue
            new = [each for each, _ in halves if each not in values]
            confirmed += not new
            values.update(halves)
            pending += new
    is_sure = confirmed >= max(_MIN_CONFIRMED, conflicts)
    return _Solution(len(seen) - 2 * conflicts, values) if is_sure else None
