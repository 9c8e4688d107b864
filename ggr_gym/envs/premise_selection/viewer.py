"""A premise-selection episode in words and as a graph."""

from collections.abc import Collection, Sequence

from ggr_gym.arrays import Array
from ggr_gym.envs.core.drawing import Arrow, draw_graph
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.questions import Question

_SHOWN = 100
_LABELS = ["", "no", "some", "some not", "&"]


def spell(base: KnowledgeBase, premise: Formula, unread: Collection[Formula]) -> str:
    return " ? ".join(sorted(premise.terms)) if premise in unread else base.spell(premise)


def show(
    question: Question, picked: Sequence[Formula], unread: Collection[Formula] = (), note: str = ""
) -> str:
    base = question.base
    listed = _nearest(question, picked)
    lines = [f"[{'x' if p in picked else ' '}] {spell(base, p, unread)}" for p in listed]
    if hidden := len(base.premises) - len(lines):
        lines.append(f"    and {hidden:,} more premises")
    return "\n".join([f"prove {base.spell(question.hypothesis)}{note}", *lines])


def draw(
    question: Question, picked: Sequence[Formula], unread: Collection[Formula] = (), note: str = ""
) -> Array:
    arrows = [
        arrow for p in _nearest(question, picked) for arrow in _arrows(p, p in picked, p in unread)
    ]
    title = f"prove {question.base.spell(question.hypothesis)}{note}"
    return draw_graph(title, arrows, marked=question.hypothesis.terms)


def _arrows(premise: Formula, is_picked: bool, is_unread: bool) -> list[Arrow]:
    """One from each condition. A fact is a loop."""
    if is_unread:
        first, *others = sorted(premise.terms)
        return [Arrow(first, other, "?", is_picked, has_head=False) for other in others or [first]]
    label = _LABELS[premise.kind] if premise.conditions else "fact"
    sources = premise.conditions or premise.terms
    return [Arrow(source, premise.predicate, label, is_picked) for source in sources]


def _nearest(question: Question, picked: Sequence[Formula]) -> list[Formula]:
    """Every premise of a small knowledge base; of a large one, the picks and those beside them."""
    premises = question.base.premises
    if len(premises) <= _SHOWN:
        return list(premises)
    near = {term for formula in [question.hypothesis, *picked] for term in formula.terms}
    beside = (p for p in premises if p not in picked and near.intersection(p.terms))
    return [*picked, *beside][:_SHOWN]
