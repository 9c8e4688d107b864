import random
import shutil
import subprocess

import pydot
import pytest
from aalpy.utils import load_automaton_from_file
from hypothesis import given
from hypothesis import strategies as st

from ggr_gym import InputError
from ggr_gym.formats.att import parse_att
from ggr_gym.formats.dot import format_dot, parse_dot
from ggr_gym.formats.dot_syntax import Graph
from ggr_gym.formats.machines import is_machine_file, read_machine, read_machines, write_machine
from ggr_gym.transducers import Transducer, counterexample
from ggr_gym.transducers.operations import without_empty_arcs
from strategies import machines

AWKWARD = [
    "<Esc>",
    "a[p,q]",
    "a/b",
    '"',
    "\\",
    "\\n",
    "a b",
    " ",
    "&lt;",
    "->",
    "<eps>",
    "@0@",
    "e\u0301",
    "#",
]
tokens = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=3)


def agrees_with_aalpy(machine, path, kind="mealy"):
    theirs, rng = load_automaton_from_file(path, kind), random.Random(0)
    for text in (rng.choices(machine.alphabet, k=20) for _ in range(50)):
        written = theirs.execute_sequence(theirs.initial_state, text)
        assert machine(text) == tuple(str(token).strip() for token in written)
    return True


def test_published_machines_run_as_in_aalpy_and_round_trip(public_data, tmp_path):
    files = [file for file in public_data("mealy").glob("*.dot") if file.stem != "onfsm_1"]
    assert len(files) == 19
    for file in files:
        machine = read_machine(file)
        if not file.stem.startswith("JSSE"):  # AALpy cannot read its HTML labels
            assert agrees_with_aalpy(machine, file, "moore" if "Moore" in file.stem else "mealy")
        for copy in (tmp_path / "copy.att", tmp_path / "copy.dot"):
            write_machine(machine, copy)
            assert len(read_machine(copy).states) == len(machine.states)
            assert counterexample(read_machine(copy), machine) is None
        assert agrees_with_aalpy(machine, copy, "moore" if "Moore" in file.stem else "mealy")


@pytest.mark.parametrize("name", ["any.dot", "any.att"])
@given(machine=machines(st.sets(tokens, max_size=2), tokens))
def test_any_machine_survives_a_file(tmp_path_factory, name, machine):
    write_machine(machine, path := tmp_path_factory.getbasetemp() / name)
    assert counterexample(without_empty_arcs(read_machine(path)), machine) is None


@pytest.mark.parametrize("parse", [parse_dot, parse_att])
@given(pieces=st.lists(st.sampled_from([*'{}[]"<>=;/\\\t\n 01a', "->", "--", "label", "__start0"])))
def test_any_text_is_read_or_refused(parse, pieces):
    text = (
        "digraph { __start0 -> 0 " * (parse is parse_dot)
        + "".join(pieces)
        + "}" * (parse is parse_dot)
    )
    try:
        assert parse(text, "any")
    except InputError as error:
        assert str(error).startswith("any")  # noqa: PT017


DIALECTS = r"""/* a title */ strict digraph "g" {
    rankdir=LR; node [shape=doublecircle]; 1; node [shape=circle]
    begin [shape=point]; begin -> 0
    subgraph cluster { 0 -> 1 [label="<Esc>/x"]; 0:n -> 1 [color=red, label="a[p,q] / y/z"] }
    1 -> 1 [label=<a | b&amp;c<br />one &lt;two&gt;>]  // a comment
    1 -> "0" [label="d/\"q\"\ne/" + ""]
}"""


def test_dot_dialects():
    machine = parse_dot(DIALECTS, "dialects")
    assert (machine.start, list(machine.halting)) == ("0", ["1"])
    assert machine.arcs == (
        ("0", "<Esc>", ("x",), "1"),
        ("0", "a[p,q]", ("y/z",), "1"),
        ("1", "a", ("one <two>",), "1"),
        ("1", "b&c", ("one <two>",), "1"),
        ("1", "d", ('"q"',), "0"),
        ("1", "e", (), "0"),
    )


@pytest.mark.filterwarnings("ignore:.*deprecated")  # pydot's own use of pyparsing
def test_pydot_reads_the_same_edges_from_what_is_written():
    text = format_dot(
        Transducer([(n, token, [token], n + 1) for n, token in enumerate(AWKWARD)], 0)
    )
    (theirs,) = pydot.graph_from_dot_data(text)
    edges = [(e.get_source(), e.get_destination(), e.get_label()[1:-1]) for e in theirs.get_edges()]
    assert edges == [(e.source, e.target, e.attributes["label"]) for e in Graph(text, "ours").edges]


def test_att_dialects(write):
    path = write(
        "two.txt", "7\t1\t@0@\tgo\t0.5\n1 2 a <eps>\n2\t2\t \t@_SPACE_@\n2\t1.5\n--\n0 1 b\n1\n"
    )
    first, second = map(without_empty_arcs, read_machines(path))
    assert (first(["a", " "]), first([]), second("b")) == (("go", " "), None, ("b",))
    with pytest.raises(InputError, match="holds 2 machines; pick one with --machine"):
        read_machine(path)


def test_a_table_of_numbers_is_not_taken_for_a_machine(write):
    assert is_machine_file(write("machine.txt", "0 1 a b\n1\n"))
    assert not is_machine_file(write("traces.txt", "0 1\t1 0\n0\t1\n"))


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs OpenFst's command-line tools")
def test_openfst_compiles_what_is_written(tmp_path):
    arcs = [(0, "a", ["x y", "z"], 1), (1, "<eps>", [], 0)]
    machine, path = Transducer(arcs, 0, {1: ("end",)}, initial=("go",)), tmp_path / "m.att"
    write_machine(machine, path)
    symbols = [f"--isymbols={path}.syms", f"--osymbols={path}.syms"]
    compiled = subprocess.check_output(["fstcompile", *symbols, path])
    printed = subprocess.check_output(["fstprint", *symbols], input=compiled).decode()
    assert counterexample(without_empty_arcs(parse_att(printed, "printed")[0]), machine) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.dot", 'digraph {\na -> b [label="x/y"]\n}', "mark one start state"),
        ("m.dot", "digraph {\n__start0 -> a\na -> b\n}", "line 3: this edge has no label"),
        ("m.dot", 'digraph {\na -> b [label="x/y]\n}', 'line 2: unexpected "'),
        ("m.dot", "digraph {" + "{" * 5000, "nest over 100 deep"),
        ("m.att", "0 1 a b\nfinal\n", "line 2: expected 'from to input output"),
    ],
)
def test_a_bad_file_is_named_with_its_fix(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_machine(write(name, text))
