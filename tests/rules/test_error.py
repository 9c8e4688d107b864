import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ggr_gym import InputError, Rule, Transduction, check, err_beta
from ggr_gym.rules.engine.levenshtein import levenshtein
from ggr_gym.rules.symbols import substitute
from ggr_gym.tasks import language, random_language
from strategies import LETTERS, assignments, rules, strings

IDENTITY = Transduction.from_function(lambda text: text, LETTERS, growth=(1, 1))


def partial(text):
    return None if text[:2] == ("b", "b") else text[::-1] + text[:1]


def brute_force(function, rule, beta, longest, is_data=False):
    total = 0.0
    for assignment in assignments(rule, longest):
        target = function(substitute(rule.pattern, assignment))
        built = rule.right_side(assignment, function)
        if target is not None and not (built is None and is_data):
            distance = max(1, len(target)) if built is None else Levenshtein.distance(target, built)
            total += distance * math.exp(-(beta + math.log(2)) * sum(map(len, assignment.values())))
    return total


@pytest.mark.parametrize("beta", [1.0, 2.0])
def test_closed_forms(beta):
    one = err_beta(IDENTITY, Rule.parse("T($x a) = T($x)"), beta, max_length=12)
    two = err_beta(IDENTITY, Rule.parse("T($x a $y) = T($x) T($y)"), beta, max_length=12)
    for err, limit in [(one, 1 / math.expm1(beta)), (two, 1 / math.expm1(beta) ** 2)]:
        assert err.value == pytest.approx(limit, rel=1e-3)
        assert err.value < limit <= err.value + err.tail_bound
    assert two.per_length == pytest.approx(math.exp(-beta) / math.expm1(beta), rel=1e-3)


@given(rules(), st.floats(0.1, 3))
def test_a_function_agrees_with_brute_force(rule, beta):
    err = err_beta(Transduction.from_function(partial, LETTERS), rule, beta, max_length=4)
    assert err.value == pytest.approx(brute_force(partial, rule, beta, 4))


@given(rules(), st.floats(0.1, 3))
def test_data_agrees_with_brute_force(rule, beta):
    pairs = {text: partial(text) for text in strings(4) if partial(text) is not None}
    data = Transduction.from_pairs(pairs, LETTERS)
    err = err_beta(data, rule, beta)
    assert err.value == pytest.approx(brute_force(pairs.get, rule, beta, 4, is_data=True))
    assert err == err_beta(data, rule, beta, distance=Levenshtein.distance)


@given(rules(max_variables=2), st.floats(0.5, 2))
def test_the_tail_bound_holds(rule, beta):
    square = Transduction.from_function(lambda text: text * len(text), LETTERS, growth=(1, 2))
    short, long = (err_beta(square, rule, beta, max_length=n) for n in (2, 6))
    assert long.value - short.value <= short.tail_bound + 1e-12


def test_a_sampled_estimate_is_within_its_standard_errors():
    function = Transduction.from_function(partial, LETTERS)
    rule = Rule.parse("T($x $y) = T($x) T($y)")
    whole = err_beta(function, rule, 0.3, max_length=10)
    sampled = err_beta(function, rule, 0.3, max_length=10, max_assignments=100, samples=300)
    assert whole.standard_error == 0 < sampled.standard_error < whole.value / 20
    assert (
        sampled.exact < whole.value == pytest.approx(sampled.value, abs=4 * sampled.standard_error)
    )


def test_a_missing_call_is_a_violation_of_a_function_and_unknown_in_data():
    pairs, rule = {("a", "b"): ("X", "Y")}, Rule.parse("T($x b) = T($x)")
    of_function = err_beta(Transduction.from_function(pairs.get, LETTERS), rule)
    of_data = err_beta(Transduction.from_pairs(pairs), rule)
    assert (of_function.undefined, of_function.value) == (1, pytest.approx(2 / (2 * math.e)))
    assert (of_data.unknown, of_data.instances, of_data.value, of_data.relative) == (1, 0, 0, 1)


def test_the_distance_can_be_replaced():
    rule = Rule.parse("T($x:word a a) = T($x)")
    err = err_beta(IDENTITY, rule, distance=lambda one, other: one != other)
    assert err.value == pytest.approx(1 / math.e)


@given(*[st.lists(st.integers(0, 3), max_size=n) for n in (5, 40, 5, 40)])
def test_compiled_levenshtein_agrees_with_rapidfuzz(head, body, other_head, other_body):
    first, second = head + body * 5, other_head + other_body * 4
    scratch = np.zeros(4, np.uint64), np.zeros(len(second), np.int64)
    with np.errstate(over="ignore"):
        ours = levenshtein(np.array(first, int), np.array(second, int), *scratch)
    assert ours == Levenshtein.distance(first, second)


@pytest.mark.parametrize("task", ["scan-length", "miniscan", *range(20)])
def test_a_generating_grammar_has_no_error(task):
    each = language(task) if isinstance(task, str) else random_language(task)
    errors = [finding.err for finding in check(each.grammar, each.train)]
    assert [err.value for err in errors] == [0] * len(errors)
    assert sum(err.instances + err.unknown for err in errors) == len(each.train.pairs)


def test_a_true_rule_has_error_outside_its_place_in_the_grammar():
    rule = Rule.parse("T($x twice) = T($x) T($x)")
    assert err_beta(language("scan-length").train, rule).value > 0


@pytest.mark.parametrize("beta", [0, -1, math.nan, math.inf])
def test_beta_must_be_positive(beta):
    with pytest.raises(InputError, match="beta must be a finite number above 0"):
        err_beta(IDENTITY, Rule.parse("T(a) = a"), beta)
