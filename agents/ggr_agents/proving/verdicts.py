"""An agent's answers, each put to the checker."""

from collections.abc import Iterable
from typing import NamedTuple

from ggr_agents.proving.selectors import load_selector
from ggr_gym.files import PathLike
from ggr_gym.logic import Formula, KnowledgeBase, Proof, prove
from ggr_gym.logic.prover import require_consistent
from ggr_gym.logic.questions import Answer, Question


class Verdict(NamedTuple):
    """An agent's answer to one hypothesis, once it has been checked."""

    derivable: bool | None
    """None if the checker rejects the agent's answer. No other agent then steps in."""
    proof: Proof | None
    """The agent's premises in order, if they are a minimal proof."""
    unknown: list[str]
    """The hypothesis's constants that the knowledge base lacks."""


def answer(
    base: KnowledgeBase,
    hypotheses: Iterable[Formula | str],
    agent: PathLike = "search",
    seed: int = 0,
) -> list[Verdict]:
    """Answer hypotheses about a knowledge base, and have an independent checker test each answer.

    Args:
        base: The premises.
        hypotheses: Formulas, or their texts.
        agent: Who picks the premises: `search`, `policy`, `random`, or the folder of a run.
        seed: Fixes every random choice.

    Returns:
        A verdict on each hypothesis, in order.

    Raises:
        InputError: If the premises are inconsistent, or a text is no formula.

    Examples:
        >>> [each.derivable for each in answer(KnowledgeBase(["a -> b"]), ["a -> b", "b -> a"])]
        [True, False]
    """
    require_consistent(base)
    questions = [Question(base, Formula.parse(h) if isinstance(h, str) else h) for h in hypotheses]
    # Unknown constants and `a -> a` leave an agent nothing to choose.
    posed = [
        q
        for q in questions
        if not _unknown(q) and q.hypothesis.predicate not in q.hypothesis.conditions
    ]
    answers = dict(zip(posed, load_selector(agent, seed)(posed), strict=True))
    trivial = [question for question in questions if question not in answers]
    answers.update(zip(trivial, load_selector("search")(trivial), strict=True))
    return [_judge(question, answers[question]) for question in questions]


def _unknown(question: Question) -> list[str]:
    return [t for t in dict.fromkeys(question.hypothesis.terms) if t not in question.base.constants]


def _judge(question: Question, given: Answer) -> Verdict:
    if not question.accepts(given):
        return Verdict(None, None, [])
    if given is None:
        return Verdict(False, None, _unknown(question))
    in_order = prove(KnowledgeBase(given, question.hypothesis.terms), question.hypothesis)
    return Verdict(True, in_order, [])
