"""Err_β, equation (3.5): how far a rule is from holding for a transduction."""

import math
import random
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from rapidfuzz.distance import Levenshtein

from ggr_gym.arrays import Array
from ggr_gym.errors import InputError, require_count, require_positive
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.error import tally as sums
from ggr_gym.rules.error.assignments import Assignments
from ggr_gym.rules.error.tail import tail_bound
from ggr_gym.rules.error.trial import try_rule
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import BUILT_IN, MAIN, Assignment, substitute
from ggr_gym.text import Tokens

Distance = Callable[[Tokens, Tokens], float]

DEFAULT_MAX_LENGTH = 8
LONGEST_MAX_LENGTH = 500


class Oracle(Protocol):
    """What the error needs of a `Transduction`."""

    alphabet: Tokens
    growth: tuple[float, float] | None
    is_function: bool

    def __call__(self, text: Tokens, /) -> Tokens | None: ...
    @property
    def pairs(self) -> Mapping[Tokens, Tokens]: ...
    @property
    def table(self) -> Table: ...


@dataclass(frozen=True)
class Err:
    """The error of a rule. Counts are of the assignments that were looked at."""

    value: float
    """Err_β up to `max_length`: `exact`, plus an estimate for the lengths that were sampled."""
    exact: float
    """The partial sum over the lengths that were enumerated."""
    standard_error: float
    """Of `value`; 0 when nothing was sampled."""
    tail_bound: float | None
    """At least the sum of all terms past `max_length`; None unless T declares its growth.

    It is None too for a rule that format 1 cannot hold.
    """
    per_length: float
    """Σ e^−βℓ · (the mean distance at length ℓ)."""
    relative: float
    """ρ: `per_length` over that of an empty right side, at most 1, and 1 with no instance."""
    instances: int
    unknown: int
    """Assignments left out of the sums because the data lacks some T(Āᵢ)."""
    undefined: int
    """Instances where a function has no T(Āᵢ). Each costs the length of T(Â), at least 1."""


def err_beta(
    transduction: Oracle,
    rule: Rule,
    beta: float = 1.0,
    max_length: int | None = None,
    *,
    distance: Distance | None = None,
    max_assignments: int = 500_000,
    samples: int = 2_000,
    seed: int = 0,
    grammar: Grammar | None = None,
) -> Err:
    """Measure how far one rule is from holding, as Petrache and Trivedi (2024) define it.

    Err_β sums the distance between the rule's two sides over all values of its variables. Values of
    total length ℓ weigh exp(−(β + log #Σ) · ℓ), where #Σ is the size of the input alphabet.

    Args:
        transduction: Data, for which the sum is exact, or a function.
        rule: The rule to judge.
        beta: How fast long instances lose weight. It must be above 0.
        max_length: The greatest ℓ. The default is every length for data, and 8 for a function.
        distance: A function of two token tuples, in place of Levenshtein's distance.
        max_assignments: A function's lengths are enumerated while they total at most this many.
        samples: The draws from which each later length is estimated.
        seed: Fixes those draws.
        grammar: Defines the other functions that the rule names, if it names any.

    Returns:
        The sum, with its relative form and its bounds.

    Raises:
        InputError: If an argument is out of range, or the rule needs a `grammar`.

    Examples:
        >>> from ggr_gym import Transduction
        >>> identity = Transduction.from_function(lambda text: text, alphabet=["a", "b"])
        >>> round(err_beta(identity, Rule.parse("T($x a) = T($x)"), max_length=12).value, 4)
        0.582
    """
    require_positive("beta", beta)
    if not isinstance(rule, Rule):
        raise InputError(f"expected a Rule, not {rule!r}; Rule.parse reads one from text")
    require_context(rule, grammar)
    context = Context(grammar, {} if transduction.is_function else transduction.pairs)
    if transduction.is_function:
        max_length = DEFAULT_MAX_LENGTH if max_length is None else max_length
        require_count("max_length", max_length, 0, LONGEST_MAX_LENGTH)
        require_count("samples", samples, 2)
        counter = Summation(transduction, rule, max_length, distance, True, context)
        err = _of_function(
            counter, transduction.alphabet, beta, max_assignments, samples, random.Random(seed)
        )
        if transduction.growth and not distance and rule.is_plain:
            return replace(err, tail_bound=tail_bound(rule, beta, max_length, transduction.growth))
        return err

    if max_length is None:
        max_length = transduction.table.longest
    require_count("max_length", max_length, 0)
    if distance is None and not _names(rule):
        tally = try_rule(transduction.table, rule)[0].tally
    else:
        longest = transduction.table.longest
        counter = Summation(transduction.pairs.get, rule, longest, distance, context=context)
        for text in transduction.pairs:
            for assignment in matcher(rule).every(text):
                counter.add(assignment)
        tally = counter.tally
    return _summary(tally[: max_length + 1], beta, len(transduction.alphabet))


def require_context(rule: Rule, grammar: Grammar | None) -> None:
    if rule.function != MAIN:
        raise InputError(f"{rule} claims nothing about T alone; `check` judges it where it is used")
    defined = {MAIN, *BUILT_IN, *(each.function for each in grammar or ())}
    if lacking := _names(rule) - defined:
        raise InputError(f"{rule} needs the function {min(lacking)}; give a grammar= that has it")


def _names(rule: Rule) -> set[str]:
    """The functions that the outputs of T cannot stand in for."""
    return {c.function for c in rule.calls} - {MAIN} | {guard.function for guard in rule.guards}


class Context:
    """A grammar's other functions, and its domains. Where they call T, the data comes first."""

    def __init__(self, grammar: Grammar | None, pairs: Mapping[Tokens, Tokens]) -> None:
        self._grammar = grammar or Grammar(())
        self._pairs = pairs

    @cached_property
    def _derive(self) -> Deriver:
        return Deriver(self._grammar.rules, self._pairs, self._grammar.format)

    def __call__(self, function: str, text: Tokens) -> Tokens | None:
        return self._derive(text, function)

    def admits(self, rule: Rule, assignment: Assignment) -> bool:
        """Whether each variable's value is in its domain."""
        return all(
            self(v.domain, assignment[v.name]) is not None for v in rule.variables if v.domain
        )


class Summation:
    """Tallies a rule's assignments one at a time. For a function, a missing call is a violation."""

    def __init__(
        self,
        transduce: Callable[[Tokens], Tokens | None],
        rule: Rule,
        max_length: int,
        distance: Distance | None = None,
        is_function: bool = False,
        context: Context | None = None,
    ) -> None:
        self._context = context or Context(None, {})
        self._transduce = transduce
        self._is_function = is_function
        self.rule = rule
        self.max_length = max_length
        self._distance = distance or Levenshtein.distance
        self.tally = sums.new_tally(max_length)

    def err(self, beta: float, alphabet_size: int) -> Err:
        return _summary(self.tally, beta, alphabet_size)

    def add(self, assignment: Assignment, rule: Rule | None = None) -> float:
        """Returns the assignment's distance, 0 if it is no instance. It may be another rule's."""
        rule = rule or self.rule
        target = self._transduce(substitute(rule.pattern, assignment))
        if target is None or not self._context.admits(rule, assignment):
            return 0.0
        row = self.tally[sum(map(len, assignment.values()))]
        built = rule.right_side(assignment, self._transduce, self._context)
        if built is not None:
            distance = self._distance(target, built)
        elif self._is_function:
            distance = max(1, len(target))
            row[sums.UNDEFINED] += 1
        else:
            row[sums.UNKNOWN] += 1
            return 0.0
        row[sums.INSTANCES] += 1
        row[sums.DISTANCE] += distance
        row[sums.TARGET_LENGTH] += len(target)
        return float(distance)


def _of_function(
    counter: Summation,
    alphabet: Tokens,
    beta: float,
    max_assignments: int,
    samples: int,
    rng: random.Random,
) -> Err:
    space = Assignments(counter.rule.variables, alphabet, counter.max_length)
    exact = estimate = variance = 0.0
    for length in range(counter.max_length + 1):
        count = space.count(length)
        if not count:
            continue
        weight = math.exp(-beta * length) * (count / len(alphabet) ** length)
        max_assignments -= count
        if max_assignments >= 0 or count <= samples:
            exact += weight * sum(map(counter.add, space.every(length))) / count
        else:
            drawn = [counter.add(each) for each in space.sample(length, samples, rng)]
            estimate += weight * statistics.fmean(drawn)
            variance += weight**2 * statistics.variance(drawn) / samples
    summary = counter.err(beta, len(alphabet))
    return replace(summary, value=exact + estimate, exact=exact, standard_error=variance**0.5)


def _summary(tally: Array, beta: float, alphabet_size: int) -> Err:
    value = float(sums.paper_error(tally, beta, max(1, alphabet_size)))
    per_length = sum(
        math.exp(-beta * length) * row[sums.DISTANCE] / row[sums.INSTANCES]
        for length, row in enumerate(tally.tolist())
        if row[sums.INSTANCES]
    )
    totals = tally.sum(axis=0)
    return Err(
        value=value,
        exact=value,
        standard_error=0.0,
        tail_bound=None,
        per_length=float(per_length),
        relative=float(sums.relative_error(tally, beta)),
        instances=int(totals[sums.INSTANCES]),
        unknown=int(totals[sums.UNKNOWN]),
        undefined=int(totals[sums.UNDEFINED]),
    )
