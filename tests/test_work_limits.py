"""Inputs that could run away end in a clear message or a right answer."""

import pytest

LONG = " ".join(f"w{number % 7}" for number in range(10_000))
TWENTY = [f"$v{number}" for number in range(20)]
MANY_VARIABLES = f"T({' '.join(TWENTY)}) = {' '.join(f'T({v})' for v in TWENTY)}\nT(a) = A\n"


def test_an_output_that_doubles_at_each_step(ggr, write):
    rules = write("rules.ggr", "T($x twice) = T($x) T($x)\nT(a) = A\n")
    assert "passes 1,000,000 tokens" in ggr("apply", rules, write("in", "a" + " twice" * 60)).err


def test_a_rule_with_twenty_variables_derives(ggr, write):
    inputs = write("inputs", "a " * 39 + "\n" + "a " * 40)
    derived = ggr("apply", write("rules.ggr", MANY_VARIABLES), inputs, "--json").json
    assert derived == [" ".join("A" * 39), None]


@pytest.mark.parametrize("options", [[], ["--independent"]])
def test_a_rule_with_twenty_variables_is_checked_or_refused(ggr, write, options):
    pairs = write("pairs.tsv", f"a\tA\n{'a ' * 60}\t{'A ' * 60}\n")
    outcome = ggr("check", write("rules.ggr", MANY_VARIABLES), pairs, *options)
    assert outcome.code == 0 or "gave up" in outcome.refusal


def test_a_line_of_ten_thousand_tokens_derives(ggr, write):
    rules = write("rules.ggr", "T($x:word $y) = $x T($y)\nT($x:word) = $x\n")
    outcome = ggr("apply", rules, write("inputs", LONG))
    assert outcome.out == f"{LONG}\n" or "gave up" in outcome.err


def test_discovery_learns_from_short_lines_beside_a_long_one(ggr, write):
    pairs = write("pairs.tsv", f"a b\ta b\nc d e\tc d e\n{LONG}\t{LONG}\n")
    assert ggr("discover", pairs, "--json").json["train_accuracy"] == 1


def test_discovery_says_when_every_line_is_too_long(ggr, write):
    assert "1 to 64 input tokens" in ggr("discover", write("p.tsv", f"{LONG}\t{LONG}\n")).refusal


def test_a_markdown_fence_is_passed_over_and_lines_keep_their_numbers(ggr, write):
    rules = write("rules.ggr", "```ggr\nT(a) = A\nT(b = B\n```\n")
    assert "rules.ggr, line 3" in ggr("apply", rules, write("inputs", "a")).refusal
