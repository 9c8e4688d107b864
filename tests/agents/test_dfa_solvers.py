"""The evidence for merges, and the beam over them, against what whole machines give."""

import math
import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from ggr_agents.solvers.dfas import acceptors
from ggr_agents.solvers.dfas.beam import MergeSearch, Prior
from ggr_agents.solvers.dfas.evidence import by_votes, by_walks
from ggr_gym import WorkLimitError
from ggr_gym.transducers.learning.hypotheses import ARCS, LABEL, NONE

pytestmark = pytest.mark.parametrize("seed", range(10))
TEXTS = [text for length in range(5) for text in product("ab", repeat=length)]
AT_MOST_THREE_STATES = Prior(np.array([0, 0, 0, -np.inf]), np.zeros(4))


def labelled(seed, count):
    rng = random.Random(seed)
    return {text: rng.random() < 0.5 for text in [("a", "b"), *rng.sample(TEXTS, count)]}


def visits(table, text):
    """Each state on the way, with what comes next."""
    state = 0
    for letter in text:
        yield state, letter
        state = table[state, ARCS + "ab".index(letter)]
    yield state, "end"


def dfas(states):
    for targets in product(range(states), repeat=2 * states):
        yield np.hstack([np.zeros((states, ARCS), int), np.reshape(targets, (states, 2))])


def votes_by_state(table, labels):
    votes = defaultdict(Counter)
    for text, label in labels.items():
        *_, (state, _) = visits(table, text)
        votes[state][label] += 1
    return votes.values()


def test_a_beam_with_room_finds_a_dfa_just_where_brute_force_does(seed):
    labels = labelled(seed, 8)
    search = MergeSearch(acceptors.of_a_random_dfa(acceptors.tree_of(labels)))
    for states in (1, 2, 3):
        found = search.run(1000, acceptors.random_dfa_prior(states + 1))
        fits = (all(len(each) == 1 for each in votes_by_state(d, labels)) for d in dfas(states))
        assert (found.is_complete, search.was_full) == (any(fits), False)
        if found.is_complete:
            machine = acceptors.as_dfa(found.kept, found.rows, acceptors.alphabet_of(labels))
            assert not acceptors.mislabelled(machine, labels)


def test_votes_find_the_likeliest_of_all_small_machines(seed):
    def likelihood(table):
        chances = (
            0.3 * 0.9 ** each[False] * 0.1 ** each[True]
            + 0.7 * 0.1 ** each[False] * 0.9 ** each[True]
            for each in votes_by_state(table, labels)
        )
        return sum(map(math.log, chances))

    labels = labelled(seed, 20)
    tree = acceptors.tree_of(labels)
    votes = tree[:, LABEL, None, None] == [0, 1]
    tree[:, LABEL] = NONE
    sample = by_votes(tree, votes, np.array([0.3, 0.7]), noise=0.1)
    found = MergeSearch(sample).run(1000, AT_MOST_THREE_STATES)
    assert found.odds == pytest.approx(max(map(likelihood, dfas(3))) - likelihood(tree))


def test_the_evidence_of_walks_is_the_rise_in_their_likelihood(seed):
    def likelihood(table):
        """By Pólya's urn, which draws one symbol after another."""
        seen = defaultdict(Counter)
        total = 0
        for state, symbol in (visit for text in labels for visit in visits(table, text)):
            total += math.log((seen[state][symbol] + 1 / 3) / (seen[state].total() + 1))
            seen[state][symbol] += 1
        return total

    labels = dict.fromkeys(labelled(seed, 12), True)
    tree = acceptors.tree_of(labels)
    found = MergeSearch(by_walks(tree, 3)).run(4, AT_MOST_THREE_STATES)
    merged = tree.copy()
    merged[found.kept] = found.rows
    assert found.odds == pytest.approx(likelihood(merged) - likelihood(tree))


def test_a_tree_is_refused_just_past_its_limit(seed, monkeypatch):
    labels = labelled(seed, 12)
    prefixes = {text[:end] for text in labels for end in range(len(text) + 1)}
    monkeypatch.setattr(acceptors, "MAX_CELLS", 2 * len(prefixes))
    assert len(acceptors.tree_of(labels)) == len(prefixes)
    monkeypatch.setattr(acceptors, "MAX_CELLS", 2 * len(prefixes) - 1)
    with pytest.raises(WorkLimitError, match="use fewer traces"):
        acceptors.tree_of(labels)
