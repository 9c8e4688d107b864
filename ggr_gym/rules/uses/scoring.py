"""A grammar's accuracy on pairs, and what is to blame for each mistake."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from ggr_gym.errors import InputError, WorkLimitError
from ggr_gym.rules.explanation import Explainer, Explanation
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right


class Mistake(NamedTuple):
    input: Tokens
    label: Tokens
    output: Tokens | None
    kind: Literal["wrong", "no derivation", "work limit"]
    rule: Rule | None = None
    """The rule to blame for a wrong output."""


class Score(NamedTuple):
    accuracy: float
    mistakes: list[Mistake]


def score(grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> Score:
    """A wrong output is blamed on one of the rules that derived it.

    Where the pairs show that a part of it is wrong already, only that part's rules are suspects.
    Of the suspects, the one to blame takes part in wrong outputs most often and in right ones
    least (the Ochiai measure of fault localisation).
    """
    if not pairs:
        raise InputError("a score needs at least one pair")
    explainer = Explainer(grammar.rules, format=grammar.format)
    mistakes: dict[Tokens, Mistake] = {}
    wrong: list[Explanation] = []
    uses: Counter[Rule] = Counter()
    failures: Counter[Rule] = Counter()
    for text, label in pairs.items():
        try:
            derived = explainer.explain(text)
        except WorkLimitError:
            mistakes[text] = Mistake(text, label, None, "work limit")
            continue
        if derived is None:
            mistakes[text] = Mistake(text, label, None, "no derivation")
            continue
        rules = {step.rule for step in derived.steps()}
        uses.update(rules)
        if not is_right(pairs, text, derived.output):
            mistakes[text] = Mistake(text, label, derived.output, "wrong")
            failures.update(rules)
            wrong.append(derived)
    for derived in wrong:
        suspects = _suspects(derived, pairs)
        rule = max(suspects, key=lambda rule: failures[rule] / math.sqrt(uses[rule]))
        mistakes[derived.input] = mistakes[derived.input]._replace(rule=rule)
    return Score(1 - len(mistakes) / len(pairs), list(mistakes.values()))


def _suspects(derived: Explanation, pairs: Mapping[Tokens, Tokens]) -> list[Rule]:
    """The rules of the innermost step known to be wrong, less those of parts known to be right."""

    def label(step: Explanation) -> Tokens | None:
        return pairs.get(step.input) if step.rule.function == MAIN else None

    known_wrong = (
        step
        for step in derived.steps()
        if label(step) is not None and not is_right(pairs, step.input, step.output)
    )
    pending = [min(known_wrong, key=lambda step: len(step.input))]
    for step in pending:
        pending += [part for part in step.parts if label(part) is None and part not in pending]
    return [step.rule for step in pending]
