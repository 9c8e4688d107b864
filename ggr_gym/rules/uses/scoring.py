"""A grammar's accuracy on pairs, and what is to blame for each mistake."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein, Opcode

from ggr_gym.errors import InputError, WorkLimitError
from ggr_gym.rules.engine.deriver import Step
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, Call, Item, Variable
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right

_MOST_TRACED = 5000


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
    """A wrong output is blamed on one of the rules that wrote the first place where it is wrong.

    Where the pairs show that a part of it is wrong already, or right, that counts first. Of the
    suspects, the one to blame has the highest share of wrong outputs, and of equals the innermost.
    """
    if not pairs:
        raise InputError("a score needs at least one pair")
    mistakes: dict[Tokens, Mistake] = {}
    suspects: dict[Tokens, list[int]] = {}
    failures: Counter[int] = Counter()
    right = []
    for (text, label), output in zip(
        pairs.items(), grammar.deriver.outputs(list(pairs)), strict=True
    ):
        if isinstance(output, WorkLimitError):
            mistakes[text] = Mistake(text, label, None, "work limit")
        elif output is None:
            mistakes[text] = Mistake(text, label, None, "no derivation")
        elif is_right(pairs, text, output):
            right.append(text)
        else:
            mistakes[text] = Mistake(text, label, output, "wrong")
            steps = grammar.deriver.steps(text)
            failures.update({step.rule for step in steps})
            suspects[text] = _Derivation(steps, grammar, pairs).suspects()
    uses = failures + _uses(grammar, right if suspects else [])
    for text, numbers in suspects.items():
        blamed = max(numbers, key=lambda number: failures[number] / uses[number])
        mistakes[text] = mistakes[text]._replace(rule=grammar.rules[blamed])
    return Score(1 - len(mistakes) / len(pairs), list(mistakes.values()))


def _uses(grammar: Grammar, texts: Sequence[Tokens]) -> Counter[int]:
    """How many of the inputs use each rule. Of many, it is estimated from some."""
    stride = 1 + len(texts) // _MOST_TRACED
    uses: Counter[int] = Counter()
    for text in texts[::stride]:
        uses.update({step.rule: stride for step in grammar.deriver.steps(text)})
    return uses


class _Derivation:
    def __init__(
        self, steps: Sequence[Step], grammar: Grammar, pairs: Mapping[Tokens, Tokens]
    ) -> None:
        self._steps = steps
        self._deriver = grammar.deriver
        self._is_weighted = grammar.weights is not None
        self._pairs = pairs

    def suspects(self) -> list[int]:
        """The rules, from the innermost out."""
        labelled = filter(self._is_labelled, self._steps)
        wrong = (step for step in labelled if not is_right(self._pairs, step.input, step.output))
        root = min(wrong, key=lambda step: len(step.input))
        edits = Levenshtein.opcodes(root.output, self._pairs[root.input])
        first = next(each for each in edits if each.tag != "equal")
        pending: list[tuple[Step, int | None]] = [(root, 0)]
        met = set()
        for step, start in pending:
            for part, offset in self._parts(step):
                # What a call within another wrote cannot be placed, so all of it is suspect.
                at = None if start is None or offset is None else start + offset
                is_there = at is None or _touches(first, at, at + len(part.output))
                if is_there and not self._is_labelled(part) and (id(part), at) not in met:
                    met.add((id(part), at))
                    pending.append((part, at))
        return [step.rule for step, _ in reversed(pending)]

    def _is_labelled(self, step: Step) -> bool:
        if self._is_weighted:  # a phrase alone may have another output than it has in a slot
            return step is self._steps[-1]
        return self._deriver.rules[step.rule].function == MAIN and step.input in self._pairs

    def _parts(self, step: Step) -> list[tuple[Step, int | None]]:
        """Each call, and where its output stands in the step's. A call within another has none."""
        calls = (self._steps[number] for number in step.parts)
        found: list[tuple[Step, int | None]] = []

        def follow(items: Sequence[Item], start: int | None) -> int:
            size = 0
            for item in items:
                at = None if start is None else start + size
                if isinstance(item, Call) and self._deriver.store.is_built_in(item.function):
                    size += follow(item.argument, at)
                elif isinstance(item, Call):
                    follow(item.argument, None)
                    found.append((next(calls), at))
                    size += len(found[-1][0].output)
                else:
                    size += len(step.assignment[item.name]) if isinstance(item, Variable) else 1
            return size

        follow(self._deriver.rules[step.rule].output, 0)
        return found


def _touches(edit: Opcode, start: int, end: int) -> bool:
    """Tokens that are missing may belong at either end of an output."""
    return start <= edit.src_start < end or (edit.tag == "insert" and edit.src_start == end)
