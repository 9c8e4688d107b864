"""Answers that need no reasoning earn next to nothing, on every level and under both rewards."""

from statistics import fmean

import pytest
from rapidfuzz.distance import Postfix, Prefix

from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text.env import game_of

GRAMMAR, CASCADE, PREMISE = TEXT_ENVS


def grammar_tricks(puzzle):
    pairs = [(" ".join(text), " ".join(output)) for text, output in puzzle.shown.items()]
    table = [f"T({text}) = {output}" for text, output in pairs]
    return {
        "a table": table,
        "the first four pairs": table[:4],
        "the words that are shown alone": [line for line in table if line.count(" ") == 2],
        "the input": ["T($x) = $x"],
        "a constant": [f"T($x) = {pairs[0][1]}"],
        "one symbol for each word": [f"T($x:word) = {pairs[0][1]}", "T($x:word $y) = T($x) T($y)"],
    }


def difference(text, output):
    start = Prefix.similarity(text, output)
    end = Postfix.similarity(text[start:], output[start:])
    return f"{text[start : len(text) - end]} -> {output[start : len(output) - end]}"


def cascade_tricks(puzzle):
    changed = [(text, output) for text, output in puzzle.shown if text != output]
    differences = list(dict.fromkeys(difference(*pair) for pair in changed))
    allowed = len(puzzle.rules)
    return {
        "a table": [f"{text} -> {output}" for text, output in changed][:allowed],
        "one pair's difference": differences[:1],
        "the shortest difference": [min(differences, key=len)],
        "as many differences as allowed": differences[:allowed],
        "no change": ["a -> a"],
    }


def premise_tricks(puzzle):
    base, hypothesis = puzzle.question.base, puzzle.question.hypothesis
    premises = list(map(base.spell, base.premises))
    near = [base.spell(each) for each in base.premises if {*each.terms} & {*hypothesis.terms}]
    return {
        "the first two": premises[:2],
        "the last three": premises[-3:],
        "all": premises,
        "the hypothesis": [base.spell(hypothesis)],
        "those that share a term with it": near,
        "the first two of those": near[:2],
    }


TRICKS = {GRAMMAR: grammar_tricks, CASCADE: cascade_tricks, PREMISE: premise_tricks}


@pytest.mark.parametrize(
    ("env_id", "level"), [(each, level) for each in TEXT_ENVS for level in game_of(each).levels]
)
def test_no_trick_earns_much(env_id, level):
    game = game_of(env_id)
    earned = {}
    for problem in range({GRAMMAR: 6, CASCADE: 30, PREMISE: 150}[env_id]):
        puzzle = game.puzzle(problem, "validation", level)
        for name, lines in TRICKS[env_id](puzzle).items():
            verdict = game.verdict("\n".join(lines), puzzle, "graded")
            assert verdict.reward("graded") >= verdict.reward("exact")
            earned.setdefault(name, []).append(verdict.reward("graded"))
    assert {name: fmean(each) for name, each in earned.items() if fmean(each) > 0.15} == {}
