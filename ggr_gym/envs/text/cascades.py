"""Cascades of replacements, as text."""

import random
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ggr_gym.envs.open_cascades.generator import ALPHABET, LONGEST
from ggr_gym.envs.text.games import Game, Reward, Verdict, started
from ggr_gym.logic.formulas import ARROW
from ggr_gym.tasks.task import Split

Strings = Sequence[tuple[str, str]]
_SIZES = {
    "one": {"pairs": 6, "rules": 1, "letters": 6},
    "two": {"pairs": 6, "rules": 2, "letters": 8},
    "four": {"pairs": 8, "rules": 4, "letters": 10},
    "eight": {"pairs": 10, "rules": 8, "letters": 12},
    "open": {"pairs": 12, "rules": 14, "letters": 14},
}
_HELD_OUT = 200
_LONGEST_WORD, _LONGEST_LINE = 200, 100
_SIDE = r"""["'`]?(\w*|∅)["'`]?"""
_RULE = re.compile(rf"{_SIDE}\s*(?:{ARROW.pattern})\s*{_SIDE}[.,;]?")
_PAIR = re.compile(r"^([a-z]+) => ?([a-z]*)$", re.MULTILINE)
_TASK = """\
Write an ordered list of replacements that turns each input below into its output.

A replacement has a line of its own:
- `xy -> z` replaces every xy in the word by z, from left to right.
- `x ->` deletes every x.
It replaces 1 to {longest} letters by 0 to {longest}. Each works on the result of the one before.
Use at most {allowed}.

Pairs:
{pairs}

Answer with the replacements in a fenced code block."""


class CascadePuzzle(NamedTuple):
    level: str
    shown: Strings
    held_out: Strings
    rules: Strings


class Cascades(Game[CascadePuzzle]):
    noun = "list"
    answer_line = rf".{{0,12}}(?:{ARROW.pattern})"
    levels = usual_levels = tuple(_SIZES)

    def draw(self, index: int, split: Split, level: str) -> CascadePuzzle:
        return _draw(index, split, level)

    def prompt(self, puzzle: CascadePuzzle) -> str:
        pairs = "\n".join(f"{text} => {output}" for text, output in puzzle.shown)
        return _TASK.format(longest=LONGEST, allowed=len(puzzle.rules), pairs=pairs)

    def solution(self, puzzle: CascadePuzzle) -> str:
        return written(puzzle.rules)

    def judge(self, answer: str, puzzle: CascadePuzzle, reward: Reward) -> Verdict:
        lines = (line.strip() for line in answer.split("\n") if len(line) <= _LONGEST_LINE)
        found = filter(None, map(_RULE.fullmatch, lines))
        rules = [(each[1], each[2].removeprefix("∅")) for each in found]
        if fault := _fault(rules, len(puzzle.rules)):
            return Verdict(0.0, 0.0, [fault])
        outputs = [_applied(rules, text) for text, _ in puzzle.shown]
        problems = [
            f"{text} should give {wanted or 'nothing'}, but gives {output or 'nothing'}"
            for (text, wanted), output in zip(puzzle.shown, outputs, strict=True)
            if output != wanted
        ]
        # A rule that only mends the word it was written for earns nothing on new ones.
        partial = min(_error_removed(rules, pairs) for pairs in (puzzle.shown, puzzle.held_out))
        score = 0.0 if problems else 1.0
        return Verdict(score, 1 - len(problems) / len(puzzle.shown), problems, partial)


CASCADES = Cascades()


def written(rules: Strings) -> str:
    return "\n".join(f"{old} -> {new}".rstrip() for old, new in rules)


def problem_in(prompt: str) -> tuple[Strings, int]:
    """The pairs and the rules allowed, for an agent that is no language model."""
    first = prompt.partition("\nAnswer with")[0]
    return _PAIR.findall(first), int(re.findall(r"Use at most (\d+)", first)[0])


@lru_cache(maxsize=256)
def _draw(index: int, split: Split, level: str) -> CascadePuzzle:
    batch = started("GGRCascade-Open-v0", index, split=split, **_SIZES[level])
    shown, rules = batch.pairs(), batch.hidden_rules()
    rng = random.Random(index)
    letters = ALPHABET[: _SIZES[level]["letters"]]
    words = ("".join(rng.choices(letters, k=rng.randint(4, 8))) for _ in range(_HELD_OUT))
    return CascadePuzzle(level, shown, [(word, _applied(rules, word)) for word in words], rules)


def _fault(rules: Strings, allowed: int) -> str | None:
    if not rules:
        return "it has no replacement; write each on a line, as in ab -> c"
    if len(rules) > allowed:
        return f"it has {len(rules)} replacements, and at most {allowed} are allowed"
    for old, new in rules:
        if not (0 < len(old) <= LONGEST and len(new) <= LONGEST):
            return f"{old} -> {new} must replace 1 to {LONGEST} letters by 0 to {LONGEST}"
    return None


def _applied(rules: Strings, text: str) -> str:
    for old, new in rules:
        text = text.replace(old, new)[:_LONGEST_WORD]
    return text


def _error_removed(rules: Strings, pairs: Strings) -> float:
    before = sum(Levenshtein.distance(text, output) for text, output in pairs)
    after = sum(Levenshtein.distance(_applied(rules, text), output) for text, output in pairs)
    return max(0.0, 1 - after / before) if before else 0.0
