"""A user can see what a grammar does: score, explain, check on held-out pairs, and augment."""

import datetime
import re

import pytest

from ggr_agents.discovery import discover
from ggr_gym import Grammar, Transduction, augment
from ggr_gym.rules.uses.scoring import score
from ggr_gym.tasks import language, scan

RULES = "T($x and $y) = T($x) T($y)\nT($x twice) = T($x) T($x)\nT(walk) = W\nT(run) = R\n"
HELD_OUT = "walk twice and run\tW W W R\nrun twice\tR R R\nrun and walk\tR W\nhop twice\tH H\n"
RUNAWAY = "walk" + " twice" * 25


def test_score_counts_wrong_and_missing_apart_and_names_the_rule(ggr, write):
    files = write("rules.ggr", RULES), write("pairs.tsv", f"{HELD_OUT}{RUNAWAY}\tW\n")
    report = ggr("score", *files, "--json").json
    assert report["accuracy"] == pytest.approx(0.2)
    assert (report["wrong"], report["no_derivation"], report["work_limit"]) == (2, 1, 1)
    wrong, _, missing, _ = report["mistakes"]
    assert (wrong["input"], wrong["label"], wrong["output"]) == (
        "walk twice and run",
        "W W W R",
        "W W R",
    )
    assert (wrong["rule"], missing["output"]) == ("T($x twice) = T($x) T($x)", None)
    printed = ggr("score", *files).out
    assert "2 × wrong by T($x twice) = T($x) T($x)" in printed
    assert "1 × no derivation; no rule names 'hop'" in printed


@pytest.mark.parametrize("place", [1, 3, 4, 7, 12])
def test_a_spoiled_rule_of_scan_gets_the_blame(place):
    rules = list(scan.GRAMMAR)
    spoiled = rules[place] = type(rules[place])(rules[place].pattern, (*rules[place].output, "X"))
    pairs = dict(list(language("scan-length").test.pairs.items())[::10])
    blamed = [mistake.rule for mistake in score(Grammar(rules), pairs).mistakes]
    assert blamed.count(spoiled) == len(blamed) > 20


def test_explain_draws_a_tree(ggr, write):
    files = write("rules.ggr", RULES), write("inputs.txt", "walk twice and run\nhop\n")
    assert ggr("apply", *files, "--explain").out.split("\n")[:6] == [
        "walk twice and run ↦ W W R    by T($x and $y) = T($x) T($y)",
        "├─ walk twice ↦ W W    by T($x twice) = T($x) T($x)",
        "│  └─ walk ↦ W    by T(walk) = W",
        "└─ run ↦ R    by T(run) = R",
        "",
        "hop has no derivation; no rule names 'hop'",
    ]
    first, second = ggr("apply", *files, "--explain", "--json").json
    assert ([part["output"] for part in first["parts"]], second) == (["W W", "R"], None)


def test_a_deep_derivation_is_cut_short():
    derived = Grammar.parse("T(a $x) = T($x)\nT(a) = A").explain("a " * 1500)
    assert len(list(derived.steps())) == 1500
    assert str(derived).endswith(" …")


def test_a_notebook_shows_text_as_text():
    grammar = Grammar.parse('T("<b>") = "<i>"')
    for html in (grammar._repr_html_(), grammar.explain("<b>")._repr_html_()):
        assert "&lt;i&gt;" in html
        assert "<i>" not in html


def test_an_input_past_the_work_limit_costs_its_line_alone(ggr, write):
    outcome = ggr("apply", write("rules.ggr", RULES), write("in.txt", f"walk\n{RUNAWAY}\nrun\n"))
    assert (outcome.code, outcome.out) == (0, "W\n\nR\n")
    assert "in.txt, line 2: " in outcome.err


def test_check_derives_the_parts_of_held_out_pairs(ggr, write):
    files = write("rules.ggr", RULES), write("pairs.tsv", f"{HELD_OUT}{RUNAWAY} and run\tW\n")
    conjunction, repetition, *_ = ggr("check", *files, "--json").json
    assert (conjunction["instances"], repetition["instances"], repetition["unknown"]) == (2, 1, 1)
    assert re.search(
        r"run twice\n +labelled +R R R\n +the rule gives +R R\n", ggr("check", *files).out
    )


def test_augment_warns_of_rules_that_fail_on_their_pairs(ggr, write):
    files = write("rules.ggr", RULES), write("pairs.tsv", HELD_OUT)
    assert "fail on 3 of the 4 pairs" in ggr("augment", *files, "--count", 1, "--out", "new").err


def is_date(text):
    try:
        return datetime.date.fromisoformat("".join(text)).isoformat() == "".join(text)
    except ValueError:
        return False


def is_number_name(text):
    unit = "(one|two|three|four|five|six|seven|eight|nine)"
    teen = r"(ten|eleven|twelve|\w+teen)"
    small = rf"({unit}|{teen}|\w+ty( {unit})?)"
    group = f"({small}|{unit} hundred( and {small})?)"
    rest = f"( and {small}| {unit} hundred( and {small})?)?"
    return bool(re.fullmatch(f"zero|{group}( thousand{rest})?", " ".join(text)))


def is_expression(text):
    shape = "".join("x" if token.isalnum() else "+" if token in "+-*/" else token for token in text)
    while (shorter := shape.replace("x+x", "x").replace("(x)", "x")) != shape:
        shape = shorter
    return shape == "x"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tokens", "is_well_formed"),
    [
        ("date-to-words", "characters", is_date),
        ("english-to-digits", "words", is_number_name),
        pytest.param("infix-to-postfix", "words", is_expression, marks=pytest.mark.slowest),
    ],
)
def test_new_inputs_are_well_formed(public_data, name, tokens, is_well_formed):
    data = Transduction.from_file(public_data(f"everyday/{name}_train.tsv"), tokens=tokens)
    assert all(map(is_well_formed, data.pairs))
    new = augment(discover(data, budget=3000).grammar, data, 200)
    assert len(new) == 200
    assert sum(map(is_well_formed, new)) >= 180
