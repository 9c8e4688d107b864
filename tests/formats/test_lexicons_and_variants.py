"""Lexicons, tables, traces and machines, as other tools write them."""

import itertools
import random
from pathlib import Path

import pytest

from ggr_agents.solvers.dfas.acceptors import learn_acceptor, mislabelled
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.formats.machines import read_machine
from ggr_gym.formats.pairs import read_pairs
from ggr_gym.transducers import counterexample
from ggr_gym.transducers.operations import without_empty_arcs

TABLES, MACHINES = (Path(__file__).parents[1] / "cases" / name for name in ("tables", "machines"))
SOUNDS = "characters:words"


def test_several_outputs_are_an_option_in_python():
    pairs = [("a", "X"), ("a", "Y"), ("a", "Y"), ("b", "Z")]
    with pytest.raises(InputError, match="variants=True"):
        Transduction.from_pairs(pairs)
    data = Transduction.from_pairs(pairs, variants=True)
    assert data("a") == ("Y",)
    scores = [Grammar.parse(f"T(a) = {out}\nT(b) = Z").accuracy(data.pairs) for out in "XYZ"]
    assert scores == [1, 1, 0.5]


def test_the_commands_go_on_with_several_outputs(ggr, write):
    file = write("pairs.tsv", "a\tX\na\tY\na\tY\nb\tZ\nb b\tZ Z Z\n")
    rules = write("rules.ggr", "T(a) = X\nT(b) = Z\nT(b b) = Z Z Z\n")
    said = ggr("score", rules, file, "--json")
    assert (said.json["accuracy"], "several outputs: 1 of 3" in said.err) == (1, True)
    assert [each["err"] for each in ggr("check", rules, file, "--json").json] == [0, 0, 0]
    assert "T(a) = Y" in ggr("discover", file, "--json").json["rules"]
    assert ggr("quotient", file).code == 0
    assert ggr("evaluate", "--agent", "random", "--task", file, "--split", "train").code == 0


def test_an_inflection_table_keeps_its_variants(ggr, write):
    file = write("t.tsv", "dream\tdreamed\tV;PST\ndream\tdreamt\tV;PST\nwalk\twalked\tV;PST\n")
    test = write("u.tsv", "burn\tburnt\tV;PST\nburn\tburned\tV;PST\n")
    assert ggr("discover", file, "--test", test, "--json").json["test_accuracy"] == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("words.txt", "bat b a t\ntab t a b\ntab t ə b\n"),
        ("lexicon.txt", "bat\tb a t\ntab  t a b\ntab t ə b\n"),
        ("lexiconp.txt", "bat 1.0 b a t\ntab 0.7 t a b\ntab 0.3 t ə b\n"),
        ("cmudict-0.7b", ";;; a, b\n;;;\nbat  b a t\ntab  t a b\ntab(1)  t ə b\n"),
        ("cmu.dict", "bat b a t # place, english\ntab t a b\ntab(2) t ə b\n"),
    ],
)
def test_a_lexicon_is_a_word_and_its_sounds(write, name, text):
    pairs = read_pairs(write(name, text), SOUNDS).pairs
    found = [("".join(pair.input), " ".join(pair.output)) for pair in pairs]
    assert found == [("bat", "b a t"), ("tab", "t a b"), ("tab", "t ə b")]


def test_a_table_of_sounds_is_no_lexicon(write):
    for text in ("ice cream,a s k\nbat,b a t\n", "ice cream\ta s k\nbat\tb a t\n"):
        assert "".join(read_pairs(write("x.txt", text), SOUNDS).pairs[0].input) == "ice cream"


@pytest.mark.parametrize("name", ["title.tsv", "trailing-tab.tsv"])
def test_a_spreadsheets_inflection_table_is_read(name):
    read = read_pairs(TABLES / name)
    assert (read.form.kind, len(read.pairs)) == ("inflection", 4)


def test_stripped_spaces_are_noted_where_they_could_be_meant(caplog):
    read_pairs(TABLES / "padding.tsv")
    assert not caplog.text
    read_pairs(TABLES / "padding.tsv", "characters")
    assert "line 1: the spaces" in caplog.text


def test_noisy_labels_honour_the_budget(ggr):
    found = ggr("quotient", MACHINES / "noisy.dat", "--max-error", 0.1, "--json").json
    assert (found["states_after"], len(found["differences"])) == (3, 4)
    for budget in (0, 0.02, 0.3):
        found = ggr("quotient", MACHINES / "noisy-large.dat", "--max-error", budget, "--json").json
        assert found["err"] <= budget
    assert found["states_after"] == 5


@pytest.mark.parametrize("seed", range(5))
def test_a_dfa_is_recovered_through_noise(seed):
    rng = random.Random(seed)
    texts = [text for n in range(9) for text in itertools.product("ab", repeat=n)]
    truth = {text: text.count("a") % 4 == 1 for text in texts}
    flipped = set(rng.sample(texts, 15))
    noisy = {text: label != (text in flipped) for text, label in truth.items()}
    assert not mislabelled(learn_acceptor(noisy, max_wrong=30), truth)
    assert not mislabelled(learn_acceptor(noisy), noisy)


@pytest.mark.parametrize("name", ["outputs.dat", "flexfringe.dot"])
def test_flexfringes_dialects_are_refused_by_name(ggr, name):
    assert "FlexFringe" in ggr("quotient", MACHINES / name).refusal


def test_the_message_counts_the_states_of_the_file(ggr, tmp_path):
    said = ggr("quotient", MACHINES / "grows.att", "--out", "small.att")
    written = read_machine(tmp_path / "small.att")
    assert f"became {len(written.states)}," in said.out
    assert len(written.states) <= 4
    given = without_empty_arcs(read_machine(MACHINES / "grows.att"))
    assert counterexample(written, given) is None


def test_epsilon_is_explained_and_can_be_chosen(ggr):
    assert "--epsilon empty" in ggr("quotient", MACHINES / "greek.att").err
    assert read_machine(MACHINES / "greek.att").alphabet == ("β", "ε")
    assert read_machine(MACHINES / "greek.att", epsilon="empty").alphabet == ("β",)


@pytest.mark.parametrize(("name", "states"), [("decimal-comma.att", 3), ("comment.dat", 2)])
def test_decimal_commas_and_comments_are_read(ggr, name, states):
    assert ggr("quotient", MACHINES / name, "--json").json["states_after"] == states
