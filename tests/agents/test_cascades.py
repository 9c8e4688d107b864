import pytest

from ggr_agents.cascades import find_cascade
from ggr_agents.cascades.finding import applied
from ggr_gym import InputError


def random_cascade(rng, letters, rules):
    def gram(least):
        return "".join(rng.choices(letters, k=rng.randint(least, 2)))

    words = ["".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in range(30)]
    return [(gram(1), gram(0)) for _ in range(rules)], words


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
