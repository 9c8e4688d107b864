"""Scoring any text as a grammar, in bounded time. The text is parsed as rules, and never run."""

import re
from typing import NamedTuple

from ggr_gym.errors import GGRError, InputError
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.puzzles import Pairs, Puzzle
from ggr_gym.text import Tokens

LONGEST_GRAMMAR = 8000
"""In characters. The text around a fenced block may have any length."""
_FENCE = re.compile(r"(?:`{3,}|~{3,})(?:[\w+-]{0,20}[ \t]{0,20}\n)?")  # and a language's name
_TOKENS_QUOTED = 40


class Verdict(NamedTuple):
    score: float
    """Exact match on the held-out pairs."""
    train_accuracy: float
    problems: list[str]
    """The error in the grammar, or its mistakes on the shown pairs."""


class _Hasty(Deriver):
    max_work = 20_000
    max_output = 2000


def grammar_in(answer: str) -> str:
    """The last fenced block, or else all of the text. An open block runs to the end.

    >>> grammar_in("Try:\\n```ggr\\nT(a) = A\\n```\\nDone.")
    'T(a) = A'
    """
    parts = _FENCE.split(answer.replace("\r\n", "\n"))
    blocks = [block for block in parts[1::2] if block.strip()]
    return (blocks[-1] if blocks else answer).strip()


def judge(answer: str, puzzle: Puzzle) -> Verdict:
    try:
        deriver = _read(grammar_in(answer))
        wrong, unseen = _mistakes(deriver, puzzle.shown), _mistakes(deriver, puzzle.held_out)
    except GGRError as error:
        return Verdict(0.0, 0.0, [str(error)])
    problems = [
        f"{' '.join(text)} should give {' '.join(puzzle.shown[text])}, but {outcome}"
        for text, outcome in wrong.items()
    ]
    score, seen = 1 - len(unseen) / len(puzzle.held_out), 1 - len(wrong) / len(puzzle.shown)
    return Verdict(score, seen, problems)


def _read(text: str) -> Deriver:
    if len(text) > LONGEST_GRAMMAR:
        raise InputError(f"the grammar has over {LONGEST_GRAMMAR:,} characters; shorten it")
    grammar = Grammar.parse(text)
    return _Hasty(grammar.rules, format=grammar.format)


def _mistakes(deriver: Deriver, pairs: Pairs) -> dict[Tokens, str]:
    found = {}
    for (text, right), given in zip(pairs.items(), deriver.outputs(list(pairs)), strict=True):
        if isinstance(given, GGRError):
            found[text] = "its derivation does not end"
        elif given is None:
            found[text] = "no rule derives it"
        elif given != right:
            found[text] = f"gives {' '.join(given[:_TOKENS_QUOTED]) or 'nothing'}"
    return found
