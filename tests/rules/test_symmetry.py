import math

import pytest

from ggr_gym import Grammar, InputError, Rule, Transduction, err_beta
from ggr_gym.rules.transduction_rule import TransductionRule
from ggr_gym.rules.uses.symmetry import (
    equivariance_err,
    meaning_changes,
    permutation_grammar,
    tagged_permutation_grammar,
)
from ggr_gym.tasks import language, montague

IDENTITY = Transduction.from_function(lambda text: text, ["a", "b"])


def test_of_the_papers_two_examples_only_the_first_is_a_grammar_rule():
    first = "T($x1 a1 a2 $x2 a3) = b1 T($x1) T($x1) T(a1 a3) T($x2 a2) b2"
    second = "T($x1 a1 a2) b1 $y1 T($x2 a3) = b1 T($x1) T($x1) T(a1 a3) $y1 T(a1 $x2 a2) b3 $y1"
    assert TransductionRule.parse(first).as_rule() == Rule.parse(first)
    rule = TransductionRule.parse(second)
    assert (str(rule), rule.is_ggr, [v.name for v in rule.output_variables]) == (
        second,
        False,
        ["y1"],
    )
    assert not TransductionRule.parse("T($x) = T($x a)").is_ggr


def test_the_error_of_a_transduction_rule_extends_that_of_a_grammar_rule():
    text = "T($x a $y) = T($y) T($x)"
    expected = err_beta(IDENTITY, Rule.parse(text), max_length=6).value
    assert TransductionRule.parse(text).err(IDENTITY) == pytest.approx(expected)
    one_token_off = TransductionRule.parse("T($x) $y T(a) = T($x) $y")
    error = one_token_off.err(IDENTITY, beta=2, max_length=7, output_alphabet="p q r")
    assert error == pytest.approx(1 / math.expm1(2) ** 2, rel=1e-3)


@pytest.mark.slow
def test_scan_is_equivariant_under_swapping_verbs_but_not_conjunctions():
    data = language("scan-length").train
    verbs = permutation_grammar({"run": "walk", "walk": "run"}, classes=["run walk look jump"])
    actions = permutation_grammar({"I_RUN": "I_WALK", "I_WALK": "I_RUN"})
    assert equivariance_err(data, verbs, actions) == 0 < equivariance_err(data, verbs, lambda t: t)
    links = permutation_grammar({"and": "after", "after": "and"})
    assert equivariance_err(data, links, lambda text: text) > 0


def test_the_error_of_invariance_has_its_closed_form():
    swap = permutation_grammar({"a": "b", "b": "a"})
    first = Transduction.from_function(lambda text: text[:1], ["a", "b"])
    assert equivariance_err(first, swap, lambda text: text) == pytest.approx(
        1 / math.expm1(1), rel=1e-3
    )


def test_a_permutation_keeps_to_its_classes_and_tags():
    with pytest.raises(InputError, match="share no class"):
        permutation_grammar({"run": "left", "left": "run"}, classes=["run walk", "left right"])
    swap = tagged_permutation_grammar({"the cat": "Ann", "Ann": "the cat"}, "<np>", "</np>")
    assert (
        " ".join(swap("<np> Ann </np> saw Ann <np> the cat </np>"))
        == "<np> the cat </np> saw Ann <np> Ann </np>"
    )


def test_an_interpretation_grammar_is_read_as_published():
    grammar = Grammar.parse("""
        dax -> RED
        lug -> BLUE
        u1 fep -> [u1] [u1] [u1]
        x1 after x2 -> [x2] [x1]
    """)
    assert list(map(str, grammar))[2:] == [
        "T($u1:word fep) = T($u1) T($u1) T($u1)",
        "T($x1 after $x2) = T($x2) T($x1)",
    ]
    assert Grammar.parse("x1 , x2 -> [x1] ( [x2] ) \n a -> A")("a , a , a") == tuple("A(A)(A)")
    with pytest.raises(InputError, match="line 1: x2 must also occur left"):
        Grammar.parse("x1 twice -> [x2]")


def test_the_passive_preserves_meaning_and_swapping_names_does_not():
    assert " ".join(montague.GRAMMAR("Brutus stabbed Caesar")) == "stab ( brutus , caesar )"
    sentences = ["Brutus stabbed Caesar", "Portia feared Portia"]
    passive = Grammar.parse("T($s:word $v:word $o:word) = $o was $v by $s")
    assert meaning_changes(passive, montague.GRAMMAR, montague.GRAMMAR, sentences) == []
    changed = meaning_changes(
        lambda text: text[::-1], montague.GRAMMAR, montague.GRAMMAR, sentences
    )
    assert changed == [("Brutus", "stabbed", "Caesar")]
