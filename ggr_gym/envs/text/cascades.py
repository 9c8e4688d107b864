"""Cascades of replacements, as text."""

import math
import re
from types import MappingProxyType

from rapidfuzz.distance import Levenshtein

from ggr_gym.envs.text.games import Laboratory, Reward, Verdict
from ggr_gym.logic.formulas import ARROW
from ggr_gym.tasks.cascade_puzzles import (
    LONGEST,
    CascadePuzzle,
    Strings,
    cascade_puzzle,
    disputes,
    without_each,
)
from ggr_gym.tasks.task import Split

_RULES = {"one": 1, "two": 2, "four": 4, "eight": 8, "open": 14}
_LONGEST_QUERY = 12
_LONGEST_WORD, _LONGEST_LINE = 200, 100
_SIDE = r"""["'`]?(\w*|∅)["'`]?"""
_RULE = re.compile(rf"{_SIDE}\s*(?:{ARROW.pattern})\s*{_SIDE}[.,;]?")
_PAIR = re.compile(r"^([a-z]+) => ?([a-z]*)$", re.MULTILINE)
_TASK = """\
Write an ordered list of replacements that turns each input below into its output.
It will be tested on new words, so find the replacements that made these pairs.

A replacement has a line of its own:
- `xy -> z` replaces every xy in the word by z, from left to right.
- `x ->` deletes every x.
It replaces 1 to {longest} letters by 0 to {longest}. Each works on the result of the one before.
Use at most {allowed}.

Pairs:
{pairs}

Answer with the replacements in a fenced code block."""


class Cascades(Laboratory[CascadePuzzle]):
    noun = "list"
    answer_line = rf".{{0,12}}(?:{ARROW.pattern})"
    levels = MappingProxyType({name: {"rules": count} for name, count in _RULES.items()})
    usual_levels = tuple(_RULES)
    plain_level = "four"
    limits = MappingProxyType({"rules": (1, 20), "letters": (4, 26), "pairs": (1, 100)})

    def draw(self, index: int, split: Split, level: str, sizes: dict[str, int]) -> CascadePuzzle:
        rules = sizes["rules"]
        usual = {"letters": round(6 + 2 * math.log2(rules)), "pairs": 6 + 4 * rules}
        return cascade_puzzle(index, split, level, **{**usual, **sizes})

    def with_few_pairs(self, puzzle: CascadePuzzle, count: int | None) -> CascadePuzzle:
        """By default, just enough to show each rule at work."""
        words = [word for word, _ in puzzle.shown]
        needs = disputes(puzzle.rules, without_each(puzzle.rules), words)
        first = dict.fromkeys(needs.argmax(axis=1).tolist())
        order = list({**first, **dict.fromkeys(range(len(words)))})
        return puzzle._replace(
            shown=[puzzle.shown[n] for n in sorted(order[: count or len(first)])]
        )

    def inputs(self, puzzle: CascadePuzzle) -> str:
        return f"An input has 1 to {_LONGEST_QUERY} of these letters: {puzzle.letters}."

    def ask(self, puzzle: CascadePuzzle, query: str) -> tuple[CascadePuzzle, str]:
        word = query.strip()
        if not re.fullmatch(f"[{puzzle.letters}]{{1,{_LONGEST_QUERY}}}", word):
            return puzzle, f"That is no input. {self.inputs(puzzle)}"
        output = _applied(puzzle.rules, word)
        shown = list({**dict(puzzle.shown), word: output}.items())
        held_out = [pair for pair in puzzle.held_out if pair[0] != word]
        return puzzle._replace(shown=shown, held_out=held_out), f"{word} => {output}"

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
        is_general = all(_applied(rules, text) == output for text, output in puzzle.held_out)
        # A rule that only mends the word it was written for earns nothing on new ones.
        partial = min(_error_removed(rules, pairs) for pairs in (puzzle.shown, puzzle.held_out))
        score = 1.0 if is_general and not problems else 0.0
        return Verdict(score, 1 - len(problems) / len(puzzle.shown), problems, partial)


CASCADES = Cascades()


def written(rules: Strings) -> str:
    return "\n".join(f"{old} -> {new}".rstrip() for old, new in rules)


def problem_in(prompt: str) -> tuple[Strings, int]:
    """The pairs and the rules allowed, for an agent that is no language model."""
    first = prompt.partition("\nAnswer with")[0]
    return _PAIR.findall(first), int(re.findall(r"Use at most (\d+)", first)[0])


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
