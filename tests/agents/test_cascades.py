import json
import random
import shutil
import subprocess

import pytest

from ggr_agents.cascades import find_cascade
from ggr_agents.cascades.files import as_foma, as_grammar
from ggr_agents.cascades.finding import applied
from ggr_gym import Grammar, InputError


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


@pytest.mark.parametrize("count", [0, 1, 5, 40])
def test_the_rule_file_replaces_as_python_does(count):
    rules, words = random_cascade(random.Random(count), 'abc $("', count)
    grammar = Grammar.parse(str(as_grammar(rules)))
    assert ["".join(grammar(tuple(w))) for w in words] == [applied(rules, w) for w in words]


@pytest.mark.skipif(not shutil.which("foma"), reason="needs foma")
@pytest.mark.parametrize("letters", ["ab", "a0?%", 'é ;"', "#!@{", "a-|.", "ŋa\\_"])
@pytest.mark.parametrize("count", [0, 2, 5])
def test_foma_replaces_as_python_does(letters, count, tmp_path):
    rules, words = random_cascade(random.Random(count), letters, count)
    script, net = tmp_path / "rules.foma", tmp_path / "rules.bin"
    script.write_text(as_foma(rules), "utf-8")
    subprocess.run(["foma", "-l", script, "-e", f"save stack {net}", "-s"], check=True)
    command = ["flookup", "-i", "-x", "-w", "", net]
    printed = subprocess.check_output(command, input="\n".join(words) + "\n", encoding="utf-8")
    assert printed.split("\n")[:-1] == [applied(rules, word) for word in words]


def test_the_command_saves_rules_and_names_what_it_could_not_fit(ggr, write):
    write("pairs.tsv", "kib\tkih\nbat\that\ntub\ttuh\nkat\tdogs\n")
    write("inputs.txt", "bib\n")
    outcome = ggr("cascade", "pairs.tsv", "--max-rules", 1, "--time-limit", 0.2, "--out", "c.ggr")
    assert "1 rules fit 3 of 4 pairs" in outcome.out
    assert "kat gives kat, and not dogs" in outcome.out
    assert ggr("apply", "c.ggr", "inputs.txt").out == "hih\n"
    assert json.loads(ggr("cascade", "pairs.tsv", "--json").out)["unfitted"] == []
