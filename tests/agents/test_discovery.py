import random
from importlib import resources

import pytest

from ggr_agents.discovery import discover
from ggr_gym import Grammar, Transduction
from ggr_gym.tasks import language, random_language


def renamed(*transductions):
    tokens = sorted({t for each in transductions for p in each.pairs.items() for s in p for t in s})
    new = dict(
        zip(tokens, map(str, random.Random(0).sample(range(1000), len(tokens))), strict=True)
    )
    return [
        Transduction.from_pairs(
            [[[new[t] for t in s] for s in pair] for pair in each.pairs.items()]
        )
        for each in transductions
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["scan-length", "scan-jump", "scan-turn-left", "miniscan"])
def test_the_shipped_policy_solves_a_language_with_every_token_renamed(name):
    train, test = renamed(language(name).train, language(name).test)
    found = discover(train, "policy")
    assert (found.train_accuracy, found.grammar.accuracy(test.pairs)) == (1, 1)
    # The search alone would get that far too, and then none of the rules would be the policy's.
    assert found.rules_by_agent > len(found.grammar) / 2


@pytest.mark.slow
@pytest.mark.parametrize("agent", [pytest.param("policy", marks=pytest.mark.slowest), "search"])
def test_random_grammars_are_recovered(agent):
    languages = [random_language(index, "validation") for index in range(10)]
    found = [discover(each.train, agent) for each in languages]
    scores = [a.grammar.accuracy(b.test.pairs) for a, b in zip(found, languages, strict=True)]
    assert sum(scores) / len(scores) > 0.95
    assert 3 * sum(each.rules_by_agent for each in found) > sum(len(each.grammar) for each in found)


def test_random_actions_get_no_credit_and_keep_to_the_budget():
    each = random_language(0, "validation")
    found = discover(each.train, "random", budget=500)
    assert 0 < found.rules_scored <= 500
    assert found.rules_by_agent == 0
    assert found.train_accuracy == pytest.approx(found.grammar.accuracy(each.train.pairs))


def test_discover_then_apply(ggr, write):
    train = write("train.tsv", "a\tA\nb\tB\nc\tC\na x\tA A\nb x\tB B\na x x\tA A A A\n")
    test = write("test.tsv", "c x\tC C\nd\tD\n")
    found = ggr("discover", train, "--test", test, "--out", "found.ggr", "--json").json
    assert "T($x x) = T($x) T($x)" in found["rules"]
    assert (found["train_accuracy"], found["test_accuracy"], found["uncovered"]) == (1, 0.5, [])

    inputs = write("inputs.txt", "c x x\nd\nb\n")
    applied = ggr("apply", "found.ggr", inputs)
    assert applied.out == "C C C C\n\nB\n"
    assert "1 of 3 inputs have no derivation" in applied.err
    assert ggr("apply", "found.ggr", inputs, "--json").json == ["C C C C", None, "B"]


def test_what_discover_prints_is_a_rule_file(ggr):
    printed = ggr("discover", "miniscan").out
    assert Grammar.parse(printed).accuracy(language("miniscan").test.pairs) == 1
    assert "test accuracy 100.0% (10 of 10;" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.txt"], "bad.txt, line 2: no output"),
        (["good.txt", "--beta", "0"], "--beta must be a finite number above 0"),
        (["good.txt", "--agent", "polcy"], "did you mean 'policy'"),
        (["good.txt", "--test", "absent.txt"], "absent.txt: cannot read it"),
        (["scan-lenght"], "did you mean 'scan-length'"),
    ],
)
def test_a_mistake_leaves_no_file(ggr, write, tmp_path, arguments, message):
    inputs = {write("good.txt", "IN: a OUT: A\n"), write("bad.txt", "IN: a OUT: A\nIN: b\n")}
    assert message in ggr("discover", *arguments, "--out", "found.ggr").refusal
    assert set(tmp_path.iterdir()) == inputs


def test_an_input_is_never_overwritten(ggr, write):
    pairs = write("pairs.txt", "IN: a OUT: A\n")
    assert "also an input" in ggr("discover", pairs, "--out", "./pairs.txt").refusal
    assert pairs.read_text() == "IN: a OUT: A\n"


def test_apply_names_a_malformed_rule(ggr, write):
    rules, inputs = write("rules.ggr", "T(a) = A\nT($x = B\n"), write("inputs.txt", "a\n")
    assert "rules.ggr, line 2, column 6: expected )" in ggr("apply", rules, inputs).refusal


@pytest.mark.slow
def test_a_run_of_grammar_induction_can_propose_rules():
    weights = resources.files("ggr_agents") / "weights/grammar-induction-medium-reward.safetensors"
    miniscan = language("miniscan")
    found = discover(miniscan.train, str(weights))
    assert found.grammar.accuracy(miniscan.test.pairs) == 1
    assert found.rules_by_agent > len(found.grammar) / 2


@pytest.mark.slow
def test_a_useless_agent_leaves_as_good_a_grammar():
    miniscan = language("miniscan")
    found = discover(miniscan.train, "random")
    assert found.rules_by_agent <= len(found.grammar) / 2
    found = found.grammar
    assert found.accuracy(miniscan.test.pairs) == 1
    assert len(found) <= len(discover(miniscan.train).grammar)
