import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggr_agents.merging import reduce
from ggr_gym.formats.machines import read_machine, write_machine
from ggr_gym.tasks.random_machines import random_machine, random_traces, unfold
from ggr_gym.transducers import counterexample, minimise
from strategies import machines


@pytest.mark.parametrize("agent", ["search", "policy"])
def test_published_machines_come_back_from_four_copies(public_data, agent):
    files = [file for file in public_data("mealy").glob("*.dot") if file.stem != "onfsm_1"]
    assert len(files) == 19
    for machine in map(read_machine, files):
        found = reduce(unfold(machine, 4, random.Random(0)), agent)
        assert (len(found.machine.states), found.err, found.vetoes) == (len(machine.states), 0, 0)
        assert counterexample(found.machine, machine) is None


@settings(max_examples=150)
@given(machines(), st.sampled_from(["search", "random"]), st.sampled_from([0, 0.2, 0.6]))
def test_no_agent_passes_the_budget_on_any_machine(machine, agent, budget):
    found = reduce(unfold(machine, 2, random.Random(0)), agent, max_error=budget)
    assert found.err <= budget
    assert (found.err == 0) == (counterexample(found.machine, machine) is None)
    assert bool(found.differences) == (found.err > 0)
    assert all(machine(d.input) == d.before != found.machine(d.input) for d in found.differences)
    if agent == "search":
        assert len(found.machine.states) <= len(minimise(machine).states)


def test_quotient_prints_merges_and_differences(ggr, write):
    arcs = 'p -> q [label="a/x"]; q -> r [label="a/y"]; r -> s [label="a/x"]; s -> p [label="a/z"]'
    source = write("cycle.dot", f"digraph {{ __start0 -> p; {arcs} }}")
    assert ggr("quotient", source, "--json").json["states_after"] == 4
    printed = ggr("quotient", source, "--max-error", 0.6, "--out", "small.dot").out
    assert "4 states became 2" in printed
    assert "merged p, r\n  merged q, s" in printed
    assert "input  a a a a\n  before x y x z\n  after  x y x y" in printed
    assert read_machine("small.dot")("a a a a") == ("x", "y", "x", "y")


@pytest.mark.parametrize(("agent", "noise"), [("search", 0), ("policy", 0), ("policy", 0.02)])
def test_quotient_learns_a_machine_from_traces(ggr, write, agent, noise):
    rng = random.Random(1)
    machine = random_machine(rng, 5, 3, 3)
    traces = random_traces(machine, 400, 12, rng, noise)
    path = write("traces.tsv", "".join(f"{' '.join(a)}\t{' '.join(b)}\n" for a, b in traces))
    learned = ggr("quotient", path, "--agent", agent, "--out", "learned.att")
    assert ("Inputs with several outputs" in learned.err) == bool(noise)
    assert counterexample(read_machine("learned.att"), machine) is None


@pytest.mark.parametrize("agent", ["search", "policy"])
def test_unaligned_pairs_are_reproduced(ggr, write, agent):
    pairs = {"a": "X X", "b": "Y", "a a": "X X X X", "a b": "X X Y", "b a": "Y X X", "b b": "Y Y"}
    path = write("pairs.tsv", "".join(f"{text}\t{output}\n" for text, output in pairs.items()))
    found = ggr("quotient", path, "--agent", agent, "--out", "out.dot", "--json").json
    assert found["states_after"] < found["states_before"] == 7
    assert {text: " ".join(read_machine("out.dot")(text)) for text in pairs} == pairs


def test_mistakes_leave_no_file(ggr, write, tmp_path):
    source = write("m.att", "0 1 a x\n0 0 a y\n1\n0\n")
    assert "state 0 has two arcs for 'a'" in ggr("quotient", source, "--out", "out.dot").refusal
    write_machine(random_machine(random.Random(0), 2, 2, 2), good := tmp_path / "good.dot")
    assert (
        "must be 0 or more" in ggr("quotient", good, "--max-error", -1, "--out", "out.dot").refusal
    )
    assert "also an input" in ggr("quotient", good, "--out", good).refusal
    assert set(tmp_path.iterdir()) == {source, good}
