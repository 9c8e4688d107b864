"""Premises with several conditions, against every truth assignment."""

from itertools import combinations, product

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggr_gym import InputError
from ggr_gym.logic import Formula, KnowledgeBase, entails, is_minimal_proof, prove
from ggr_gym.logic.formulas import ALL, KINDS
from ggr_gym.logic.questions import Question

NAMES = "abcde"
clauses = st.builds(
    Formula.implication,
    st.lists(st.sampled_from(NAMES), max_size=3, unique=True),
    st.sampled_from(NAMES),
)


def follows(premises, hypothesis):
    def holds(formula, true):
        return formula.predicate in true or not true.issuperset(formula.conditions)

    worlds = ({n for n, on in zip(NAMES, w, strict=True) if on} for w in product([0, 1], repeat=5))
    return all(holds(hypothesis, w) for w in worlds if all(holds(p, w) for p in premises))


@settings(max_examples=300)
@given(st.lists(clauses, max_size=5, unique=True), clauses)
def test_prover_and_checker_agree_with_truth_tables(premises, hypothesis):
    base = KnowledgeBase(premises, NAMES)
    proof = prove(base, hypothesis)
    assert entails(base, hypothesis) == (proof is not None) == follows(premises, hypothesis)
    assert proof is None or is_minimal_proof(base, proof.premises, hypothesis)
    for part in (c for n in range(len(premises) + 1) for c in combinations(premises, n)):
        spared = any(follows(set(part) - {each}, hypothesis) for each in part)
        assert is_minimal_proof(base, part, hypothesis) == (
            follows(part, hypothesis) and not spared
        )


def formulas():
    terms = st.sampled_from("abcdef")
    return st.builds(Formula, st.sampled_from([ALL, ALL, ALL, *KINDS]), terms, terms)


@settings(max_examples=500)
@given(st.lists(formulas(), max_size=6, unique=True), formulas())
def test_minimality_of_a_chain_means_that_no_premise_can_be_spared(premises, hypothesis):
    def is_enough(part):
        return entails(KnowledgeBase(part, "abcdef"), hypothesis)

    spared = any(is_enough([p for p in premises if p != each]) for each in premises)
    base = KnowledgeBase(premises, "abcdef")
    assert is_minimal_proof(base, premises, hypothesis) == (is_enough(premises) and not spared)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["x{0} -> x{1}", "x0 & x{0} -> x{1}"])
def test_a_very_long_proof_is_checked(form):
    base = KnowledgeBase(form.format(n, n + 1) for n in range(50_000))
    assert is_minimal_proof(
        base, prove(base, "x0 -> x50000").premises, Formula.parse("x0 -> x50000")
    )


def test_prove_takes_facts(ggr, write):
    base = write("kb.txt", "-> wet\nnight -> cold\nwet & cold -> ice\n")
    assert ggr("prove", base, "night -> ice", "--json").json["premises"][-1] == "wet & cold -> ice"
    assert [ggr("prove", base, q, "--json").json["derivable"] for q in ("-> wet", "-> ice")] == [
        1,
        0,
    ]
    with pytest.raises(InputError, match="keep to implications"):
        KnowledgeBase(["-> wet", "no wet are dry"])


@pytest.mark.parametrize("looks", [None, 4])
def test_the_environment_judges_as_the_checker_does(looks):
    env, rng = (
        gym.make("GGRPremiseSelection-Hard-v0", looks=looks).unwrapped,
        np.random.default_rng(0),
    )
    outcomes = set()
    for problem in range(150):
        _, info = env.reset(options={"problem": problem})
        while "score" not in info:
            slip = rng.choice(np.flatnonzero(info["action_mask"]))
            *_, info = env.step(slip if rng.random() < 0.1 else env.expert_action())
        answer = None if info["refused"] else env.dynamics.picked()
        assert env.dynamics.question().accepts(answer) == info["is_success"]
        outcomes.add((info["is_success"], info["refused"]))
    assert len(outcomes) == 4


def test_a_knowledge_base_with_trees_is_a_task():
    base = KnowledgeBase(["-> a", "a & b & c -> d", "b -> c", "d -> b"])
    task = [Question(base, Formula.parse("b -> d"))]
    env = gym.make("GGRPremiseSelection-v0", task=task, reward="success")
    env.reset(seed=0)
    assert [env.step(action)[1] for action in (2, 3, 4, 1)] == [0, 0, 0, 1]


def test_a_condition_that_no_premise_names_does_not_spoil_a_proof():
    base = KnowledgeBase(["a -> b", "a & b -> c"])
    hypothesis = Formula.parse("a & other -> c")
    assert entails(base, hypothesis)
    assert len(prove(base, hypothesis).premises) == 2
