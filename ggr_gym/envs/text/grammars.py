"""Scoring any text as a grammar, in bounded time. The text is parsed as rules, and never run."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from statistics import fmean
from types import MappingProxyType

from ggr_gym.envs.text import prompts
from ggr_gym.envs.text.games import Laboratory, Level, Reward, Sizes, Verdict, started
from ggr_gym.errors import GGRError, InputError
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.symbols import MAIN
from ggr_gym.tasks.puzzles import LEVELS, OPERATORS, PAIRS, WORDS, Pairs, Puzzle, puzzle
from ggr_gym.tasks.task import Split
from ggr_gym.text import Tokens

LONGEST_GRAMMAR = 8000
"""In characters. The text around a fenced block may have any length."""
_TOKENS_QUOTED = 40
_BRIEF, _LISTING = 0.4, 0.8  # of the pairs' size: a grammar between them earns less and less
_RULE = r"\w+ ?\(.*\) *=|class .*="


_FEW_PAIRS = 4
_LONGEST_QUERY, _LONGEST_REPLY = 16, 120  # tokens


class Grammars(Laboratory[Puzzle]):
    noun = "grammar"
    answer_line = r"(?:[-*\d.)]+ )?(?:T ?\(|\w+\(|class )|.*[-=]>"
    levels = MappingProxyType({name: {} for name in ("words", *LEVELS, "open")})
    usual_levels = LEVELS
    plain_level = "infix"
    limits = MappingProxyType(
        {"words": (2, 16), "operators": (1, 8), "pairs": (1, 100), "depth": (1, 8)}
    )

    def turns(self, level: Level, sizes: Sizes) -> Sequence[str]:
        names = super().turns(level, sizes)
        for name in names:
            if "depth" in sizes and name != "open":
                raise InputError(f"depth is a size of the level open, and not of {name}")
            if "operators" in sizes and not OPERATORS.get(name):
                raise InputError(f"the level {name} takes no operators; choose one such as infix")
        return names

    def draw(self, index: int, split: Split, level: str, sizes: dict[str, int]) -> Puzzle:
        if level == "open":
            return _open(index, split, **sizes)
        kind = "lexicon" if level == "words" else level
        rules = sizes.get("words", WORDS) + sizes.get("operators", len(OPERATORS[kind]))
        drawn = puzzle(index, split, kind, **{"pairs": max(PAIRS, 3 * rules), **sizes})
        if level == "words":
            return _with_words_shown(drawn, sizes.get("pairs", 4 * rules))
        return drawn

    def with_few_pairs(self, puzzle: Puzzle, count: int | None) -> Puzzle:
        """The longest, which leave most to find out."""
        longest = sorted(puzzle.shown.items(), key=lambda pair: len(pair[0]))
        return puzzle._replace(shown=dict(longest[-(count or _FEW_PAIRS) :]))

    def inputs(self, puzzle: Puzzle) -> str:
        words = sorted({word for text in (*puzzle.shown, *puzzle.held_out) for word in text})
        return f"An input has 1 to {_LONGEST_QUERY} of these words: {' '.join(words)}."

    def ask(self, puzzle: Puzzle, query: str) -> tuple[Puzzle, str]:
        text = tuple(query.split())
        if not (
            0 < len(text) <= _LONGEST_QUERY and re.fullmatch(r"[a-z0-9 ]{1,200}", " ".join(text))
        ):
            return puzzle, f"That is no input. {self.inputs(puzzle)}"
        (output,) = puzzle.grammar.attempt([text])
        if not isinstance(output, tuple) or len(output) > _LONGEST_REPLY:
            why = "has no output" if output is None else "has too long an output"
            return puzzle, f"{' '.join(text)} {why}."
        held_out = {each: right for each, right in puzzle.held_out.items() if each != text}
        known = puzzle._replace(shown={**puzzle.shown, text: output}, held_out=held_out)
        return known, f"{' '.join(text)} => {' '.join(output)}"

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


def _with_words_shown(drawn: Puzzle, count: int) -> Puzzle:
    words = {rule.pattern: rule.output for rule in drawn.grammar if not rule.variables}
    shown = dict([*words.items(), *drawn.shown.items()][:count])
    return drawn._replace(level="words", shown=shown)  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _open(index: int, split: Split, **sizes: int) -> Puzzle:
    batch = started("GGRGrammarInduction-Open-v0", index, split=split, **sizes)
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
    score = (len(puzzle.held_out) - len(unseen)) / max(1, len(puzzle.held_out))
    return Verdict(score, 1 - len(wrong) / len(puzzle.shown), problems)


def _graded(verdict: Verdict, deriver: Deriver, puzzle: Puzzle) -> Verdict:
    """For the words, and for the phrases, of the held-out inputs. None that is shown counts."""
    listing = sum(len(text) + len(output) for text, output in puzzle.shown.items())
    if len(puzzle.shown) < PAIRS // 2:  # so few pairs may be shorter than their own grammar
        listing = max(listing, round(sum(rule.size for rule in puzzle.grammar) / _BRIEF))
    size = sum(rule.size for rule in deriver.rules)
    brevity = min(1.0, max(0.0, (_LISTING - size / listing) / (_LISTING - _BRIEF)))
    truth = Deriver(puzzle.grammar.rules, format=puzzle.grammar.format)
    steps = (step for text in puzzle.held_out for step in truth.steps(text))
    phrases = {s.input: s.output for s in steps if truth.rules[s.rule].function == MAIN}
    given = dict(zip(phrases, deriver.outputs(list(phrases)), strict=True))
    # An output that is also given for a word with another is a guess, and earns nothing.
    meanings = Counter(each for each, _ in {(given[t], phrases[t]) for t in phrases if len(t) == 1})
    probes = phrases.keys() - puzzle.shown.keys()
    right = {text for text in probes if given[text] == phrases[text] and meanings[given[text]] <= 1}
    words = {text for text in probes if len(text) == 1}
    shares = [len(right & kind) / len(kind) for kind in (words, probes - words) if kind]
    problems = verdict.problems
    if brevity < 1 / 2:
        problems = ["it is about as long as the pairs; write general rules", *problems]
    return verdict._replace(partial=brevity * fmean(shares or [0]), problems=problems)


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
