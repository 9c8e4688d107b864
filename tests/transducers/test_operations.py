import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggr_agents.discovery import discover
from ggr_gym import InputError, Transduction
from ggr_gym.tasks.random_machines import disturb, random_machine, unfold
from ggr_gym.transducers import (
    Transducer,
    compose,
    counterexample,
    levenshtein_err,
    machine_err,
    minimise,
    quotient,
    relative_err,
)
from ggr_gym.transducers.learning.ostia import onward_tree, ostia
from strategies import machines, outputs, strings

INPUTS = strings(7)


@settings(max_examples=300)
@given(machines(most=3), machines(most=3))
def test_a_counterexample_is_real_and_is_found_when_there_is_one(one, other):
    for second in (other, unfold(one, 2, random.Random(0))):
        found = counterexample(one, second)
        if found is None:
            assert all(one(text) == second(text) for text in INPUTS)
        else:
            assert one(found) != second(found)


@settings(max_examples=300)
@given(machines(tokens=st.just("x"), most=3), st.data())
def test_symmetry_agrees_with_running_the_quotient(machine, data):
    doubled = unfold(machine, 2, random.Random(0))
    merged = quotient(doubled, [data.draw(st.sets(st.sampled_from(doubled.states), max_size=2))])
    found = counterexample(merged, doubled)
    for text in strings(5) if found is None else [found]:
        assert (outputs(merged, text) == outputs(doubled, text)) == (found is None)


@settings(max_examples=300)
@given(machines())
def test_minimising_leaves_one_state_for_each_residual_map(machine):
    def residual(prefix):
        values = {text: machine(prefix + text) for text in strings(5)}
        values = {text: value for text, value in values.items() if value is not None}
        shared = len(min(values.values(), key=len, default=()))
        while len({value[:shared] for value in values.values()}) > 1:
            shared -= 1
        return frozenset((text, value[shared:]) for text, value in values.items())

    smallest = minimise(unfold(machine, 3, random.Random(0)))
    assert all(smallest(text) == machine(text) for text in INPUTS)
    assert len(smallest.states) == max(1, len({*map(residual, strings(3))} - {frozenset()}))


@given(machines(tokens=st.sampled_from("ab")), machines())
def test_composition_runs_one_machine_after_the_other(first, second):
    both = compose(first, second)
    for text in strings(4):
        assert both(text) == (None if first(text) is None else second(first(text)))


@given(machines())
def test_networkx_round_trip(machine):
    back = Transducer.from_networkx(machine.to_networkx())
    assert ({*back.arcs}, back.halting, back.initial) == (
        {*machine.arcs},
        machine.halting,
        machine.initial,
    )


def test_a_partial_chain_keeps_its_three_states():
    assert len(minimise(Transducer([(0, "a", "", 1), (1, "a", "", 2)], 0)).states) == 3


def test_a_dead_end_is_not_a_way_back():
    arcs = [(0, "a", "", 1), (0, "b", "", 2), (1, "a", "", 0), (2, "a", "", "dead")]
    assert minimise(Transducer(arcs, 0, halting=[1, 2])).states == (0, 1, 2)


def test_pushing_outputs_lets_states_merge():
    arcs = [(0, "a", "", 1), (0, "b", "", 2), (1, "c", "x", 3), (2, "c", "y", 3)]
    smallest = minimise(Transducer(arcs, 0, halting=[3]))
    assert (smallest.states, smallest("a c"), smallest("b c")) == ((0, 1, 3), ("x",), ("y",))


def test_a_merged_start_is_still_the_start_and_a_last_state_is_kept():
    machine = Transducer(
        [(5, "a", "x", 1), (1, "a", "x", 5), (5, "b", "", 2), (1, "b", "", 2)], 5, [2]
    )
    for merged in (minimise(machine), quotient(machine, [[1, 5]])):
        assert (len(merged.states), merged("a a b"), merged("a")) == (2, ("x", "x"), None)


def test_a_nondeterministic_machine_is_refused_with_its_state_and_symbol():
    with pytest.raises(InputError, match="state q has two arcs for 'a'"):
        minimise(Transducer([("q", "a", "x", "q"), ("q", "a", "y", "q")], "q"))


@pytest.mark.parametrize("seed", range(5))
def test_the_closed_form_is_the_sum_of_hamming_distances_and_bounds_levenshteins(seed):
    one, other = (random_machine(random.Random(seed + n), 3, 2, 2) for n in (0, 10))
    hamming = sum(
        math.exp(-(2 + math.log(2)) * len(text)) * sum(map(str.__ne__, one(text), other(text)))
        for text in strings(10, one.alphabet)
    )
    assert machine_err(one, other, beta=2) == pytest.approx(hamming, rel=1e-5)
    assert 0 < levenshtein_err(one, other, beta=2, max_length=8) <= hamming


def test_large_machines_get_the_same_error_as_small_ones():
    rng = random.Random(0)
    machine = random_machine(rng, 12, 3, 2)
    other = disturb(machine, 0.2, rng)
    assert machine_err(unfold(machine, 100, rng), other) == pytest.approx(
        machine_err(machine, other)
    )


def test_a_difference_too_deep_for_floats_is_not_zero():
    def counter(last):
        arcs = [(n, token, "x", n + 1 if token == "a" else 0) for n in range(900) for token in "ab"]
        return Transducer([*arcs, (900, "a", last, 0), (900, "b", "x", 0)], 0)

    assert relative_err(counter("x"), counter("x")) == 0 < relative_err(counter("y"), counter("x"))


def test_ostia_learns_a_map_that_must_wait_for_the_next_token():
    def spell(text):  # b doubles before a
        pairs = zip(text, [*text[1:], ""], strict=False)
        return tuple(c for token, after in pairs for c in token * (1 + (token + after == "ba")))

    machine, _ = ostia(onward_tree({text: spell(text) for text in strings(5)}))
    assert len(machine.states) == 2
    assert all(machine(text) == spell(text) for text in strings(9))


@given(st.dictionaries(st.sampled_from(strings(4)), st.sampled_from(strings(3, "xy")), min_size=1))
def test_ostia_reproduces_any_sample(pairs):
    machine, _ = ostia(onward_tree(pairs))
    assert {text: machine(text) for text in pairs} == pairs


def test_rule_search_runs_on_a_machine():
    machine = Transducer([(0, "a", "X", 0), (0, "b", "Y Y", 0)], 0)
    grammar = discover(Transduction.from_machine(machine).tabulate(60)).grammar
    assert grammar("a b " * 10) == machine("a b " * 10)
