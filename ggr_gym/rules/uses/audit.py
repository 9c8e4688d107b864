"""How far some data, or a model, is from each rule of a grammar."""

import heapq
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ggr_gym.errors import InputError, require_count
from ggr_gym.rules.error import Err, Oracle, Summation
from ggr_gym.rules.error.sums import Context
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN
from ggr_gym.rules.uses.instances import Claimant, Instance, instances
from ggr_gym.text import Tokens, as_tokens, join, of_outputs

Model = Callable[[list[str]], Sequence[str]]
_Outputs = Callable[[Tokens], Tokens | None]
DEFAULT_MAX_QUERIES = 5_000
_COUNTEREXAMPLES = 5


class Counterexample(NamedTuple):
    input: Tokens
    output: Tokens
    """What the data, or the model, gives."""
    expected: Tokens
    """What the rule makes of their outputs for its calls."""
    distance: int


class Finding(NamedTuple):
    rule: Rule
    err: Err
    counterexamples: list[Counterexample]
    """Those that add most to Err_β."""


def check(
    grammar: Grammar,
    data: Oracle,
    model: Model | None = None,
    beta: float = 1.0,
    *,
    independent: bool = False,
    max_queries: int = DEFAULT_MAX_QUERIES,
) -> list[Finding]:
    """Find where data, or a model, breaks the rules of a grammar.

    Each rule is judged on the inputs that earlier rules leave to it, and the grammar derives any
    call that the data lacks. A rule of another function than T is judged on the instances whose
    right side it helps to write. So is each rule of a grammar with weights.

    Args:
        grammar: The rules to judge by.
        data: The pairs to judge. With a model, they only supply the values of the variables.
        model: A function from a list of inputs to a list of outputs. It is called once.
        beta: How fast long instances lose weight. It must be above 0.
        independent: Judge each rule on every split of every input, by the data alone.
        max_queries: The most inputs that the model is given.

    Returns:
        A finding for each rule, with its error and its worst counterexamples.

    Raises:
        InputError: If the model does not give one output for each input.

    Examples:
        >>> from ggr_gym import Grammar, Transduction
        >>> grammar = Grammar.parse("T($x twice) = T($x) T($x)")
        >>> data = Transduction.from_pairs({"walk": "W", "jump": "J", "walk twice": "W W"})
        >>> (finding,) = check(grammar, data, model=lambda inputs: ["W"] * len(inputs))
        >>> finding.counterexamples[0].expected
        ('W', 'W')
    """
    claimant = Claimant(grammar, data.pairs)
    groups = _by_rule(grammar, data, beta, independent)
    outputs: _Outputs = data.pairs.get if independent else claimant.output
    if model is not None:
        groups, asked = _affordable(groups, claimant, max_queries)
        answers = list(model([join(text, grammar.tokens) for text in asked]))
        if len(answers) != len(asked):
            raise InputError(
                f"the model gave {len(answers):,} outputs for {len(asked):,} inputs; "
                "it must give one for each, in order"
            )
        written = (as_tokens(answer, of_outputs(grammar.tokens)) for answer in answers)
        outputs = dict(zip(asked, written, strict=True)).get
    context = Context(grammar, data.pairs)
    for instance in [each for group in groups.values() for each in group]:
        for helper in dict.fromkeys(_helpers(instance, claimant)):
            groups[helper].append(instance)
    findings = {
        rule: _judge(rule, group, outputs, context, data, beta) for rule, group in groups.items()
    }
    return [findings[rule] for rule in grammar]


def queries(
    grammar: Grammar,
    data: Oracle,
    *,
    independent: bool = False,
    max_queries: int = DEFAULT_MAX_QUERIES,
) -> list[str]:
    """What `check` would ask a model, in order."""
    groups = _by_rule(grammar, data, 1.0, independent)
    asked = _affordable(groups, Claimant(grammar, data.pairs), max_queries)[1]
    return [join(text, grammar.tokens) for text in asked]


_Groups = dict[Rule, list[Instance]]


def _by_rule(grammar: Grammar, data: Oracle, beta: float, independent: bool) -> _Groups:
    groups: _Groups = {rule: [] for rule in grammar}
    for rules in [rule for rule in groups if rule.function == MAIN] if independent else [grammar]:
        for instance in instances(data, rules, beta, grammar=grammar):
            groups[instance.rule].append(instance)
    return groups


def _calls(instance: Instance, claimant: Claimant) -> list[tuple[str, Tokens]]:
    """The function and input of each call. An inner call is taken to give what the data does."""
    made = []

    def call(function: str, text: Tokens) -> Tokens | None:
        made.append((function, text))
        return claimant.call(function, text)

    if instance.rule.is_plain:
        return [(MAIN, text) for text in instance.calls]
    instance.right_side(lambda text: call(MAIN, text), call)
    return made


def _helpers(instance: Instance, claimant: Claimant) -> Iterator[Rule]:
    if not instance.rule.is_plain:
        for function, text in _calls(instance, claimant):
            if function != MAIN:
                yield from claimant.helpers(function, text)


def _affordable(
    groups: _Groups, claimant: Claimant, max_queries: int
) -> tuple[_Groups, list[Tokens]]:
    """Rules take turns, so a rare one gets its share. Each takes its instances in random order."""
    require_count("--max-queries", max_queries)
    rng = random.Random(0)
    ordered = (sorted(group, key=lambda instance: instance.input) for group in groups.values())
    asked: dict[Tokens, None] = {}
    kept: _Groups = {rule: [] for rule in groups}
    for turn in zip_longest(*(rng.sample(group, len(group)) for group in ordered)):
        for instance in filter(None, turn):
            calls = (text for function, text in _calls(instance, claimant) if function == MAIN)
            needed = {text: None for text in [instance.input, *calls] if text not in asked}
            if len(asked) + len(needed) <= max_queries:
                asked.update(needed)
                kept[instance.rule].append(instance)
    return kept, list(asked)


def _judge(
    rule: Rule,
    group: Sequence[Instance],
    outputs: _Outputs,
    context: Context,
    data: Oracle,
    beta: float,
) -> Finding:
    longest = max((len(instance.input) for instance in group), default=0)
    total = Summation(outputs, rule, longest, context=context)
    wrong = [
        (each, distance) for each in group if (distance := total.add(each.assignment, each.claim))
    ]
    worst = heapq.nlargest(_COUNTEREXAMPLES, wrong, key=lambda pair: pair[0].weight * pair[1])
    counterexamples = [
        Counterexample(
            each.input,
            outputs(each.input) or (),
            each.right_side(outputs, context) or (),
            int(distance),
        )
        for each, distance in worst
    ]
    return Finding(rule, total.err(beta, len(data.alphabet)), counterexamples)
