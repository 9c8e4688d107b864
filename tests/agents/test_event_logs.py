"""`ggr quotient`, `apply` and `score` on logs as people have them."""

import gzip
import random
import re
from pathlib import Path

import pytest

from ggr_gym import InputError
from ggr_gym.formats.logs import EventColumns, read_cases
from ggr_gym.formats.machines import read_machine
from ggr_gym.transducers.forms import accepts

LOGS = Path(__file__).parents[1] / "cases/logs"
ORDER = ("Create order", "Add item", "Take payment", "Ship order")


def learned(ggr, file, *options):
    ggr("quotient", file, "--out", "m.dot", *options)
    return read_machine("m.dot")


def traces_in(file, **columns):
    return {case.name: case.events for case in read_cases(file, EventColumns(**columns))}


@pytest.mark.parametrize("name", ["events.csv", "events-two.csv", "events.xes"])
def test_events_are_grouped_by_case_and_sorted_by_time(ggr, name):
    for case in read_cases(LOGS / name, EventColumns()):
        assert tuple(dict.fromkeys(case.events)) == ORDER
    machine = learned(ggr, LOGS / name)
    assert accepts(machine, (ORDER[0], *[ORDER[1]] * 7, *ORDER[2:]))
    assert not accepts(machine, ORDER[::-1])


@pytest.mark.parametrize("name", ["commas.csv", "with-ids.tsv"])
def test_a_trace_in_each_row_gives_the_machine_of_the_plain_log(ggr, name):
    assert learned(ggr, LOGS / name).arcs == learned(ggr, LOGS / "good.txt").arcs


@pytest.mark.parametrize(
    ("name", "event"), [("colon.txt", "timeout:30"), ("brackets.txt", "open(a,r)")]
)
def test_an_event_may_hold_a_mark_of_pairs(ggr, name, event):
    assert event in learned(ggr, LOGS / name).alphabet
    assert not ggr("apply", "m.dot", LOGS / name).err


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-09T10:00:00+02:00", "2024-03-09 09:00:00Z", "2024-03-10"],
        ["9", "10", "100.5"],
        ["31/01/2024 23:00", "01/02/2024", "01/02/2024 00:00:01"],
        ["1/31/2024 9:05 AM", "1/31/2024 1:05 PM", "2/1/2024 1:00 AM"],
        ["9.3.2024", "10.3.2024", "1.4.2024"],
    ],
)
def test_times_are_ordered_as_moments_and_not_as_text(write, times):
    rows = [f"7;{name};{time}" for name, time in zip("abc", times, strict=True)]
    file = write("log.csv", "\n".join(["Case ID;Activity;Timestamp", *rows[::-1]]))
    assert traces_in(file) == {"7": ("a", "b", "c")}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,01/02/2024\n1,b,02/01/2024", "the day or the month may come first"),
        ("1,a,2024-01-02\n1,b,soon", "line 3: cannot read the time 'soon'"),
        ("1,a,2024-01-02\n1,b,", "line 3: cannot read the time ''"),
        ("1,a,2024-01-02\n,b,2024-01-03", "line 3: no case"),
        ("", "no events"),
    ],
)
def test_a_doubtful_log_is_refused_with_the_cause(write, rows, message):
    with pytest.raises(InputError, match=message):
        traces_in(write("log.csv", f"case,activity,timestamp\n{rows}"))


def test_flags_name_other_columns_and_a_message_shows_them(ggr, write):
    body = (LOGS / "events.csv").read_text().partition("\n")[2]
    file = write("log.csv", f"Vorgang,Schritt,Wann\n{body}")
    assert "1 'Vorgang', 2 'Schritt', 3 'Wann'" in ggr("quotient", file).refusal
    assert (
        "no column 'Was'" in ggr("quotient", file, "--case", "Vorgang", "--activity", "Was").refusal
    )
    usual = traces_in(LOGS / "events.csv")
    assert traces_in(file, case="vorgang", activity="Schritt", time="Wann") == usual
    assert traces_in(write("bare.csv", body), case="1", activity="2", time="3") == usual
    two = write("two.csv", "a,b\n" + (LOGS / "events-two.csv").read_text().partition("\n")[2])
    assert "--case" in ggr("quotient", two).refusal


def test_a_name_may_hold_spaces_commas_and_brackets(ggr, write):
    names = ['Pay, then "go"', "Check [a/b] -> c", "Close (final)"]
    cells = [name.replace('"', '""') for name in names]
    rows = [f'c{case},"{cell}"' for case in range(3) for cell in cells]
    file = write("log.csv", "\n".join(["case_id,activity", *rows]))
    assert accepts(learned(ggr, file), tuple(names))
    assert ggr("apply", "m.dot", file).out == "c0\t1\nc1\t1\nc2\t1\n"


def test_xes_may_be_packed_and_have_a_namespace(write, tmp_path):
    text = (LOGS / "events.xes").read_text().replace("<log ", '<log xmlns="http://xes.example/" ')
    (tmp_path / "log.xes.gz").write_bytes(gzip.compress(text.encode()))
    assert traces_in(tmp_path / "log.xes.gz") == traces_in(LOGS / "events.xes")
    with pytest.raises(InputError, match="not well-formed"):
        traces_in(write("cut.xes", text[:300]))


def test_apply_and_score_take_the_same_forms_and_keep_the_ids(ggr, write):
    learned(ggr, LOGS / "good.txt")
    assert ggr("apply", "m.dot", LOGS / "with-ids.tsv", "--json").json[1] == {
        "case": "session-1",
        "output": "1",
    }
    assert ggr("apply", "m.dot", write("one.csv", "login,logout,read\n")).out == "0\n"
    labelled = write("l.csv", "id,trace,label\nx,login logout,1\ny,logout,0\n")
    assert ggr("apply", "m.dot", labelled).out == "x\t1\ny\t0\n"
    assert ggr("score", "m.dot", labelled, "--json").json["accuracy"] == 1


def test_explain_gives_the_place_the_event_and_what_was_expected(ggr, write):
    learned(ggr, LOGS / "good.txt")
    odd = write("odd.txt", (LOGS / "odd.txt").read_text() + "login read\n")
    inside = ["logout", "read", "write"]
    assert [each["leaves"] for each in ggr("apply", "m.dot", odd, "--explain", "--json").json] == [
        None,
        {"place": 4, "event": "write", "expected": [], "may_end": True},
        {"place": 2, "event": "reboot", "expected": inside, "may_end": False},
        {"place": 3, "event": None, "expected": inside, "may_end": False},
    ]
    assert (
        "line 2\t0\tit leaves the machine at event 4" in ggr("apply", "m.dot", odd, "--explain").out
    )


@pytest.mark.parametrize("normal", "01")
def test_the_picture_has_no_trap_and_the_verdicts_are_the_same(ggr, write, normal):
    rng = random.Random(0)
    events = ["read", "write", "stat", "seek"]
    good = [["open", *rng.choices(events, k=rng.randint(0, 6)), "close"] for _ in range(200)]
    odd = [rng.sample(each, len(each)) for each in good[:30]]
    odd = [each for each in odd if (each[0], each[-1]) != ("open", "close")]
    lines = [f"{' '.join(each)}\t{normal}" for each in good]
    lines += [f"{' '.join(each)}\t{1 - int(normal)}" for each in odd]
    file = write("log.tsv", "\n".join(lines))
    states = ggr("quotient", file, "--out", "m.dot", "--json").json["states_after"]
    assert len(re.findall(r"^s\d+ \[", Path("m.dot").read_text(), re.MULTILINE)) == states - 1
    assert ggr("score", "m.dot", file, "--json").json["accuracy"] == 1
    answers = ggr("apply", "m.dot", file, "--explain", "--json").json
    assert all((each["leaves"] is None) == (each["output"] == normal) for each in answers)


def test_the_receipt_log_is_taken_as_it_is(ggr, public_data):
    log = public_data("logs") / "receipt.csv"
    found = ggr("quotient", log, "--out", "m.dot", "--json").json
    assert found["estimated_accuracy"] > 0.95
    assert Path("m.dot").read_text().count("->") < 100
    assert len(ggr("apply", "m.dot", log, "--json").json) == 1434


def test_a_name_that_looks_the_same_is_the_same(write):
    file = write("log.csv", "case,activity\n12,Add item\n\uff11\uff12,Add\u00a0item\n")
    assert traces_in(file) == {"12": ("Add item", "Add item")}


def test_a_title_and_empty_fields_are_no_events(ggr, write):
    text = (LOGS / "commas.csv").read_text().replace("login,", "login,,", 3)
    titled = learned(ggr, write("titled.csv", f"Sessions of May\n{text}"))
    assert titled.arcs == learned(ggr, LOGS / "good.txt").arcs


def test_a_log_that_lacks_a_column_is_not_read_as_pairs(ggr, write):
    file = write("log.csv", "case_id,timestamp\n1,2024-03-01 21:00\n2,2024-03-02 08:00\n")
    assert "no activity column" in ggr("quotient", file).refusal
