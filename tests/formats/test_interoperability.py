"""Machines go back to the tool that they came from, and mean the same there."""

import itertools
import random
import shutil
import subprocess

import pytest
from aalpy import utils as aalpy

from ggr_agents.solvers.dfas.acceptors import learn_acceptor
from ggr_gym import InputError
from ggr_gym.formats.machines import read_machine


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs the program {program}")


def shell(command, typed=""):
    return subprocess.run(
        command, shell=True, input=typed, text=True, capture_output=True, check=True
    ).stdout


def dot(nodes, edges):
    return f'digraph g {{\n{nodes}\n{edges}\n__start0 [label="" shape="none"];\n__start0 -> s0;\n}}'


def strings(alphabet, longest):
    return [text for n in range(longest + 1) for text in itertools.product(alphabet, repeat=n)]


@pytest.mark.parametrize("kind", ["dfa", "moore", "mealy"])
@pytest.mark.parametrize("seed", range(8))
def test_aalpy_gets_back_an_equal_and_minimal_machine(ggr, kind, seed):
    random.seed(seed)
    theirs = aalpy.generate_random_deterministic_automata(kind, 6, 2, 2, ensure_minimality=False)
    if kind == "dfa":  # a state that accepts nothing
        sink = theirs.states[-1]
        sink.is_accepting, sink.transitions = False, dict.fromkeys(sink.transitions, sink)
    aalpy.save_automaton_to_file(theirs, "theirs", "dot")
    assert ggr("quotient", "theirs.dot", "--out", "ours.dot").code == 0
    ours = aalpy.load_automaton_from_file("ours.dot", kind)
    assert ours.is_input_complete()
    assert ours.is_minimal() or len(ours.states) == 1
    assert aalpy.bisimilar(ours, theirs)


def test_learnlibs_outputs_of_states(ggr, write):
    nodes = 's0 [label="0 / dark"]; s1 [label="1 / lit"];'
    moore = write("moore.dot", dot(nodes, 's0 -> s1 [label="press"]; s1 -> s0 [label="press"];'))
    finals = write("last.dot", dot(nodes, 's0 -> s1 [label="a / x"]; s1 -> s0 [label="a / x"];'))
    for file, text, output in [
        (moore, "press press", ("lit", "dark")),
        (finals, "a", ("x", "lit")),
    ]:
        assert ggr("quotient", file, "--out", "out.dot", "--json").json["states_after"] == 2
        assert read_machine(file)(text) == read_machine("out.dot")(text) == output
        assert 'label="s1 / lit"' in file.with_name("out.dot").read_text()


def test_lists_and_groups_of_nodes(write):
    edges = 's0 -> b [label="x"]; {b c} -> c [label="x"];'
    machine = read_machine(write("m.dot", dot("s0, b [shape=doublecircle]; c;", edges)))
    assert (len(machine.arcs), set(machine.halting)) == (3, {"s0", "b"})


def test_what_cannot_be_kept_is_refused_or_reported(ggr, write):
    chances = 's0 -> s0 [label="a/x:0.25"]; s0 -> s1 [label="a/y:0.75"];'
    with pytest.raises(InputError, match="line 3: the labels hold probabilities"):
        read_machine(write("m.dot", dot("", chances)))
    named = write("m.dot", dot('s0 [label="dark"]', 's0 -> s0 [label="press"];'))
    assert "labels are ignored" in ggr("quotient", named).err
    said = ggr("quotient", write("m.att", "0\t1\ta\t0.5\n0\t2\tb\t1.5\n1\n2\n"), "--json")
    assert (said.json["states_after"], "weights are dropped" in said.err) == (2, True)


@pytest.mark.parametrize("empty", ["ε", "", "@0@", "<eps>"])
def test_each_spelling_of_the_empty_string(ggr, write, tmp_path, empty):
    ggr("quotient", write("m.att", f"0\t1\tu\tu\n1\t2\t{empty}\t<x>\n2\n"), "--out", "out.att")
    assert f"\t{empty or '@0@'}\t<x>\n" in (tmp_path / "out.att").read_text()


def test_a_greek_epsilon_among_greek_letters_is_one(write):
    assert read_machine(write("m.att", "0\t1\tε\te\n1\t2\tν\tn\n2\n"))("ε ν") == ("e", "n")


@needs("hfst-txt2fst")
def test_hfst_reads_back_the_same_relation(ggr):
    expression = "[k -> g, p -> 0] .o. [e -> e %\u0301]"
    shell("hfst-regexp2fst | hfst-fst2txt > theirs.att", expression)
    assert ggr("quotient", "theirs.att", "--out", "ours.att").code == 0
    shell("hfst-txt2fst ours.att > ours.hfst")
    assert "kept\tge\u0301t\t" in shell("hfst-lookup -q ours.hfst", "kept\n")


@needs("foma")
def test_foma_reads_back_the_same_relation(ggr):
    shell("foma -e 'regex [k -> g, p -> 0];' -e 'write att theirs.att' -s")
    assert ggr("quotient", "theirs.att", "--out", "ours.att").code == 0
    assert shell("foma -e 'read att ours.att' -e 'down kipt' -s").split()[-1] == "git"


@needs("dot")
def test_graphviz_draws_what_is_written(ggr, write):
    nodes = 's0 [label="s0|boot", shape=record]; s1 [label="s1|on", shape=record];'
    file = write("m.dot", dot(nodes, 's0 -> s1 [label="a"]; s1 -> s1 [label="a"];'))
    assert ggr("quotient", file, "--out", "out.dot", "--json").json["states_after"] == 2
    assert ">boot</text>" in shell("dot -Tsvg out.dot")


def test_abbadingo_traces_give_their_dfa(ggr, write):
    texts = strings("01", 7)
    labels = {text: int("".join(text) or "0", 2) % 3 == 0 for text in texts}
    lines = [f"{len(texts)} 2", *(f"{labels[t]:d} {len(t)} {' '.join(t)}" for t in texts)]
    said = ggr("quotient", write("train.a", "\n".join(lines)), "--out", "dfa.dot", "--json")
    assert said.json["states_after"] == 3
    assert read_machine("dfa.dot")(f"{3 * 4321:b}".replace("", " ")) == ()


@pytest.mark.parametrize("seed", range(20))
def test_a_learned_dfa_keeps_any_labels(seed):
    rng = random.Random(seed)
    labels = {text: rng.random() < 0.5 for text in rng.sample(strings("ab", 6), 30)}
    machine = learn_acceptor(labels)
    assert {text: machine(text) is not None for text in labels} == labels
