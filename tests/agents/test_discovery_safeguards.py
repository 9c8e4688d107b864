"""Discovery never returns nothing, and says how far to trust what it returns."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from ggr_agents.discovery import RuleLearner, discover, strategies
from ggr_agents.discovery.selection import Selection
from ggr_gym import Grammar, InputError, Rule, Transduction
from ggr_gym.rules.uses.scoring import score

CASES = Path(__file__).parents[1] / "cases" / "grammars"
COMMANDS = CASES / "commands.tsv"


def found(ggr, *arguments):
    outcome = ggr("discover", *arguments, "--json")
    return json.loads(outcome.out), outcome.err


@pytest.mark.parametrize("start", ["copy.ggr", "runaway.ggr"])
def test_a_catch_all_rule_does_no_harm(ggr, start):
    plain, _ = found(ggr, COMMANDS)
    started, notes = found(ggr, COMMANDS, "--start", CASES / start)
    assert sorted(started["rules"]) == sorted(plain["rules"])
    assert len(plain["rules"]) == 9
    assert "is left out" in notes


def test_a_catch_all_that_is_sometimes_right_goes_last():
    pairs = {"a": "a", "b": "b", "c": "C", "a twice": "a a", "b twice": "b b", "c twice": "C C"}
    grammar = discover(Transduction.from_pairs(pairs), start=Grammar.parse("T($x) = $x")).grammar
    assert (grammar("new"), grammar("c twice")) == (("new",), ("C", "C"))


def test_at_any_time_limit_every_training_pair_is_right(ggr, write):
    write("good.ggr", "T(a) = A\n")
    record, warnings = found(ggr, COMMANDS, "--time-limit", 1e-6, "--out", "good.ggr")
    assert (record["stop"], "stopped early" in warnings) == ("time limit", True)
    assert Grammar.load("good.ggr").accuracy(Transduction.from_file(COMMANDS).pairs) == 1


def test_so_it_is_after_ctrl_c(ggr, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(strategies.numerals, "propose", interrupt)
    outcome = ggr("discover", COMMANDS, "--out", "found.ggr")
    assert (outcome.code, "stopped early" in outcome.err) == (130, True)
    assert Grammar.load("found.ggr").accuracy(Transduction.from_file(COMMANDS).pairs) == 1


def test_one_output_is_one_rule(ggr):
    assert found(ggr, CASES / "constant.tsv")[0]["rules"] == ["T($x) = YES"]


def test_addresses_are_one_rule(ggr):
    record, _ = found(ggr, CASES / "addresses.tsv", "--tokens", "characters", "--out", "a.ggr")
    assert len(record["rules"]) == 1
    assert "".join(Grammar.load("a.ggr")("ÉmileZola@example.org")) == "Émile Zola"


def test_apply_warns_of_a_token_that_training_never_showed(ggr, write):
    write("pairs.tsv", "ab\tba\ncd\tdc\nabc\tcba\ndab\tbad\n")
    write("inputs.txt", "bd\nDa\n")
    ggr("discover", "pairs.tsv", "--tokens", "characters", "--out", "found.ggr")
    warning = "1 of 2 inputs have a token that training never showed ('D'); the first is on line 2"
    assert warning in ggr("apply", "found.ggr", "inputs.txt").err


def test_apply_gives_the_pairs_behind_the_weakest_rule_and_can_abstain(ggr, write):
    write("rules.ggr", "T($x twice) = T($x) T($x)\nT(a) = A\nT(b) = B\n")
    write("pairs.tsv", "a\tA\na twice\tA A\na twice twice\tA A A A\nb\tB\nb twice\twrong\n")
    write("inputs.txt", "a twice twice twice\nb twice twice\nc\n")
    command = "apply", "rules.ggr", "inputs.txt", "--support", "pairs.tsv", "--json"
    first, second, third = json.loads(ggr(*command, "--min-support", 2).out)
    assert (first["support"], first["weakest_rule"]) == (2, "T($x twice) = T($x) T($x)")
    assert (second["output"], second["pairs"]) == (None, [["b", "B"]])
    assert (third["output"], third["unseen"]) == (None, ["c"])
    assert "give them with --support" in ggr(*command[:3], "--min-support", 2).err


def test_the_rule_that_went_wrong_is_blamed_though_every_output_is_wrong():
    grammar = Grammar.parse("""
        T($x:word*) = Walk($x)
        Walk($a:word $x:word*) = Write($a) Walk($x)
        Walk() =
        Write(a) = A
        Write(b) = WRONG
    """)
    pairs = Transduction.from_pairs({"a b a": "A B A", "b": "B", "a a b": "A A B"}).pairs
    assert {str(each.rule) for each in score(grammar, pairs).mistakes} == {"Write(b) = WRONG"}


def german(number):
    units = [
        "_",
        "ein",
        "zwei",
        "drei",
        "vier",
        "fünf",
        "sechs",
        "sieben",
        "acht",
        "neun",
        "zehn",
        "elf",
        "zwölf",
    ]
    tens = [
        "_",
        "zehn",
        "zwanzig",
        "dreißig",
        "vierzig",
        "fünfzig",
        "sechzig",
        "siebzig",
        "achtzig",
        "neunzig",
    ]
    for size, word in (1000, "tausend"), (100, "hundert"):
        if number >= size:
            return german(number // size) + word + german(number % size)
    if number <= 12:
        return units[number].strip("_")
    joint = "und" if number > 20 and number % 10 else ""
    return german(number % 10) + joint + tens[number // 10]


def test_number_names_whose_units_come_first_are_learned_up_to_a_million():
    rng = random.Random(0)
    numbers = [*range(1, 30), *(rng.randrange(1, 10 ** rng.randint(2, 6)) for _ in range(400))]
    train, test = (
        Transduction.from_pairs({german(n): str(n) for n in part}, tokens="characters")
        for part in (numbers[:300], [2000, 100_001, *numbers[300:]])
    )
    assert discover(train).grammar.accuracy(test.pairs) == 1


def test_words_that_nest_become_terms():
    rng = random.Random(0)
    words = {"big": "largest", "near": "next_to", "towns": "city", "in": "loc", "peaks": "hill"}

    def pair():
        chosen = rng.choices([*words], k=rng.randint(1, 5))
        text = [each for word in chosen for each in [word, "the"][: rng.randint(1, 2)]]
        term = f"{' ( '.join(words[word] for word in chosen)} ( id ( here , _ ) )"
        return f"show {' '.join(text)} here", f"answer ( {term}{' )' * len(chosen)}"

    train, test = (Transduction.from_pairs([pair() for _ in range(n)]) for n in (120, 50))
    assert discover(train).grammar.accuracy(test.pairs) == 1


PEOPLE = pd.DataFrame(
    {"raw": ["Ada Lovelace", "Kurt Gödel", "Emmy Noether", "Jo Li", "Alan Turing", "Al Kindi"]},
    index=[9, 3, 5, 1, 7, 2],
)
PEOPLE["clean"] = PEOPLE["raw"].str.split().str[1].str.lower()


def test_the_learner_follows_scikit_learns_conventions():
    learner = RuleLearner(tokens="characters", min_support=0)
    assert clone(learner).get_params() == learner.get_params()
    with pytest.raises(NotFittedError):
        learner.predict(["a"])
    assert cross_val_score(learner, PEOPLE[["raw"]], PEOPLE["clean"], cv=2).tolist() == [1, 1]
    learner.fit(PEOPLE["raw"], PEOPLE["clean"])
    assert learner.predict(pd.Series(["Max Born", None, "Euclid"])) == ["born", None, None]
    assert learner.set_params(min_support=1).predict(["Ada Li", "Ada Ωi"]) == ["li", "ωi"]


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        (["a"], ["a", "b"], "X has 1 rows and y has 2"),
        (["a", 5], ["a", "b"], "row 1 of X is 5"),
        (["a", "b"], ["a", float("nan")], "row 1 of y is missing"),
        (PEOPLE["raw"], PEOPLE, "one column"),
    ],
)
def test_the_learner_names_the_bad_row(inputs, outputs, message):
    with pytest.raises(InputError, match=message):
        RuleLearner().fit(inputs, outputs)


def test_rules_that_hold_are_not_given_up_for_slightly_shorter_ones_that_do_not():
    pairs = [((f"w{n}", "a"), (f"W{n}", "A")) for n in range(20)]
    words = [Rule(text[:1], output[:1]) for text, output in pairs]
    join = Rule.parse("T($x a) = T($x) A")
    selection = Selection(pairs, 1, Grammar([]))
    whole = selection.fit((*words, join, Rule(("idle",) * 18, ())))
    careless = selection.fit((*words[3:], join))
    assert careless.cost < whole.cost < 0.8 * selection.listing
    assert selection.best is whole
