import json
import random
from itertools import combinations, product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggr_gym.formats.premises import read_hypotheses, read_knowledge_base
from ggr_gym.logic import Formula, KnowledgeBase, entails, find_clash, is_minimal_proof, prove
from ggr_gym.logic.formulas import ALL, KINDS, NO, SOME, SOME_NOT


def formulas(names):
    return st.builds(Formula, st.sampled_from([ALL, *KINDS]), *[st.sampled_from(names)] * 2)


def holds(formula, model):
    inside = [formula.predicate in element for element in model if formula.subject in element]
    truth = {ALL: all(inside), NO: not any(inside), SOME: any(inside), SOME_NOT: not all(inside)}
    return truth[formula.kind]


ELEMENTS = [set(members) for n in (1, 2, 3) for members in combinations("abc", n)]
MODELS = [m for n in range(1, 8) for m in combinations(ELEMENTS, n) if len(set().union(*m)) == 3]


@settings(max_examples=300)
@given(st.lists(formulas("abc"), max_size=4))
def test_prover_and_checker_agree_with_every_model(premises):
    base = KnowledgeBase(premises, "abc")
    models = [model for model in MODELS if all(holds(premise, model) for premise in premises)]
    assert (find_clash(base) is None) == bool(models)
    for hypothesis in map(Formula._make, product(KINDS, "abc", "abc")) if models else ():
        follows = all(holds(hypothesis, model) for model in models)
        assert entails(base, hypothesis) == (prove(base, hypothesis) is not None) == follows


@settings(max_examples=300)
@given(st.lists(formulas("abcdefg"), min_size=4, max_size=8))
def test_a_proof_is_a_smallest_one_and_each_step_follows(premises):
    base = KnowledgeBase(premises)
    if find_clash(base):
        return
    for hypothesis in map(Formula._make, product(KINDS, base.constants, base.constants)):
        proof = prove(base, hypothesis)
        assert (proof is not None) == entails(base, hypothesis)
        if proof and proof.premises:
            assert is_minimal_proof(base, proof.premises, hypothesis)
            for fewer in combinations(base.premises, len(proof.premises) - 1):
                assert not entails(KnowledgeBase(fewer, base.constants), hypothesis)
            for n, (premise, conclusion) in enumerate(zip(*proof, strict=True)):
                assert entails(KnowledgeBase([premise, *proof.conclusions[:n][-1:]]), conclusion)


def test_the_checker_accepts_any_minimal_set_and_nothing_else():
    base = KnowledgeBase(["a -> b", "b -> c", "a -> c", "c -> a", "a -> b"])
    ab, bc, ac, ca = base.premises
    assert prove(base, "a -> c").premises == (ac,)
    for premises, verdict in [
        ([bc, ab], True),
        ([ab], False),
        ([ab, bc, ca], False),
        ([ac, ac], False),
    ]:
        assert is_minimal_proof(base, premises, ac) == verdict
    assert not is_minimal_proof(base, [Formula.parse("c -> b")], Formula.parse("c -> b"))


@pytest.mark.parametrize("name", ["ds1", "ds2", "ds3"])
def test_every_published_syllogism_gets_its_gold_premises(public_data, name):
    path = public_data(f"syllogistic/{name}.json")
    document, base = json.loads(path.read_text()), read_knowledge_base(path)

    def unordered(formula):
        return min(formula, formula.converse()) if formula.kind in (NO, SOME) else formula

    gold = dict.fromkeys(document["inferences"].pop("-1"))
    for premises, hypothesis in (
        entry for group in document["inferences"].values() for entry in group
    ):
        expanded = (p for each in premises for p in document["KB"]["a_chains"].get(each, [each]))
        gold[hypothesis] = {unordered(Formula.parse(premise)) for premise in expanded}
    assert len(gold) == 17_160
    for hypothesis, written in read_hypotheses(path):
        proof = prove(base, hypothesis)
        assert (proof and set(map(unordered, proof.premises))) == gold[written]


@pytest.mark.slow
def test_published_implications_agree_with_networkx(public_data, ggr, write):
    path = public_data("implications/implications.json")
    graph = nx.DiGraph((e["lhs"], e["rhs"]) for e in json.loads(path.read_text())["implications"])
    rng = random.Random(0)
    pairs = [rng.sample(list(graph), 2) for _ in range(300)]
    queries = write("queries.txt", "\n".join(map(" -> ".join, pairs)))
    lines = ggr("prove", path, "--queries", queries, "--json").out.splitlines()
    for pair, answer in zip(pairs, map(json.loads, lines), strict=True):
        assert answer["derivable"] == nx.has_path(graph, *pair)
        if answer["derivable"]:
            assert len(answer["premises"]) == nx.shortest_path_length(graph, *pair)
