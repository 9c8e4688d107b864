"""TPTP libraries, the E prover, and the environment over them."""

import contextlib
import json
import os

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st

from ggr_agents.acting.evaluation import evaluate
from ggr_gym import InputError
from ggr_gym.formats.tptp import parse_query, read_library
from ggr_gym.tasks.random_libraries import random_library
from ggr_gym.theorems import eprover
from ggr_gym.theorems.library import Library, Statement, Term

ENV = "GGRTheoremPremises-v0"
needs_e = pytest.mark.skipif(not eprover.is_installed(), reason=eprover.MISSING)
LIBRARY = """% people
fof('all men', axiom, ! [X] : (man(X) => mortal(X)), file('a.p', x), [note('1, 2')]).
/* a clause */ cnf(greeks, axiom, ~ greek(X) | 'man'(X)).
fof(3, axiom, age(socrates) = 70 & "Zeus" != socrates).
fof(socrates, hypothesis, greek(socrates)).
fof(dies, theorem, mortal(socrates)).
fof(late, axiom, god("Zeus")).
"""


def lines(said):
    return [json.loads(line) for line in said.out.splitlines()]


terms = st.recursive(
    st.builds(Term, st.sampled_from(["X", "a", "'a b'", "1", '"x"']), st.just(())),
    lambda inner: st.builds(Term, st.just("f"), st.tuples(inner, inner)),
    max_leaves=4,
)
atoms = st.builds(Term, st.sampled_from(["p", "=", "!="]), st.tuples(terms, terms))
formulas = st.recursive(
    atoms,
    lambda inner: (
        st.builds(Term, st.sampled_from(["&", "|", "=>", "<=", "<~>"]), st.tuples(inner, inner))
        | st.builds(Term, st.just("~"), st.tuples(inner))
        | st.builds(Term, st.sampled_from("!?"), st.tuples(st.just(Term("X")), inner))
    ),
    max_leaves=6,
)


@given(formulas)
def test_a_formula_reads_back_equal(formula):
    assert parse_query(str(formula), Library([])).conjecture.formula == formula


@given(st.lists(st.sampled_from(["fof(", "include(", *"aX,()[].'\"%!:&~\n", "=>", "axiom"])))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "any.p").write_text("".join(pieces))
    with contextlib.suppress(InputError):
        assert len(read_library(path))


def test_includes_are_found_beside_the_file_or_under_tptp(write, tmp_path, monkeypatch):
    (tmp_path / "root").mkdir()
    monkeypatch.setenv("TPTP", str(tmp_path / "root"))
    write("root/far.ax", LIBRARY), write("near.ax", "fof(near, axiom, p).")
    library = read_library(write("m.p", "include('far.ax', ['all men', 3]). include('near.ax')."))
    assert list(library.places) == ["all men", "3", "near"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tff(b, type, b: $i).", "tff is not read"),
        ("fof(b, axiom, p & q | r).", "column 21: this is not TPTP"),
        ("fof(b, axiom, p)", "this is not TPTP"),
        ("include('absent.ax').", "not beside it or under"),
        ("include('bad.p').", "includes itself"),
        (f"fof(b, axiom, {'~' * 5000} p).", "nests over"),
    ],
    ids=range(6),
)
def test_a_bad_library_names_its_line(write, text, message):
    with pytest.raises(InputError, match=f"bad.p, line 2.*{message}"):
        read_library(write("bad.p", f"fof(a, axiom, p).\n{text}"))


def test_the_published_library_is_read_whole(public_data):
    assert len(read_library(public_data("mizar/00allformulas"))) == 4564


@needs_e
def test_prove_names_the_premises_that_e_used(ggr, write):
    queries = 'dies\nfof(zeus, conjecture,\n god("Zeus")\n).\nlate\n'
    files = write("people.p", LIBRARY), "--queries", write("queries", queries)
    answers = lines(ggr("prove", *files, "--json"))
    assert [each.pop("status") for each in answers] == ["Theorem", "Theorem", "CounterSatisfiable"]
    assert answers == [
        {"hypothesis": "dies", "derivable": True, "premises": ["all men", "greeks", "socrates"]},
        {"hypothesis": "zeus", "derivable": True, "premises": ["late"]},
        {"hypothesis": "late", "derivable": False, "premises": []},
    ]
    assert "did you mean 'dies'" in ggr("prove", files[0], "dyes").refusal


@needs_e
def test_a_poor_selection_is_no_disproof(ggr, write):
    chain = [f"fof(s{n}, axiom, p{n} => p{n + 1})." for n in range(300)]
    library = write("chain.p", "\n".join([*chain, "fof(goal, conjecture, p0 => p300)."]))
    (answer,) = lines(ggr("prove", library, "--json"))
    assert (answer["derivable"], len(answer["premises"])) == (True, 300)


@needs_e
def test_time_runs_out_and_errors_are_told_apart(ggr, write):
    endless = "fof(a, axiom, p(z)). fof(b, axiom, ![X,Y]: ((p(X) & p(Y)) => p(s(X,Y))))."
    library = write("l.p", endless + "fof(c, axiom, ![X,Y]: (p(s(X,Y)) => (X = Y | q(s(Y,X))))).")
    said = ggr("prove", library, "r(z)", "--prover-seconds", 1e-4, "--json")
    assert lines(said)[0]["derivable"] is None
    said = ggr("prove", library, "p(z, z)")
    assert (said.code, "prover error" in said.out, "a name of its own" in said.err) == (
        2,
        True,
        True,
    )


def test_without_e_the_premises_are_ranked_and_unchecked(ggr, write, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    said = ggr("prove", write("people.p", LIBRARY), "dies", "--json")
    assert (said.json["derivable"], len(said.json["premises"])) == (None, 4)
    assert "unchecked" in said.err
    with pytest.raises(eprover.ProverError, match="apt install eprover"):
        gym.make(ENV, judge="prover")


@needs_e
def test_e_confirms_generated_proofs_and_training_keeps_those_that_it_finds():
    library = random_library(0, formulas=60)
    env = gym.make(ENV, task=[Library(library.statements)], judge="prover", budget=60).unwrapped
    for problem, (own, place) in enumerate(env.dynamics.theorems[:10]):
        premises = [library.statements[each] for each in library.proofs[place][0]]
        assert eprover.attempt(library.statements[place], premises, 5).proved
        env.reset(options={"problem": problem})
        for action in [*range(1, place + 1), 0]:
            *_, info = env.step(action)
        assert (info["is_success"], len(own.proofs[place])) == (True, 1)


def test_neither_names_nor_anything_later_is_visible():
    def renamed(term):
        head = f"other_{term.head}" if term.head[0].islower() else term.head
        return Term(head, tuple(map(renamed, term.parts)))

    whole = random_library(1)
    theorem = sorted(whole.proofs)[40]
    earlier = whole.statements[: theorem + 1]
    cut = Library(Statement(f"n{n}", renamed(s.formula), s.role) for n, s in enumerate(earlier))
    cut.proofs = {place: whole.proofs[place] for place in whole.proofs if place < theorem}
    cut.add_proof(theorem, [0])
    ours, theirs = (
        gym.make(ENV, task=[each]).reset(options={"problem": 40})[0] for each in (whole, cut)
    )
    assert data_equivalence(ours, theirs)


def test_training_on_a_file_knows_no_held_out_proof(write):
    library = random_library(2)
    names = [each.name for each in library.statements]
    text = "".join(f"fof({s.name}, {s.role}, {s.formula}).\n" for s in library.statements)
    known = [f"{names[t]}:{' '.join(names[n] for n in p)}" for t, (p,) in library.proofs.items()]
    task = {"task": write("l.p", text), "proofs": write("proofs", "\n".join(known))}
    train, test = (gym.make(ENV, split=s, **task).unwrapped.dynamics for s in ("train", "test"))
    known, held_out = train.theorems[0][0].proofs.keys(), {place for _, place in test.theorems}
    assert len(known) > len(held_out) > 0
    assert not known & held_out


def test_the_agents_keep_their_scores():
    floors = {"expert": 0.95, "policy": 0.75, "search": 0.75}
    assert [a for a in floors if evaluate(a, ENV, episodes=128)["score"] < floors[a]] == []
