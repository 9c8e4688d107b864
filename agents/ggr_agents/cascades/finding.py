"""From pairs of strings to a cascade."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ggr_agents.records.shipped import shipped_weights
from ggr_agents.solvers.cascades.beam import CascadeSearch, Found
from ggr_agents.solvers.cascades.ranking import ranking_by
from ggr_agents.solvers.cascades.solver import CascadeSolver
from ggr_agents.solvers.deadlines import Deadline
from ggr_agents.solvers.layers import on_one_thread
from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.errors import InputError, require_count, require_positive

MAX_PAIRS, MAX_LETTERS = 20_000, 200
"""The most pairs, and the most letters on a side of one."""
_SAMPLE = 6000  # letters of the inputs that are searched at first; mistakes then join them
_ROOM = 6  # letters by which a word may outgrow both its sides on the way

Replacement = tuple[str, str]


def find_cascade(
    pairs: Iterable[tuple[str, str]] | Mapping[str, str],
    max_rules: int = 20,
    longest: int = 3,
    seconds: float = 2,
    *,
    on_progress: Callable[[int, int], None] = lambda fitted, total: None,
) -> list[Replacement]:
    """Find replacements that, applied in turn, give each input its output.

    Args:
        pairs: Inputs and outputs, as strings.
        max_rules: The most replacements.
        longest: The most characters on either side of one; up to 5.
        seconds: The most time, without compilation. It returns as soon as every pair fits.
        on_progress: Is told how many of the pairs that are being searched fit, and of how many.

    Returns:
        The arguments of `str.replace`, in order. If no cascade is found that fits every pair, it
            is the one that fits most.

    Raises:
        InputError: If a pair is not two strings, or passes a limit, or an argument is out of range.

    Examples:
        >>> find_cascade([("kib", "kih"), ("bat", "hat")])
        [('b', 'h')]
    """
    return search_cascade(pairs, max_rules, longest, seconds, on_progress)[0]


def search_cascade(
    pairs: Iterable[tuple[str, str]] | Mapping[str, str],
    max_rules: int,
    longest: int,
    seconds: float,
    on_progress: Callable[[int, int], None],
) -> tuple[list[Replacement], bool]:
    """What `find_cascade` gives, and whether more time might have fitted more pairs."""
    require_count("max_rules", max_rules)
    require_count("longest", longest, 1, words.LONGEST_GRAM)
    require_positive("seconds", seconds)
    distinct = _checked(pairs.items() if isinstance(pairs, Mapping) else pairs)
    alphabet = ["", *sorted({letter for pair in distinct for side in pair for letter in side})]
    if len(alphabet) > words.MOST_LETTERS:
        raise InputError(
            f"the pairs have over {words.MOST_LETTERS:,} distinct characters; use fewer"
        )
    CascadeSolver.compile()
    ranking = ranking_by(shipped_weights("cascade-open"))
    deadline = Deadline.after(seconds)

    shuffled = random.Random(0).sample(distinct, len(distinct))
    sample = distinct if _first(distinct, _SAMPLE) == distinct else _first(shuffled, _SAMPLE)
    results = []

    def report(found: Found) -> None:
        on_progress(len(sample) - found.wrong, len(sample))

    while True:
        inputs, outputs = _encoded(sample, alphabet)
        search = CascadeSearch(inputs, outputs, max_rules, longest, ranking)
        with on_one_thread():
            found = search.solve(deadline, report)
        rules = [(_spelled(old, alphabet), _spelled(new, alphabet)) for old, new in found.rules]
        unfitted = [(text, output) for text, output in shuffled if applied(rules, text) != output]
        results.append((len(unfitted), rules))
        if found.wrong or not unfitted or deadline.has_passed:
            wrong, best = min(results)
            return best, wrong > 0 and not search.is_exhausted
        sample = sample + _first(unfitted, _SAMPLE // 8)


def require_limits(pairs: int, longest_side: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(f"a cascade is sought for up to {MAX_PAIRS:,} pairs; give a sample")
    if longest_side > MAX_LETTERS:
        raise InputError(f"a pair has over {MAX_LETTERS} characters on a side; split it")


def applied(cascade: Iterable[Replacement], text: str) -> str:
    for old, new in cascade:
        text = text.replace(old, new)
    return text


def _first(pairs: list[Replacement], letters: int) -> list[Replacement]:
    """As many as have so many letters in their inputs."""
    totals = np.cumsum([len(text) for text, _ in pairs])
    return pairs[: max(1, int(np.searchsorted(totals, letters, "right")))]


def _spelled(gram: int, alphabet: list[str]) -> str:
    return "".join(alphabet[letter] for letter in words.letters_of(gram))


def _checked(pairs: Iterable[tuple[str, str]]) -> list[Replacement]:
    distinct: dict[Replacement, None] = {}
    for number, pair in enumerate(pairs, 1):
        is_pair = (
            isinstance(pair, Sequence | np.ndarray) and not isinstance(pair, str) and len(pair) == 2
        )
        if not (is_pair and all(isinstance(side, str) for side in pair)):
            raise InputError(f"pair {number} is {pair!r}; give two strings, (input, output)")
        if max(map(len, pair)) > MAX_LETTERS:
            raise InputError(f"pair {number} has over {MAX_LETTERS} characters on a side; split it")
        distinct[pair[0], pair[1]] = None
        require_limits(len(distinct), 0)
    if not distinct:
        raise InputError("there are no pairs to learn from; give at least one")
    return list(distinct)


def _encoded(pairs: list[Replacement], alphabet: list[str]) -> Array:
    numbers = {letter: number for number, letter in enumerate(alphabet)}
    width = _ROOM + max(len(side) for pair in pairs for side in pair)
    sides = np.zeros((2, len(pairs), width), np.int16)
    for index, pair in enumerate(pairs):
        for rows, side in zip(sides, pair, strict=True):
            rows[index, : len(side)] = [numbers[letter] for letter in side]
    return sides
