"""Scoring any text as a grammar, in bounded time. The text is parsed as rules, and never run."""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

from ggr_gym.envs.text import prompts
from ggr_gym.envs.text.games import Game, Reward, Verdict, started
from ggr_gym.errors import GGRError, InputError
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.symbols import MAIN
from ggr_gym.tasks.puzzles import LEVELS, Pairs, Puzzle, puzzle
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokens

LONGEST_GRAMMAR = 8000
"""In characters. The text around a fenced block may have any length."""
_TOKENS_QUOTED = 40
_SHOWN_BESIDE_WORDS = 16
_BRIEF, _LISTING = 0.4, 0.8  # of the pairs' size: a grammar between them earns less and less
_RULE = r"\w+ ?\(.*\) *=|class .*="


class Grammars(Game[Puzzle]):
    noun = "grammar"
    answer_line = r"(?:[-*\d.)]+ )?(?:T ?\(|\w+\(|class )|.*[-=]>"
    levels = ("words", *LEVELS, "open")
    usual_levels = LEVELS

    def draw(self, index: int, split: Split, level: str) -> Puzzle:
        if level == "words":
            return _with_words_shown(puzzle(index, split, "lexicon"))
        return _open(index, split) if level == "open" else puzzle(index, split, level)

    def prompt(self, puzzle: Puzzle) -> str:
        return prompts.prompt(puzzle.shown, may_copy=puzzle.level == "open")

    def solution(self, puzzle: Puzzle) -> str:
        return str(puzzle.grammar)

    def judge(self, answer: str, puzzle: Puzzle, reward: Reward) -> Verdict:
        verdict = _exact(answer, puzzle)
        if reward == "exact" or verdict.score == 1:
            return verdict
        rules = "\n".join(line for line in answer.split("\n") if re.match(_RULE, line.strip()))
        for text in (answer, rules):  # prose among the rules costs only the exact score
            with suppress(GGRError):
                return _graded(verdict, _read(text), puzzle)
        return verdict


GRAMMARS = Grammars()


def grammar_in(text: str) -> str:
    return GRAMMARS.answer_in(text)


def judge(text: str, puzzle: Puzzle) -> Verdict:
    return GRAMMARS.verdict(text, puzzle, "exact")


def _with_words_shown(drawn: Puzzle) -> Puzzle:
    words = {rule.pattern: rule.output for rule in drawn.grammar if not rule.variables}
    shown = dict([*words.items(), *drawn.shown.items()][:_SHOWN_BESIDE_WORDS])
    return drawn._replace(level="words", shown=shown)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _open(index: int, split: Split) -> Puzzle:
    batch = started("GGRGrammarInduction-Open-v0", index, split=split)
    return Puzzle("open", batch.data(), batch.held_out(), batch.hidden_grammar())


class _Hasty(Deriver):
    max_work = 20_000
    max_output = 2000


def _exact(answer: str, puzzle: Puzzle) -> Verdict:
    try:
        deriver = _read(answer)
        wrong, unseen = _mistakes(deriver, puzzle.shown), _mistakes(deriver, puzzle.held_out)
    except GGRError as error:
        return Verdict(0.0, 0.0, [str(error)])
    problems = [
        f"{' '.join(text)} should give {' '.join(puzzle.shown[text])}, but {outcome}"
        for text, outcome in wrong.items()
    ]
    score, seen = 1 - len(unseen) / len(puzzle.held_out), 1 - len(wrong) / len(puzzle.shown)
    return Verdict(score, seen, problems)


def _graded(verdict: Verdict, deriver: Deriver, puzzle: Puzzle) -> Verdict:
    """Half for the words, and half for the phrases of held-out inputs that are not shown."""
    listing = sum(len(text) + len(output) for text, output in puzzle.shown.items())
    size = sum(rule.size for rule in deriver.rules)
    brevity = min(1.0, max(0.0, (_LISTING - size / listing) / (_LISTING - _BRIEF)))
    truth = Deriver(puzzle.grammar.rules, format=puzzle.grammar.format)
    steps = (step for text in puzzle.held_out for step in truth.steps(text))
    phrases = {s.input: s.output for s in steps if truth.rules[s.rule].function == MAIN}
    probes = {t: output for t, output in phrases.items() if len(t) == 1 or t not in puzzle.shown}
    given = dict(zip(probes, deriver.outputs(list(probes)), strict=True))
    # An output that is also given for an input with another is a guess, and earns nothing.
    meanings = Counter(each for each, _ in {(given[t], probes[t]) for t in probes if len(t) == 1})
    right = {text for text in probes if given[text] == probes[text] and meanings[given[text]] <= 1}
    words = {text for text in probes if len(text) == 1}
    share = len(right & words) / len(words) + len(right - words) / len(probes.keys() - words)
    problems = verdict.problems
    if brevity < 1 / 2:
        problems = ["it is about as long as the pairs; write general rules", *problems]
    return verdict._replace(partial=brevity * share / 2, problems=problems)


def _read(text: str) -> Deriver:
    if len(text) > LONGEST_GRAMMAR:
        raise InputError(f"the grammar has over {LONGEST_GRAMMAR:,} characters; shorten it")
    grammar = Grammar.parse("\n".join(map(_without_the_prompts_arrow, text.split("\n"))))
    return _Hasty(grammar.rules, format=grammar.format)


def _without_the_prompts_arrow(line: str) -> str:
    left, arrow, right = line.replace("→", "=>").partition("=>")
    if not arrow:
        return line
    return f"{left}{'=' if left.rstrip().endswith(')') else '->'}{right}"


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
