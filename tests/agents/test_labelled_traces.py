"""`ggr quotient` on labels and logs as people write them."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from aalpy.utils import load_automaton_from_file

from ggr_gym.formats import traces

CASES = Path(__file__).parents[1] / "cases/logs"
SPELLINGS = [
    ("False", "True"),
    ("0.0", "1.0"),
    ("no", "YES"),
    ("Normal", "Anomaly"),
    ("Anomaly", "Normal"),
    ("1", "0"),
    ("-1", "1"),
    ("none", "fraud"),
    ("not ok", "went well"),
    ("größe", "a=[b] & c"),
]


def respelled(name, names):
    rows = (line.split(",") for line in (CASES / name).read_text().splitlines())
    return "".join(f"{trace},{names[int(label)]}\n" for trace, label in rows)


@pytest.mark.parametrize("names", SPELLINGS, ids=str)
def test_two_labels_of_any_spelling_give_the_dfa_of_1_and_0(ggr, write, names):
    ggr("quotient", CASES / "labels01.csv", "--out", "plain.dot")
    train = write("train.csv", respelled("labels01.csv", names))
    test = write("test.csv", respelled("labels01-test.csv", names))
    found = ggr("quotient", train, "--test", test, "--out", "m.dot", "--json").json
    assert (found["states_after"], found["test_accuracy"]) == (4, 53 / 60)
    assert ggr("score", "m.dot", test, "--json").json["accuracy"] == 53 / 60
    plain = ggr("apply", "plain.dot", test, "--json").json
    assert ggr("apply", "m.dot", test, "--json").json == [names[int(each)] for each in plain]
    assert len(load_automaton_from_file("m.dot", "dfa").states) == 4


def test_one_label_may_have_several_spellings_and_a_test_file_its_own(ggr, write):
    mixed = (CASES / "labels.csv").read_text().replace("True", "TRUE", 5)
    found = ggr("quotient", write("m.csv", mixed), "--test", CASES / "labels01-test.csv", "--json")
    assert found.json["test_accuracy"] == 53 / 60
    other = write("other.csv", respelled("labels01-test.csv", ("Normal", "Anomaly")))
    assert "other.csv, line 1: the label is" in ggr("quotient", "m.csv", "--test", other).refusal


@pytest.mark.parametrize("header", ["trace,label", "Ablauf,Klasse", "event sequence,is_anomaly"])
def test_a_header_is_never_a_trace(ggr, write, header):
    plain = ggr("quotient", CASES / "labels01.csv", "--out", "m.dot", "--json").json
    headed = write("headed.csv", f"{header}\n{(CASES / 'labels01.csv').read_text()}")
    assert ggr("quotient", headed, "--json").json == plain
    assert ggr("apply", "m.dot", headed).out == ggr("apply", "m.dot", CASES / "labels01.csv").out


def test_a_log_may_have_a_header_too(ggr, write):
    plain = ggr("quotient", CASES / "repeats.txt", "--out", "m.dot", "--json").json
    headed = write("headed.csv", f"Trace\n{(CASES / 'repeats.txt').read_text()}")
    assert ggr("quotient", headed, "--json").json == plain
    assert ggr("apply", "m.dot", headed).out == "1\n" * 300


@pytest.mark.parametrize("ending", ["", ",", ",NaN", ",?", ",Ture"])
def test_a_missing_or_mistyped_label_is_named_with_its_line(ggr, write, ending):
    lines = (CASES / "labels.csv").read_text().splitlines()
    lines[6] = f"open close{ending}"
    refusal = ggr("quotient", write("gap.csv", "\n".join(lines))).refusal
    assert "gap.csv, line 7: the" in refusal
    assert "label" in refusal


def test_a_row_of_totals_is_no_third_class(ggr, write):
    summed = write("summed.csv", f"{(CASES / 'header.csv').read_text()}Total,54\n")
    assert "summed.csv, line 82: the label is '54'" in ggr("quotient", summed).refusal


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("label-last.txt", "a b\t1\nb a\t0\na b b\t1\nb\t0\n"),
        ("signs.txt", "0 1\t+\n1 0\t-\n0 1 1\t+\n1\t-\n"),
    ],
)
def test_labels_with_only_a_space_beside_them_are_labels(ggr, write, name, table):
    found = ggr("quotient", CASES / name, "--json")
    assert found.json == ggr("quotient", write("t.tsv", table), "--json").json
    assert "are read as labels" in found.err


def test_an_unknown_event_hides_no_anomaly(ggr):
    ggr("quotient", CASES / "anomaly.csv", "--out", "m.dot")
    applied = ggr("apply", "m.dot", CASES / "anomaly-new.txt")
    assert applied.out == "1\n1\n"
    assert "('reboot'); the first is on line 2" in applied.err


@pytest.mark.parametrize(("normal", "odd"), ["01", "10"])
def test_an_unknown_event_departs_from_the_walks_whichever_label_they_have(ggr, write, normal, odd):
    rng = random.Random(0)
    following = {event: rng.sample("abcdefgh", 2) for event in "abcdefgh"}
    labels = {}
    while len(labels) < 500:
        trace = ["a"]
        while len(trace) < 12:
            trace.append(rng.choice(following[trace[-1]]))
        place = rng.randrange(1, 12)
        is_odd = rng.random() < 0.3
        if is_odd:
            trace[place] = rng.choice(sorted(following.keys() - following[trace[place - 1]]))
        labels[" ".join(trace)] = odd if is_odd else normal
    log = write("log.csv", "".join(f"{trace},{label}\n" for trace, label in labels.items()))
    ggr("quotient", log, "--out", "m.dot")
    new = write("new.txt", "".join(f"{trace} reboot\n" for trace in labels))
    assert set(ggr("apply", "m.dot", new, "--json").json) == {odd}


def test_the_estimate_for_a_log_is_for_new_sessions_with_their_repeats(ggr):
    test = CASES / "repeats-test.txt"
    found = ggr("quotient", CASES / "repeats.txt", "--test", test, "--out", "m.dot", "--json").json
    accepted = ggr("apply", "m.dot", test, "--json").json.count("1") / 300
    assert accepted == found["test_accuracy_with_repeats"] == 0.99
    assert ggr("score", "m.dot", test, "--json").json["accuracy_with_repeats"] == accepted
    assert found["estimated_accuracy"] == pytest.approx(accepted, abs=0.03)
    assert found["unseen_variant_accuracy"] < 0.7


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of memory")
@pytest.mark.parametrize(
    ("count", "length", "symbols", "most"), [(10, 5000, 4, 0.4), (9000, 40, 500, 1.3)]
)
def test_memory_grows_with_the_file(write, count, length, symbols, most):
    rng = random.Random(0)
    lines = (" ".join(f"e{rng.randrange(symbols)}" for _ in range(length)) for _ in range(count))
    script = f"""
import contextlib, re
from ggr_agents.cli import main
with contextlib.suppress(SystemExit):
    main(["quotient", {str(write("log.txt", chr(10).join(lines)))!r}])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "expect 100.0%" in printed
    assert int(printed.split()[-1]) < most * 2**20


def test_too_many_events_are_refused_before_they_are_read(ggr, monkeypatch):
    monkeypatch.setattr(traces, "MAX_EVENTS", 100)
    assert "has over 100 events" in ggr("quotient", CASES / "repeats.txt").refusal
