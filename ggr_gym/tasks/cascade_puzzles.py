"""Cascade puzzles: pairs that determine some hidden replacements, and new words to test them on."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.errors import InputError
from ggr_gym.tasks.task import Split

Strings = Sequence[tuple[str, str]]
"""Pairs of words, or the two sides of some replacements."""
LONGEST = 3
"""The most letters on a side of a replacement."""
# The letters that a replacement keeps before and after those that it changes. The first rule always
# keeps some, or the difference within one pair would be the answer.
_CONTEXTS = (1, 0), (0, 1), (1, 1), (2, 0), (0, 2)
_WITHOUT_CONTEXT, _FED = 0.3, 0.5  # the chances for each later rule
_HELD_OUT, _CANDIDATES = 200, 400
_LONGEST_OUTPUT = 24
_DRAWS = 1000


class CascadePuzzle(NamedTuple):
    level: str
    shown: Strings
    held_out: Strings
    rules: Strings
    letters: str


@lru_cache(maxsize=256)
def cascade_puzzle(
    index: int, split: Split, level: str, rules: int, letters: int, pairs: int
) -> CascadePuzzle:
    """The pairs are those that refute most rivals. One that is left disputes no held-out word.

    >>> drawn = cascade_puzzle(0, "train", "one", rules=1, letters=6, pairs=10)
    >>> all(rewritten(drawn.rules, [word]) == [output] for word, output in drawn.held_out)
    True
    """
    rng = random.Random(f"cascade {split} {rules} {letters} {index}")
    alphabet = ascii_lowercase[:letters]
    hidden, words = _draw(rules, alphabet, rng)
    outputs = rewritten(hidden, words)
    differs = disputes(hidden, list(rivals(hidden, alphabet)), words)
    chosen = _most_telling(differs[:, _HELD_OUT:], pairs) + _HELD_OUT
    is_left = ~differs[:, chosen].any(axis=1)
    settled = np.flatnonzero(~differs[is_left, :_HELD_OUT].any(axis=0))
    shown, held_out = ([(words[n], outputs[n]) for n in each] for each in (chosen, settled))
    return CascadePuzzle(level, rng.sample(shown, len(shown)), held_out, hidden, alphabet)


def rewritten(rules: Strings, words: Sequence[str]) -> list[str]:
    text = " ".join(words)  # one call for all the words is far quicker
    for old, new in rules:
        text = text.replace(old, new)
    return text.split(" ")


def disputes(rules: Strings, others: Sequence[Strings], words: Sequence[str]) -> Array:
    """For each other cascade and each word, whether it gives another output than `rules`."""
    outputs = np.array([rewritten(each, words) for each in [rules, *others]], object)
    return np.asarray(outputs[1:] != outputs[0])


def without_each(rules: Strings) -> list[Strings]:
    return [[*rules[:place], *rules[place + 1 :]] for place in range(len(rules))]


def rivals(rules: Strings, alphabet: str) -> Iterator[Strings]:
    """The cascade with one rule dropped, moved, or given a letter more or less of context."""
    yield from without_each(rules)
    for place, rest in enumerate(without_each(rules)):
        for later in range(place + 1, len(rules)):
            yield [*rest[:later], rules[place], *rest[later:]]
        for rule in _in_other_contexts(*rules[place], alphabet):
            yield [*rest[:place], rule, *rest[place:]]


def word_around(rules: Strings, alphabet: str, rng: random.Random) -> str:
    """It holds what one or two rules replace, or nearly so."""
    word = "".join(rng.choices(alphabet, k=rng.randint(1, 4)))
    for old, _ in rng.choices(rules, k=rng.randint(1, min(2, len(rules)))):
        planted = list(old)
        if rng.random() < 1 / 2:
            planted[rng.randrange(len(old))] = rng.choice(alphabet)
        place = rng.randint(0, len(word))
        word = word[:place] + "".join(planted) + word[place:]
    return word


def _draw(count: int, alphabet: str, rng: random.Random) -> tuple[Strings, list[str]]:
    """Rules of which none can be spared, and words that try them."""
    for _ in range(_DRAWS):
        rules: list[tuple[str, str]] = []
        while len(rules) < count:
            rules.append(_draw_rule(rules, alphabet, rng))
        drawn = (word_around(rules, alphabet, rng) for _ in range(2 * (_HELD_OUT + _CANDIDATES)))
        distinct = list(dict.fromkeys(drawn))
        outputs = zip(distinct, rewritten(rules, distinct), strict=True)
        words = [word for word, output in outputs if len(output) <= _LONGEST_OUTPUT]
        words = words[: _HELD_OUT + _CANDIDATES]
        is_needed = disputes(rules, without_each(rules), words[:_HELD_OUT]).any(axis=1)
        if is_needed.all() and len(words) > 3 * _HELD_OUT // 2:
            return rules, words
    raise InputError(f"{len(alphabet)} letters are too few for {count} rules; raise letters")


def _draw_rule(earlier: Strings, alphabet: str, rng: random.Random) -> tuple[str, str]:
    def letters(least: int, most: int) -> str:
        return "".join(rng.choices(alphabet, k=rng.randint(least, most)))

    before, after = rng.choice(_CONTEXTS)
    if earlier and rng.random() < _WITHOUT_CONTEXT:
        before = after = 0
    room = LONGEST - before - after
    while True:
        old = letters(max(2, before + after + 1), LONGEST)
        if earlier and rng.random() < _FED:  # it starts with what an earlier rule writes
            fed = rng.choice(earlier)[1][-2:]
            old = fed + old[len(fed) :]
        changed, written = old[before : len(old) - after], letters(0, room)
        if changed[:1] != written[:1] and changed[-1:] != written[-1:]:
            return old, old[:before] + written + old[len(old) - after :]


def _in_other_contexts(old: str, new: str, alphabet: str) -> Iterator[tuple[str, str]]:
    if len(old) > 1 and old[0] == new[:1]:
        yield old[1:], new[1:]
    if len(old) > 1 and old[-1] == new[-1:]:
        yield old[:-1], new[:-1]
    if max(len(old), len(new)) < LONGEST:
        for letter in alphabet:
            yield letter + old, letter + new
            yield old + letter, new + letter


def _most_telling(differs: Array, count: int) -> Array:
    """The words that refute most rivals. Once all are refuted, each is refuted again."""
    chosen: list[int] = []
    refuted = np.zeros(len(differs))
    for _ in range(min(count, differs.shape[1])):
        worth = 0.01**refuted @ differs
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        refuted += differs[:, chosen[-1]]
    return np.array(chosen)
