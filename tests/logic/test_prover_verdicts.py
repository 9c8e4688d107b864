"""No verdict is false, and no prover is left behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ggr_gym import InputError
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic import Formula
from ggr_gym.theorems import eprover
from ggr_gym.theorems.library import Statement, Term

CASES = Path(__file__).parents[1] / "cases"
TPTP = CASES / "tptp"
needs_e = pytest.mark.skipif(not eprover.is_installed(), reason="needs the E prover")
GOAL = Statement("goal", Term("p"), "conjecture")


def answers(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


@needs_e
@pytest.mark.parametrize(
    ("name", "derivable", "status"),
    [
        ("question-as-axiom", False, "CounterSatisfiable"),
        ("question", True, "Theorem"),
        ("contradictory", True, "ContradictoryAxioms"),
        ("conjecture-first", True, "Theorem"),
        ("conjecture-and-negated", True, "Theorem"),
        ("gives-up", True, "Theorem"),
        ("no-conjecture", True, "Unsatisfiable"),
        ("people", False, "Satisfiable"),
        ("hash-comment", True, "Theorem"),
        ("same-name", True, "Theorem"),
    ],
)
def test_a_whole_problem_gets_the_verdict_that_e_gives_it(ggr, name, derivable, status):
    file = TPTP / f"{name}.p"
    found = {(each["derivable"], each["status"]) for each in answers(ggr("prove", file, "--json"))}
    assert found == {(derivable, status)}
    own = subprocess.run(["eprover", "--auto", "--silent", file], capture_output=True, text=True)
    assert f"SZS status {status}" in own.stdout


@needs_e
def test_what_is_unknown_or_left_out_is_said(ggr):
    (answer,) = answers(ggr("prove", TPTP / "numbers.p", "--json"))
    assert (answer["derivable"], "numerals" in answer["reason"]) == (None, True)
    assert "contradict each other" in ggr("prove", TPTP / "contradictory.p").out
    assert "the 2 after it are left out" in ggr("prove", TPTP / "conjecture-first.p", "goal").err


@needs_e
def test_only_a_problems_own_goal_assumes_its_hypotheses(ggr):
    queries = TPTP / "hypothesis-in-queries.txt"
    (answer,) = answers(ggr("prove", TPTP / "people.p", "--queries", queries, "--json"))
    assert (answer["hypothesis"], answer["derivable"]) == ("g", True)
    assert (
        ggr("prove", TPTP / "conjecture-and-negated.p", "p | r", "--json").json["derivable"]
        is False
    )


@pytest.mark.parametrize("role", ["conjeture", "unknown", "type", "fi_domain"])
def test_a_role_that_is_no_premise_and_no_goal_is_refused(ggr, write, role):
    file = write("l.p", f"fof(a, axiom, q).\nfof(b, {role}, p).")
    assert f"line 2: the role '{role}'" in ggr("prove", file, "p").refusal


@needs_e
@pytest.mark.parametrize(
    ("name", "place"),
    [("free-variable", "line 2, formula soc"), ("two-arities", "line 1, formula a")],
)
def test_a_complaint_of_e_names_the_users_formula(ggr, name, place):
    said = ggr("prove", TPTP / f"{name}.p")
    assert (said.code, f"{name}.p, {place}" in said.err, "stdin" in said.err) == (2, True, False)


@needs_e
def test_odd_arguments_give_no_traceback(ggr):
    assert ggr("prove", TPTP / "question.p", "--prover-seconds", 1e9, "--json").json["derivable"]
    nothing = f"include('{TPTP / 'people.p'}', [])."
    assert "0 formulas" in ggr("prove", TPTP / "people.p", nothing).refusal


@pytest.fixture
def fake_e(write, tmp_path, monkeypatch):
    """Puts a shell script in E's place."""

    def install(script):
        write("eprover", f"#!/bin/sh\n{script}\n").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return install


@pytest.mark.parametrize("selects", [False, True])
def test_every_option_is_one_of_e_3(fake_e, tmp_path, selects):
    fake_e(f'echo "$@" > {tmp_path}/options; echo "% SZS status Theorem"')
    assert eprover.attempt(GOAL, [], 60, selects).proved
    given = {option.partition("=")[0] for option in (tmp_path / "options").read_text().split()}
    assert "--auto" in given
    assert given <= set((TPTP / "options-of-e-3.2.5.txt").read_text().split())


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


@pytest.mark.skipif(not shutil.which("ps"), reason="needs ps")
@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_of_e_outlives_the_time_or_the_command(fake_e, tmp_path, ending):
    noted = tmp_path / "pid"
    fake_e(f"sleep 600 & echo $! >> {noted}; wait")
    seconds = "600" if ending else "1"
    command = ["-m", "ggr_agents", "prove", TPTP / "question.p", "--prover-seconds", seconds]
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) as process:
        assert eventually(lambda: noted.exists() and noted.read_text())
        if ending:
            process.send_signal(ending)
    assert eventually(lambda: all(map(has_ended, noted.read_text().split())))


@pytest.mark.parametrize("text", ["(a & b) -> c", "(a) & (b) -> (c)", "((a & b) -> c)."])
def test_brackets_are_read(text):
    assert Formula.parse(text) == Formula.parse("a & b -> c")


@pytest.mark.parametrize(
    "side", ["a | b", "a or b", "a∨b", "a&b", "a AND b", "not a", "~a", "¬a", "!a", "a /\\ b", "(a"]
)
def test_a_connective_is_never_part_of_a_name(ggr, write, side):
    for line in (f"{side} -> c", f"c -> {side}"):
        with pytest.raises(InputError, match="line 2"):
            read_knowledge_base(write("kb.txt", f"x -> y\n{line}\n"))
        assert "hypothesis" in ggr("prove", write("kb.txt", "x -> c\n"), line).refusal


def test_names_that_only_look_like_connectives_are_read(ggr, write):
    base = write("kb.txt", "f(x) -> cannot\ncannot -> either-or\neither-or -> sand storm\n")
    assert ggr("prove", base, "f(x) -> sand storm", "--json").json["derivable"]
    edges = write("kb.csv", "salt and pepper,spice\nspice,food\n")
    assert ggr("prove", edges, "salt and pepper -> food", "--json").json["derivable"]
    assert ggr("prove", CASES / "premises/brackets.txt", "smoke -> call", "--json").json[
        "derivable"
    ]


@needs_e
@pytest.mark.parametrize(
    ("goal", "derivable"),
    [
        ('?[X]: X != "Henri"', True),
        ('"a" != "b" & "a" != "c"', True),
        ('"a" = "b"', False),
        ("a != c", True),
        ("a != d", False),
    ],
)
def test_quoted_objects_and_distinct_terms_differ(ggr, write, goal, derivable):
    library = write("l.p", 'fof(a, axiom, p("Louis") & $distinct(a, b, c)).')
    assert ggr("prove", library, goal, "--json").json["derivable"] is derivable


def test_every_version_of_e_gives_one_verdict(ggr, fake_e):
    fake_e('[ "$1" = --version ] && echo "E 3.0.03" || echo "% SZS status CounterSatisfiable"')
    assert ggr("prove", TPTP / "people.p", "p => p", "--json").json["derivable"] is None
    assert "line 1, formula a" in ggr("prove", TPTP / "two-arities.p").err


def test_a_system_without_process_groups_is_told_so(ggr, fake_e, monkeypatch):
    fake_e("")
    monkeypatch.delattr(os, "killpg")
    assert "use WSL" in ggr("prove", TPTP / "people.p", "p => p").err
