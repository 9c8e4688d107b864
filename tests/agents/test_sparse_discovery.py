import random

import pytest

from ggr_agents.discovery import discover, settings, strategies
from ggr_agents.discovery.outcome import Outcomes
from ggr_agents.discovery.phrases.trees import parse, phrases_of
from ggr_agents.discovery.refining import Ledger
from ggr_gym import Transduction
from ggr_gym.tasks import language, random_language, scan
from ggr_gym.tasks.random_grammars import corrupt


def commands(count, seed, shortest=1):
    long_enough = [pair for pair in scan.commands().items() if len(pair[0]) >= shortest]
    return dict(sorted(random.Random(seed).sample(long_enough, count), key=lambda p: len(p[0])))


def test_inferred_phrases_are_right():
    inferred = phrases_of(parse(list(commands(250, 0, shortest=5).items()), lambda: None))
    real = {text: output for text, output in inferred.items() if text in scan.commands()}
    assert len(real) > 150
    assert sum(scan.commands()[text] == output for text, output in real.items()) > 0.97 * len(real)


@pytest.mark.parametrize("agent", ["search", "policy"])
def test_scan_is_recovered_from_long_commands_alone(agent):
    found = discover(Transduction.from_pairs(commands(250, 1, shortest=5)), agent)
    assert found.grammar.accuracy(commands(2000, 2)) == 1
    assert 0 < found.rules_by_agent <= len(found.grammar) < 25


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["search", "policy"])
def test_a_rule_prefers_a_variable_to_the_only_word_seen_there(agent):
    pairs = commands(3000, 3)
    seen = {text: output for text, output in pairs.items() if "around right" not in " ".join(text)}
    assert discover(Transduction.from_pairs(seen), agent).grammar.accuracy(pairs) == 1


@pytest.mark.slow
def test_wrong_labels_are_listed_as_exceptions_with_their_right_outputs():
    clean = {**commands(2000, 4), **{t: o for t, o in scan.commands().items() if len(t) < 3}}
    noisy = dict(clean)
    corrupt(noisy, 0.05, random.Random(0))
    noisy["walk", "twice"] = ("I_RUN",)
    found = discover(Transduction.from_pairs(noisy))
    wrong = {text: clean[text] for text in clean if clean[text] != noisy[text]}
    assert found.exceptions.items() <= wrong.items()
    assert ("walk", "twice") in found.exceptions
    assert len(found.exceptions) >= 0.95 * len(wrong)  # now and then a slip gets a rule


@pytest.mark.slow
def test_random_grammars_need_no_sub_phrases():
    languages = [random_language(i, "validation", sub_phrases=False) for i in range(5)]
    assert all(discover(e.train).grammar.accuracy(e.test.pairs) > 0.9 for e in languages)


@pytest.mark.slow
def test_pcfg_set_is_solved_with_functions_of_its_own():
    each = language("pcfg-set")
    found = discover(each.train)
    assert found.grammar.accuracy(each.test.pairs) > 0.99
    assert len(found.grammar) < 25


def test_suffix_rules_with_a_class_of_letters(ggr, write):
    def table(plain, hissing):
        forms = [(v, f"{v}s") for v in plain.split()] + [(v, f"{v}es") for v in hissing.split()]
        return "".join(f"{lemma}\t{form}\tV;3;SG\n" for lemma, form in forms)

    train = write(
        "train", table("walk run sit look open tell hum jog", "fix mix pass kiss miss box")
    )
    test = write("test", table("swim dig", "relax hiss"))
    assert ggr("discover", train, "--test", test, "--json").json["test_accuracy"] == 1


def test_a_time_limit_gives_the_best_grammar_so_far():
    reports = []
    data = language("pcfg-set").train
    found = discover(data, time_limit=1e-9, report=reports.append)
    assert (found.rules_scored, len(reports)) == (0, 1)
    assert found.grammar.accuracy(data.pairs) == 1
    assert found.stop == "time limit"


def test_the_output_says_who_proposed_the_rules(ggr):
    found = ggr("discover", "miniscan", "--agent", "policy", "--json").json
    assert list(found["proposed_by"]) == ["policy", "search"]
    assert sum(found["proposed_by"].values()) == len(found["rules"])


def test_exceptions_are_listed_even_where_they_outnumber_the_sample(monkeypatch):
    monkeypatch.setattr(settings, "SAMPLE", 100)
    clean = scan.commands()
    noisy = dict(clean)
    long_ones = [text for text in clean if "and" in text]
    wrong = random.Random(0).sample(long_ones, 600)
    noisy.update((text, (*clean[text], "I_RUN")) for text in wrong)
    data = Transduction.from_pairs(noisy)
    grammar = language("scan-length").grammar
    outcomes = Outcomes(data, grammar, Ledger(None, 1), None)
    found = outcomes.final(grammar.rules, "finished", [])
    assert found.exceptions == {text: clean[text] for text in wrong}


def test_nested_phrases_are_learned_without_trying_a_walk(monkeypatch):
    monkeypatch.setattr(strategies.templates, "candidates", lambda *_: ())
    monkeypatch.setattr(strategies.contexts, "alignments", lambda *_: pytest.fail("a walk"))
    short = {text: output for text, output in scan.commands().items() if len(text) < 4}
    found = discover(Transduction.from_pairs({**short, **commands(400, 5)}))
    assert found.grammar.accuracy(commands(2000, 2)) == 1
