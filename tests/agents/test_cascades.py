import numba
import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from ggr_agents.cascades import find_cascade
from ggr_agents.cascades.finding import applied
from ggr_agents.records.shipped import shipped_weights
from ggr_agents.solvers.cascades import annealing
from ggr_agents.solvers.cascades import counts as counting
from ggr_agents.solvers.cascades.beam import CascadeSearch
from ggr_agents.solvers.cascades.ranking import ranking_by
from ggr_gym import InputError
from ggr_gym.cascades.words import letters_of
from ggr_gym.envs.open_cascades.generator import ALPHABET
from ggr_gym.envs.registry import make_dynamics


def test_the_counts_of_a_state_are_those_worked_out_by_hand():
    words = [["abc", "bb", "d", "d"], ["axc", "xx", "d", "dee"]]
    state = np.array([[[ord(c) - 96 for c in w.ljust(4, "`")] for w in end] for end in words], "i2")
    counts = np.zeros(counting.COUNTS, np.int64)
    numba.njit(lambda *given: counting.count(*given))(state, 3, counting.new_counter(4), counts)
    assert counts[: counting.KINDS].tolist() == [5, 3, 3, 3, 1, 0, 2]
    assert counts[counting.KINDS : counting.SURPLUS].tolist() == [
        3,
        3,
        3,
        1,
        2,
        7,
        9,
        1,
        0,
    ]
    assert counts[counting.SURPLUS : counting.SURPLUS + 2].tolist() == [3, 1]


@pytest.mark.slow
def test_the_learned_ranking_fits_more_than_the_prices_at_one_width():
    batch = make_dynamics("GGRCascade-Open-v0", 150, split="validation", letters=6)
    batch.start(np.arange(150), np.arange(150))

    def fitted(ranking):
        for ends in zip(batch.observation["inputs"], batch.observation["outputs"], strict=True):
            search = CascadeSearch(*ends, 14, 3, ranking)
            search.run(4)
            yield not search.best.wrong

    assert sum(fitted(ranking_by(shipped_weights("cascade-open")))) > 1.2 * sum(fitted(None))


def test_it_finds_a_rule_that_brings_no_word_nearer():
    rules = [("n", "jb"), ("b", "ga"), ("aj", "obc"), ("ik", "kgc"), ("c", "ee")]
    pairs = [(word, applied(rules, word)) for word in ["dnm", "bc", "cpggf", "kjik", "bj"]]
    found = find_cascade(pairs, max_rules=5, seconds=20)
    assert len(found) <= 5
    assert [(word, applied(found, word)) for word, _ in pairs] == pairs


def test_pairs_that_contradict_each_other_leave_the_rest_fitted():
    pairs = [("kib", "kih"), ("bat", "hat"), ("tub", "tuh"), ("tub", "tub"), ("", "x"), ("é", "é")]
    assert find_cascade(pairs, seconds=0.2) == [("b", "h")]
    assert find_cascade([("a", "a")]) == []


@pytest.mark.parametrize(
    ("pairs", "arguments", "message"),
    [
        ([], {}, "no pairs"),
        (["ab"], {}, "pair 1 is 'ab'"),
        ([("a" * 201, "b")], {}, "over 200 characters"),
        ([("a", "b")], {"longest": 6}, "from 1 to 5"),
    ],
)
def test_bad_input_names_the_fix(pairs, arguments, message):
    with pytest.raises(InputError, match=message):
        find_cascade(pairs, **arguments)


def test_the_command_finds_plain_replacements_on_request(ggr, write):
    write("pairs.tsv", "kib\tkih\nbat\that\ntub\ttuh\nkat\tdogs\n")
    write("inputs.txt", "bib\n")
    plainly = "cascade", "pairs.tsv", "--plain"
    outcome = ggr(*plainly, "--max-rules", 1, "--time-limit", 0.2, "--out", "c.ggr")
    assert "fit 3 of 4 pairs: a training error of 25.0%" in outcome.out
    assert "kat gives kat, and not dogs" in outcome.out
    assert ggr("apply", "c.ggr", "inputs.txt").out == "hih\n"
    assert ggr(*plainly, "--json").json["unfitted"] == []


def test_annealing_mends_a_cascade_and_counts_its_edits_as_str_replace_would():
    batch = make_dynamics("GGRCascade-Open-v0", 1, pairs=60, rules=5, letters=6, width=32)
    batch.start(np.arange(1), np.arange(1))
    ends = np.stack([batch.observation[key][0] for key in ("inputs", "outputs")])
    chain = annealing.new_chain(ends, [], max_rules=8, longest=3)
    before = chain.edits.sum()
    for temperature in np.geomspace(2, 0.5, 200):
        annealing.anneal(chain, temperature)
    rules = [
        tuple("".join(ALPHABET[letter - 1] for letter in letters_of(side)) for side in rule)
        for rule in annealing.rules_of(chain)
    ]
    edits = [Levenshtein.distance(applied(rules, text), output) for text, output in batch.pairs()]
    assert edits == chain.edits.tolist()
    assert len(rules) <= 8
    assert sum(edits) < before / 5
