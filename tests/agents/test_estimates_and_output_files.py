"""Every printed accuracy is what new data would get, and no command loses a user's file."""

import random
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from ggr_agents.discovery import RuleLearner, discover, fitting
from ggr_agents.estimates import Estimate
from ggr_gym import Grammar, Transduction
from ggr_gym.formats.pairs import read_pairs

CASES = Path(__file__).parents[1] / "cases"
NOISE = CASES / "figures/noise.tsv"
NAMES = ["Ann Lee", "Bo Marsh", "Cyril Dorn", "Dee Holt", "Eli Stone"]


@pytest.mark.parametrize(("right", "cases"), [(0, 1), (1, 1), (3, 5), (17, 40), (1000, 1000)])
def test_the_interval_is_scipys(right, cases):
    assert Estimate(right, cases).interval == pytest.approx(binomtest(right, cases).proportion_ci())


def test_no_figure_rests_on_pairs_that_the_rules_have_seen(ggr):
    first = ggr("discover", NOISE, "--out", "n.ggr", "--test", NOISE, "--json").json
    assert first["estimated_accuracy"] < 0.2
    assert (first["test_accuracy"], first["test_pairs_in_training"] > 0) == (None, True)
    again = ggr("discover", NOISE, "--start", "n.ggr")
    assert "no estimate for new inputs: the rules that it started from" in again.out


def test_memorised_pairs_are_counted_and_saved_but_not_printed(ggr, write):
    rng = random.Random(0)
    rows = (f"{n} x{rng.random():.6f}\t{rng.random():.6f}\n" for n in range(300))
    printed = ggr("discover", write("p.tsv", "".join(rows)), "--out", "p.ggr").out
    assert printed.count("\n") < 20
    assert "300 memorised pairs; p.ggr has them all" in printed
    assert len(Grammar.load("p.ggr")) == 300


def test_long_pairs_count_in_the_estimate(ggr):
    found = ggr("discover", CASES / "figures/long.tsv", "--json").json
    low, high = found["estimated_interval"]
    assert low < found["train_accuracy"] < high < 0.9


def test_every_one_of_few_pairs_is_set_aside_once():
    pairs = {name: name.split()[1] for name in NAMES}
    assert discover(Transduction.from_pairs(pairs, tokens="characters")).estimate == (5, 5)


def test_an_interrupted_run_saves_beside_the_old_file(ggr, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    old = write("g.ggr", "T(a) = A\n")
    monkeypatch.setattr(fitting.Learner, "learn", interrupt)
    for name in ("g.interrupted.ggr", "g.interrupted-2.ggr"):
        assert ggr("discover", "miniscan", "--out", old).code == 130
        assert len(Grammar.load(name)) > 1
    assert old.read_text() == "T(a) = A\n"


@pytest.mark.parametrize(
    ("command", "suffix"), [("discover", ".ggr"), ("cascade", ".foma"), ("quotient", ".dot")]
)
def test_out_writes_over_nothing_but_its_own_kind(ggr, write, command, suffix):
    pairs = write("pairs.tsv", "a b\tx y\nb a\ty x\n")
    assert "is also an input" in ggr(command, pairs, "--out", pairs).refusal
    assert f"{suffix}" in ggr(command, pairs, "--out", "new.xlsx").refusal
    for name in (f"notes{suffix}", "notes"):
        notes = write(name, "Buy milk.\n")
        assert "is left as it is" in ggr(command, pairs, "--out", notes).refusal
        assert notes.read_text() == "Buy milk.\n"
    assert [ggr(command, pairs, "--out", f"own{suffix}").code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["hashtag.tsv", "prices.csv", "marked.txt", "question.txt"])
def test_apply_gives_each_line_back(ggr, name):
    file = CASES / "files" / name
    assert ggr("apply", CASES / "files/copy.ggr", file).out == file.read_text()


def test_commas_that_may_be_data_are_refused(ggr, write):
    prices = write("prices.csv", "1,50\n2,25\n12,00\n")
    assert "--columns" in ggr("apply", CASES / "files/copy.ggr", prices).refusal


@pytest.mark.parametrize("name", ["title-and-header.tsv", "lists.jsonl"])
def test_titles_and_lists_give_just_the_pairs(name):
    pairs = read_pairs(CASES / "files" / name).pairs
    assert [pair.input for pair in pairs] == [
        ("kib",),
        ("bät",),
        ("tik",),
        ("bob",),
        ("café",),
        ("tab",),
    ]


@pytest.mark.parametrize(
    "text",
    ["go\twent\nwalk\twalked\ntalk\ttalked\njog\tjogged\nnet\tnetted\n", "old\tnew\nraw\tcooked\n"],
)
def test_an_odd_first_pair_is_still_a_pair(write, text):
    assert len(read_pairs(write("p.tsv", text)).pairs) == text.count("\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", CASES / "configs/no-algorithm.yaml"],
        ["train", "quotient-medium-reward", "--set", "ppo.epochs=3"],
        ["train", "rule-search", "--set", "env_args.grammars=3"],
        ["evaluate", "--agent", "random", "--set", "grammars=3"],
        ["quotient", CASES / "machines/lock.tsv", "--time-limit", 1],
        ["quotient", CASES / "machines/lock.tsv", "--beta", 1],
        ["prove", CASES / "premises/brackets.txt", "a -> b", "--prover-seconds", 1],
    ],
)
def test_a_setting_with_no_effect_is_refused(ggr, arguments):
    assert "no effect" in ggr(*arguments).refusal


def test_a_config_with_more_steps_trains_a_resumed_run_further(ggr):
    config = CASES / "configs/more-steps.yaml"
    assert ggr("train", config, "--steps", 500, "--out", "run", "--json").json["steps"] < 5000
    assert ggr("train", config, "--resume", "--out", "run", "--json").json["steps"] >= 5000


def test_the_learner_keeps_to_scikit_learns_habits():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert not [
            r for r in check_estimator(RuleLearner(), on_fail=None) if r["status"] == "failed"
        ]
    inputs = [*NAMES, "n/a"]
    outputs = [*(f"{name.split()[1]}, {name[0]}." for name in NAMES), "unknown"]
    scores = cross_val_score(RuleLearner(), inputs, outputs, cv=3, scoring="accuracy")
    assert scores.tolist() == [1, 1, 0.5]
    for seed in (np.int64(3), np.random.RandomState(0), np.random.default_rng(0)):
        learner = RuleLearner(random_state=seed).fit(NAMES, outputs[:5])
        assert pd.Series(learner.predict(["Gus Wu", "n/a"])).isna().tolist() == [False, True]


def test_the_learner_composes_accents_and_warns_when_it_memorises():
    learner = RuleLearner().fit(NAMES, [name[0] for name in NAMES])
    assert learner.predict(["E\u0301mile Zola"]) == ["\u00c9"]
    with pytest.warns(UserWarning, match="memorise"):
        RuleLearner().fit(NAMES, ["q7x", "zz", "k0pw", "v", "j9j9y"])
