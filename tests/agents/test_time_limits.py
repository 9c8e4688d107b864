"""A search that was cut short says so, and replaces no better file."""

import random
from pathlib import Path

import pytest

from ggr_gym.tasks import language


@pytest.fixture
def words(write):
    rng = random.Random(0)
    shift = str.maketrans("ptkbdgaeo", "fθxptkoiu")
    made = (
        "".join(rng.choice("ptkbdgmn") + rng.choice("aeiou") for _ in "123") for _ in range(300)
    )
    return write("words.tsv", "".join(f"{word}\t{word.translate(shift)}\n" for word in set(made)))


@pytest.mark.parametrize(("out", "flags"), [("l.ggr", []), ("l.ggr", ["--plain"]), ("l.foma", [])])
def test_cascade(ggr, words, out, flags):
    whole = ggr("cascade", words, *flags, "--out", out, "--time-limit", 100, "--json").json
    assert (whole["stop"], whole["unfitted"]) == ("finished", [])
    saved = Path(out).read_text()
    hurried = ggr("cascade", words, *flags, "--out", out, "--time-limit", 1e-6, "--json")
    assert (hurried.json["stop"], Path(out).read_text()) == ("time limit", saved)
    assert f"unfinished result is in {out.replace('.', '.unfinished.')}" in hurried.err
    assert "--time-limit was reached" in ggr("cascade", words, *flags, "--time-limit", 1e-6).out


def test_discover_replaces_only_a_worse_file(ggr, write):
    pairs = language("miniscan").train.pairs.items()
    file = write("p.tsv", "".join(f"{' '.join(a)}\t{' '.join(b)}\n" for a, b in pairs))
    worse = write("g.ggr", "T(dax) = RED\n").read_text()
    hurried = "discover", file, "--out", "g.ggr", "--time-limit", 1e-6, "--json"
    assert ggr(*hurried).json["stop"] == "time limit"
    assert Path("g.ggr").read_text() != worse
    ggr("discover", file, "--out", "g.ggr")
    better = Path("g.ggr").read_text()
    ggr(*hurried)
    assert Path("g.ggr").read_text() == better
    assert Path("g.unfinished.ggr").exists()


def test_quotient(ggr, write):
    rng = random.Random(0)
    labels = {" ".join(rng.choices("ab", k=10)): rng.randrange(2) for _ in range(60)}
    file = write("t.tsv", "".join(f"{trace}\t{label}\n" for trace, label in labels.items()))
    greedy = ggr("quotient", file, "--json").json
    searched = ggr("quotient", file, "--out", "m.dot", "--time-limit", 1, "--json").json
    assert (greedy["stop"], searched["stop"]) == ("finished", "time limit")
    assert searched["states_after"] < greedy["states_after"]
    saved = Path("m.dot").read_text()
    assert "is left as it was" in ggr("quotient", file, "--out", "m.dot", "--time-limit", 1e-9).err
    assert Path("m.dot").read_text() == saved
