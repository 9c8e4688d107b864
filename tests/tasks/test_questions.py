from collections import Counter

import networkx as nx
import pytest

from ggr_gym.logic import entails, find_clash
from ggr_gym.tasks import protocols
from ggr_gym.tasks.corpus import fit_corpus
from ggr_gym.tasks.random_proofs import random_questions


def counts(questions):
    by_length = Counter(question.length for question in questions)
    return [by_length[length] for length in range(11)]


def test_the_corpus_has_the_papers_statistics():
    graph = nx.DiGraph(premise.terms for premise in fit_corpus().premises)
    lengths = Counter(n for _, row in nx.shortest_path_length(graph) for n in row.values() if n)
    assert (len(graph), len(graph.edges), len(protocols.paper_questions())) == (70, 82, 4830)
    assert lengths == dict(enumerate([82, 75, 63, 60, 51, 54, 41, 42, 35, 28], 1))


def test_the_stratified_split_has_the_papers_sizes():
    train, test = protocols.stratified(protocols.paper_questions())
    assert counts(train) == [3224, 62, 56, 47, 45, 38, 40, 31, 32, 26, 21]
    assert counts(test) == [1075, 20, 19, 16, 15, 13, 14, 10, 10, 9, 7]


def test_unseen_lengths_and_permuted_constants():
    questions = protocols.paper_questions()
    assert {q.length for q in protocols.unseen_longer(questions).train} == {0, 1, 2, 3, 4, 5}
    assert {q.length for q in protocols.unseen_shorter(questions, 8).train} == {8, 9, 10}
    permuted = protocols.permuted_constants(questions).test
    assert counts(permuted) == counts(questions)
    assert permuted[0].base.constants == questions[0].base.constants
    assert len({*permuted[0].base.premises} & {*questions[0].base.premises}) < 8


@pytest.mark.parametrize("logic", ["implications", "syllogisms"])
def test_random_questions_keep_their_sizes(logic):
    questions = random_questions(500, logic=logic, lengths=(2, 7), constants=12, invalid=0.3)
    assert {question.length for question in questions} == {0, 2, 3, 4, 5, 6, 7}
    assert counts(questions)[0] == pytest.approx(150, abs=30)
    assert len({q.hypothesis.kind for q in questions}) == (1 if logic == "implications" else 4)
    for question in questions:
        assert len(question.base.constants) <= 12
        assert not find_clash(question.base)
        assert entails(question.base, question.hypothesis) == (question.length > 0)
