import sys
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ggr_gym import Grammar, InputError, Rule, Transduction, augment, check, err_beta, instances
from ggr_gym.formats.pair_writer import write_pairs
from ggr_gym.formats.pairs import Form, read_pairs
from ggr_gym.tasks import language, scan

RULES = "T($x and $y) = T($x) T($y)\nT($x twice) = T($x) T($x)\n"
PAIRS = {
    "walk": "W",
    "run": "R",
    "walk twice": "W W",
    "run twice": "R R R",
    "run and walk twice": "R W W",
    "run and walk": "R W",
    "look twice": "L L",
}
MODEL = """
calls = []
def lazy(inputs):
    print("loading")
    calls.append(inputs)
    kept = ([word for word in text.split() if word not in ("and", "twice")] for text in inputs)
    return [" ".join(word[0].upper() for word in words) for words in kept]
"""


@pytest.fixture
def files(write):
    return write("rules.ggr", RULES), write(
        "pairs.tsv", "".join(f"{a}\t{b}\n" for a, b in PAIRS.items())
    )


def test_check_finds_the_wrong_label_and_counts_what_is_unknown(ggr, files):
    conjunction, repetition = ggr("check", *files, "--json", "--html", "report.html").json
    assert (conjunction["err"], conjunction["instances"], conjunction["counterexamples"]) == (
        0,
        2,
        [],
    )
    assert (repetition["instances"], repetition["unknown"], repetition["relative_err"]) == (
        2,
        1,
        0.2,
    )
    wrong = {"input": "run twice", "output": "R R R", "expected": "R R", "distance": 1}
    assert repetition["counterexamples"] == [wrong]
    assert "<td>run twice</td><td>R R R</td>" in Path("report.html").read_text()


def test_independent_is_the_papers_reading(ggr, files):
    alone = ggr("check", *files, "--independent", "--json").json[1]
    expected = err_beta(Transduction.from_pairs(PAIRS), Rule.parse(RULES.split("\n")[1]))
    assert (alone["err"], alone["instances"]) == (pytest.approx(expected.value), 3)


def test_a_model_is_asked_once_here_or_elsewhere(ggr, write, files, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("audited.py", MODEL)
    live = ggr("check", *files, "--model", "audited:lazy", "--json").json
    assert [each["relative_err"] for each in live] == [0, 1]
    model = sys.modules.pop("audited")
    assert ggr("check", *files, "--write-queries", "queries.txt").code == 0
    asked = Path("queries.txt").read_text().splitlines()
    assert model.calls == [asked]
    assert len(asked) == len(set(asked))
    answers = model.lazy(asked)
    assert (
        ggr("check", *files, "--predictions", write("a.txt", "\n".join(answers)), "--json").json
        == live
    )
    assert (
        "has 2 lines for 8 queries"
        in ggr("check", *files, "--predictions", write("a.txt", "x\ny")).refusal
    )


def test_a_cap_on_queries_leaves_every_rule_its_share():
    asked = []

    def perfect(inputs):
        asked.extend(inputs)
        return [" ".join(output) for output in scan.GRAMMAR.apply(inputs)]

    findings = check(scan.GRAMMAR, language("scan-length").train, perfect, max_queries=150)
    assert 140 < len(asked) <= 150
    assert all(finding.err.instances and not finding.err.value for finding in findings)


def test_instances_carry_the_weights_of_the_error():
    data, rule = language("miniscan").train, Rule.parse("T($x kiki $y) = T($x)")
    known = [each for each in instances(data, rule) if data(each.calls[0])]
    total = sum(
        each.weight * (len(data(each.input)) - len(each.right_side(data))) for each in known
    )
    assert total == pytest.approx(err_beta(data, rule).value)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scan-jump", "scan-simple", "scan-around-right"])
def test_new_pairs_are_commands_of_scan_like_the_training_ones(name):
    train = language(name).train
    new = augment(scan.GRAMMAR, train, 500)
    assert len(new) == 500
    assert not new.keys() & train.pairs.keys()
    assert fmean(scan.commands().get(text) == output for text, output in new.items()) >= 0.9
    assert fmean(map(len, new)) == pytest.approx(fmean(map(len, train.pairs)), abs=1)


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("pairs.txt", "", "IN: {} OUT: {}\n"),
        ("pairs.csv", "command;actions\n", "{};{}\n"),
        ("pairs.jsonl", "", '{{"src": "{}", "tgt": "{}"}}\n'),
    ],
)
def test_augment_writes_the_form_that_it_read_and_keeps_to_exclusions(
    ggr, write, name, header, line
):
    pairs = [("a", "A"), ("b", "B"), ("c", "C"), ("a twice", "A A")]
    source = write(name, header + "".join(line.format(*pair) for pair in pairs))
    options = "--count", 5, "--out", "new", "--exclude", write("test.txt", "c twice\n")
    made = ggr("augment", write("rules.ggr", RULES), source, *options)
    assert "gave only 1 new pairs" in made.err
    assert Path("new").read_text() == header + line.format("b twice", "B B")


def test_rules_that_explain_nothing_are_refused():
    with pytest.raises(InputError, match="no rule with a variable explains any pair"):
        augment(Grammar.parse("T($x twice) = T($x)"), Transduction.from_pairs(PAIRS), 5)


strings = st.lists(
    st.sampled_from(["a", "é", "=1+1", ",", ";", '"', '"q"', "#", "|", "{"]), min_size=1, max_size=3
).map(tuple)


@pytest.mark.parametrize(
    "form",
    [Form("marked"), Form("json"), Form("table"), Form("table", ",", ("in", "out")), Form("twins")],
)
@given(pairs=st.dictionaries(strings, strings, min_size=1))
@example(pairs={("{", '"'): ("a",)})
def test_any_pairs_survive_a_file(tmp_path_factory, form, pairs):
    path = tmp_path_factory.getbasetemp() / ("any.src" if form.kind == "twins" else "any.txt")
    write_pairs(path, pairs, form)
    assert {pair.input: pair.output for pair in read_pairs(path).pairs} == pairs
