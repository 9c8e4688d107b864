"""Rules with weights, of which the best derivation counts: that engine as Python sees it."""

import math
from collections.abc import Iterator, Sequence
from threading import RLock

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.best import derive_best, derive_each
from ggr_gym.rules.engine.chart import Chart, new_chart
from ggr_gym.rules.engine.derivation import WORK_PER_STEP
from ggr_gym.rules.engine.deriver import MAX_OUTPUT, Run, Step, outputs_of, too_long
from ggr_gym.rules.engine.matching import MAX_WORK, assignment_of
from ggr_gym.rules.engine.memo import FULL, TOO_LONG
from ggr_gym.rules.engine.program import Program
from ggr_gym.rules.engine.smoothing import TOP, Scores, scores_of
from ggr_gym.rules.engine.store import RuleStore
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Call, Variable
from ggr_gym.rules.weights import Slot, Weights, slots_of
from ggr_gym.text import Tokens, join

_FIRST_SIZE, _LARGEST_SIZE = 1 << 16, 1 << 22  # of the chart


class WeightedDeriver:
    """It has the work limits of `Deriver`, and its `outputs` and `steps`."""

    max_work, max_output = MAX_WORK, MAX_OUTPUT

    def __init__(self, rules: Sequence[Rule], weights: Weights) -> None:
        self.store = RuleStore()
        self.store.tokens.encode([weights.tokens])  # first, so that their numbers index the scores
        self.store.add(rules)
        self.rules = self.store.rules
        slots = slots_of(rules)
        self._scores = scores_of(weights, slots, len(rules))
        rows = {slot: row for row, slot in enumerate(slots, TOP + 1)}
        variables = (Slot(n, each.name) for n, rule in enumerate(rules) for each in rule.variables)
        self._slots = np.array([rows.get(each, MISSING) for each in variables], np.int32)
        self._lock = RLock()
        self._chart = self._new_chart(_FIRST_SIZE)

    def outputs(self, texts: Sequence[Tokens]) -> list[Tokens | WorkLimitError | None]:
        """T of each text, or the error that it gives."""
        with self._lock:
            return outputs_of(self._runs(*self.store.tokens.encode(texts)), self.store.tokens)

    def lead(self, text: Tokens) -> float:
        """By how much the best output's score exceeds that of the next best, if there is one."""
        with self._lock:
            return math.inf if self._derive(text) == MISSING else float(self._chart.usage[0].lead)

    def steps(self, text: Tokens) -> list[Step]:
        """The steps of the best derivation, with the outermost last. Empty if there is none."""
        with self._lock:
            root = self._derive(text)
            pending = [] if root == MISSING else [root]
            matches = {}
            for item in pending:
                matches[item] = self._match_of(item)
                pending += matches[item][2].values()
        steps: list[Step] = []
        places: dict[int, int] = {}
        for item in reversed(pending):
            number, cuts, fillers = matches[item]
            places[item] = len(steps)
            parts = {variable: places[filler] for variable, filler in fillers.items()}
            steps.append(self._step(number, text, cuts, parts, steps))
        return steps

    def _match_of(self, item: int) -> tuple[int, list[int], dict[object, int]]:
        """An item's rule, the cuts between its symbols, and the item in each of its slots."""
        record = self._chart.items[item]
        number = int(record.rule)
        cuts = [int(record.end)]
        fillers: dict[object, int] = {}
        index = record.entry
        for symbol in reversed(self.rules[number].pattern):
            entry = self._chart.entries[index]
            cuts.append(int(entry.start))
            if entry.filler != MISSING:
                fillers[symbol] = int(entry.filler)
            index = entry.previous
        return number, cuts[::-1], fillers

    def _step(
        self, number: int, text: Tokens, cuts: list[int], parts: dict[object, int], done: list[Step]
    ) -> Step:
        rule = self.rules[number]
        assignment = assignment_of(rule, text, cuts)
        output: list[str] = []
        calls = []
        for item in rule.output:
            if isinstance(item, Call):
                calls.append(parts[item.argument[0]])
                output += done[calls[-1]].output
            elif isinstance(item, Variable):
                output += assignment[item.name]
            else:
                output.append(item)
        return Step(number, text[cuts[0] : cuts[-1]], tuple(output), assignment, calls)

    def _runs(self, tokens: Array, bounds: Array) -> Iterator[Run]:
        sizes = np.empty(len(bounds) - 1, np.int64)
        gathered = np.empty(self.max_output, np.int32)
        done = 0
        while done < len(sizes):
            count = derive_each(*self._engine, tokens, bounds[done:], sizes[done:], gathered)
            run = sizes[done : done + count]
            done += count
            yield run, gathered[: run[run > 0].sum()]
            if done < len(sizes):
                text = self.store.tokens.decode(tokens[bounds[done] : bounds[done + 1]])
                if error := self._recover(text):
                    done += 1
                    yield error

    def _derive(self, text: Tokens) -> int:
        encoded = self.store.tokens.encode([text])[0]
        while True:
            derive_best(*self._engine, encoded)
            if not self._chart.usage["trouble"][0]:
                return int(self._chart.usage["root"][0])
            if error := self._recover(text):
                raise error

    @property
    def _engine(self) -> tuple[Program, Array, Scores, Chart]:
        return self.store.program, self._slots, self._scores, self._chart

    def _recover(self, text: Tokens) -> WorkLimitError | None:
        """The error of the chart's trouble, unless it has none or a larger chart may do."""
        usage = self._chart.usage[0]
        size = len(self._chart.entries)
        if usage.trouble == TOO_LONG:
            return too_long(text, self.max_output, self.rules[self._chart.items[usage.root].rule])
        if usage.trouble == FULL and size < _LARGEST_SIZE:
            self._chart = self._new_chart(4 * size)
        elif usage.trouble:
            return WorkLimitError(
                f"gave up on {join(text)[:60]!r} after {self.max_work:,} steps, since its "
                f"{len(text):,} tokens have too many derivations; divide the input into sentences"
            )
        return None

    def _new_chart(self, size: int) -> Chart:
        dots = sum(len(rule.pattern) for rule in self.rules)
        return new_chart(dots, size, self.max_work * WORK_PER_STEP, self.max_output)
