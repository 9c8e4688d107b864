"""Choosing the premises of a proof, as text."""

import math
import random
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from ggr_gym.envs.text.games import Game, Reward, Sizes, Verdict, started
from ggr_gym.errors import InputError
from ggr_gym.logic import Formula, KnowledgeBase, entails
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.puzzles import SYLLABLES
from ggr_gym.tasks.task import Split

# Most premises are distractors, so that no rule of thumb picks a proof.
_LEVELS: dict[str, Sizes] = {
    "step": {"lengths": 2},
    "chain": {"lengths": (3, 5)},
    "syllogism": {"lengths": (2, 6)},
    "tree": {"lengths": (3, 5)},
}
_GENERATORS = {"syllogism": "Medium", "tree": "Hard"}
_SPARE_CONSTANTS = 7
_MOST_LINES, _LONGEST_LINE = 200, 200
_DECORATION = re.compile(r"^(?:[-*]\s|\d+[.)])?[\s`]*|[\s`.,;]*$")
_TASK = """\
Choose the premises that prove the hypothesis. None of those that you choose may be needless.
{reading}

Premises:
{premises}

Hypothesis: {hypothesis}

Answer with the chosen premises in a fenced code block, each copied on a line of its own."""
_OF_ARROWS = "`a & b -> c` says that c holds if a and b do, and `-> c` that c holds."
_OF_SENTENCES = "Every term names at least one thing."


class PremisePuzzle(NamedTuple):
    level: str
    question: Question


class Premises(Game[PremisePuzzle]):
    noun = "choice"
    answer_line = r".*[-=]>|(?:[-*\d.)]+ )?(?i:all|no|some) \w+ are "
    levels = _LEVELS
    usual_levels = tuple(_LEVELS)
    plain_level = "chain"
    limits = MappingProxyType({"lengths": (1, 20), "constants": (3, 40), "extra_premises": (0, 40)})

    def draw(self, index: int, split: Split, level: str, sizes: dict[str, int]) -> PremisePuzzle:
        constants = sizes.get("constants", sizes["lengths"] + _SPARE_CONSTANTS)
        # Among many further premises, a long proof would nearly always have a shortcut.
        extra = {"step": 10, "tree": 10}.get(level, 4)
        extra = min(extra, constants, (constants - 1) * (constants - 2) // 4)
        return _draw(
            index, split, level, **{"constants": constants, "extra_premises": extra, **sizes}
        )

    def prompt(self, puzzle: PremisePuzzle) -> str:
        base = puzzle.question.base
        return _TASK.format(
            reading=_OF_ARROWS if base.is_implicational else _OF_SENTENCES,
            premises="\n".join(map(base.spell, base.premises)),
            hypothesis=base.spell(puzzle.question.hypothesis),
        )

    def solution(self, puzzle: PremisePuzzle) -> str:
        return written_proof(puzzle.question)

    def judge(self, answer: str, puzzle: PremisePuzzle, reward: Reward) -> Verdict:
        question = puzzle.question
        base = question.base
        premises = {_key(premise): premise for premise in base.premises}
        stated = _formulas(answer)
        chosen = list({_key(f): premises[_key(f)] for f in stated if _key(f) in premises}.values())
        foreign = [each for each in stated if _key(each) not in premises]
        problems = [f"{base.spell(each)} is no premise" for each in foreign]
        if not chosen:
            problems.append("it has no premise; copy each on a line of its own")
        elif not entails(KnowledgeBase(chosen, base.constants), question.hypothesis):
            problems.append("the hypothesis does not follow from them")
        elif not question.accepts(chosen):
            problems.append("some of them are needless")
        assert question.proof
        partial = _correlation(chosen, question.proof.premises, len(premises)) ** 2
        score = 0.0 if problems else 1.0
        return Verdict(
            score, score, problems, partial * len(chosen) / max(1, len(chosen + foreign))
        )


PREMISES = Premises()


def written_proof(question: Question) -> str:
    assert question.proof
    return "\n".join(map(question.base.spell, question.proof.premises))


def question_in(prompt: str) -> Question:
    """For an agent that is no language model."""
    listed, _, rest = prompt.partition("Premises:\n")[2].partition("\n\nHypothesis: ")
    return Question(KnowledgeBase(_formulas(listed)), Formula.parse(rest.partition("\n")[0]))


@lru_cache(maxsize=256)
def _draw(index: int, split: Split, level: str, lengths: int, **sizes: int) -> PremisePuzzle:
    """Every hypothesis has a proof, so that no constant answer is ever right."""
    env_id = f"GGRPremiseSelection-{_GENERATORS.get(level, 'Easy')}-v0"
    batch = started(env_id, index, split=split, invalid=0.0, lengths=(lengths, lengths), **sizes)
    drawn = batch.question()
    constants = list(drawn.base.constants)
    names = dict(
        zip(constants, random.Random(index).sample(SYLLABLES, len(constants)), strict=True)
    )
    base = KnowledgeBase([premise.renamed(names) for premise in drawn.base.premises])
    return PremisePuzzle(level, Question(base, drawn.hypothesis.renamed(names)))


def _formulas(text: str) -> list[Formula]:
    """Other lines are passed over."""
    formulas = []
    for line in text.split("\n")[:_MOST_LINES]:
        with suppress(InputError):
            formulas.append(
                Formula.parse(_DECORATION.sub("", line[:_LONGEST_LINE].strip()).lower())
            )
    return formulas


def _key(formula: Formula) -> tuple[int, frozenset[str], str]:
    """The order of the conditions does not matter."""
    return formula.kind, frozenset(formula.terms[:-1]), formula.predicate


def _correlation(chosen: Collection[Formula], needed: Collection[Formula], total: int) -> float:
    """Matthews's, or 0 if it is lower. Choosing every premise has none."""
    both = len(set(chosen) & set(needed))
    spread = len(chosen) * len(needed) * (total - len(chosen)) * (total - len(needed))
    return (
        max(0.0, (total * both - len(chosen) * len(needed)) / math.sqrt(spread)) if spread else 0.0
    )
