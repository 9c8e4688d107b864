"""Learning grammars with weights, judged on combinations that the pairs never show."""

import json
import random

import pytest

from ggr_agents.discovery import discover
from ggr_agents.discovery.synchronous.brackets import (
    CLOSING,
    LINK,
    OPENING,
    SEPARATOR,
    punctuation_of,
)
from ggr_agents.discovery.synchronous.learner import learn_weighted
from ggr_gym import Grammar, InputError, Transduction


def sentences(count, depths, in_subject=False, seed=0):
    """Words have codes that are unrelated to them. Only objects have places, unless asked."""
    rng = random.Random(seed)

    def noun(depth):
        number = rng.randrange(100)
        if depth == 0:
            return f"noun{number}", f"N{number}"
        text, form = noun(depth - 1)
        return f"noun{number} near {text}", f"N{number} [ at : {form} ]"

    def sentence():
        plain, placed = noun(0), noun(rng.choice(depths))
        subject, other = (placed, plain) if in_subject else (plain, placed)
        verb = rng.randrange(40)
        if rng.random() < 0.6:
            form = f"V{verb} [ doer : {subject[1]} ; done : {other[1]} ]"
            return f"{subject[0]} verb{verb} {other[0]} .", form
        form = f"V{verb} [ done : {subject[1]} ; doer : {other[1]} ]"
        return f"{subject[0]} gets verb{verb} {other[0]} .", form

    return Transduction.from_pairs(dict(sentence() for _ in range(count)))


@pytest.fixture(scope="module")
def found():
    return discover(sentences(900, [0, 1, 2]))


def test_pieces_combine_in_ways_that_training_never_showed(found):
    assert found.grammar.weights
    assert found.estimated_accuracy > 0.97
    assert sum(len(rule.variables) > 1 for rule in found.grammar) <= 8
    assert found.grammar.accuracy(sentences(100, [5, 9], seed=1).pairs) > 0.95
    assert found.grammar.accuracy(sentences(100, [1, 2], in_subject=True, seed=1).pairs) > 0.95


def test_the_commands_work_on_a_learned_file(found, ggr, tmp_path):
    rules, pairs, inputs, more = (tmp_path / n for n in ("g.ggr", "p.tsv", "i.txt", "more.tsv"))
    found.grammar.save(rules)
    assert Grammar.load(rules) == found.grammar
    rows = sentences(900, [0, 1, 2]).pairs.items()
    pairs.write_text("".join(f"{' '.join(a)}\t{' '.join(b)}\n" for a, b in rows))
    inputs.write_text("noun1 near noun2 verb3 noun4 .\n")
    expected = "V3 [ doer : N1 [ at : N2 ] ; done : N4 ]"
    assert ggr("apply", rules, inputs).out.strip() == expected
    assert "└─" in ggr("apply", rules, inputs, "--explain").out
    sure = ggr("apply", rules, inputs, "--support", pairs, "--min-support", 1, "--json")
    assert json.loads(sure.out)[0]["output"] == expected
    assert json.loads(ggr("score", rules, pairs, "--json").out)["accuracy"] == 1
    assert {each["err"] for each in json.loads(ggr("check", rules, pairs, "--json").out)} == {0}
    ggr("augment", rules, pairs, "--count", 30, "--out", more)
    assert len(more.read_text().splitlines()) == 30


def test_ordered_rules_win_a_tie():
    pairs = {
        f"{f} of {a}": f"{f} ( {a} )"
        for f in "fghijklm"
        for a in ("ab", "cd", "ef", "gh", "ij", "kl", "mn", "op")
    }
    grammar = discover(Transduction.from_pairs(pairs)).grammar
    assert grammar.weights is None
    assert grammar.accuracy(Transduction.from_pairs(pairs).pairs) == 1


def test_a_weighted_grammar_cannot_be_a_start(found):
    with pytest.raises(InputError, match="only ordered rules can be extended"):
        discover(sentences(9, [0]), start=found.grammar)


@pytest.mark.parametrize(
    ("outputs", "marks", "has_arguments", "frame"),
    [
        (["a < f < b > >", "a < g < f < c > / b > >", "a < c >"], "<>/", True, "a <"),
        (["f { k = a , m = g { k = b } , k = c }", "g { m = b }"], "{},=", True, ""),
        (["( and ( p x ) ( q y ) )", "( p y )"], "()", False, ""),
        (["walk walk jump", "jump look", "look walk jump", "jump walk"], "", False, ""),
    ],
)
def test_punctuation_is_found_from_where_it_stands(outputs, marks, has_arguments, frame):
    found = punctuation_of([tuple(each.split()) for each in outputs])
    assert found.marks == dict(zip(marks, [OPENING, CLOSING, SEPARATOR, LINK], strict=False))
    assert (found.has_arguments, found.frame[0]) == (has_arguments, tuple(frame.split()))


@pytest.mark.parametrize("seed", range(3))
def test_random_pairs_are_still_derived_as_given(seed):
    rng = random.Random(seed)

    def string(tokens):
        return tuple(rng.choices(tokens, k=rng.randint(1, 6)))

    pairs = {string("abcdef"): string("abXY()") for _ in range(60)}
    grammar = learn_weighted(list(pairs.items()), punctuation_of(list(pairs.values())), 0, int)
    assert grammar.accuracy(pairs) > 0.9


@pytest.mark.slow
def test_geoquery_is_learned_with_weights(public_data):
    train = Transduction.from_file(public_data("geoquery/train.tsv"), variants=True)
    found = discover(train)
    assert found.grammar.weights
    assert found.estimated_accuracy > 0.6
