import runpy
from pathlib import Path

import pytest

from ggr_gym import Grammar, InputError, Rule, Transduction, augment, check, err_beta, instances
from ggr_gym.tasks import language
from ggr_gym.tasks.pcfg_set import interpret

EXAMPLES = Path(__file__).parents[1] / "examples"
PCFG_SET = Grammar.load(EXAMPLES / "pcfg_set.ggr")


@pytest.mark.parametrize("name", ["test", "productivity", "systematicity"])
def test_the_written_grammar_solves_pcfg_set(public_data, name):
    assert PCFG_SET.accuracy(Transduction.from_file(public_data(f"pcfgset/{name}.src")).pairs) == 1


def test_the_written_frames_solve_cogs(public_data):
    grammar = runpy.run_path(EXAMPLES / "cogs.py")["cogs_grammar"](public_data("cogs/train.tsv"))
    held_out = Transduction.from_file(public_data("cogs/gen.tsv"), columns=(1, 2))
    assert grammar.accuracy(held_out.pairs) >= 0.99


def test_the_actions_of_grammar_induction_can_write_pcfg_set():
    grammar, info = runpy.run_path(EXAMPLES / "play_pcfg_set.py")["play"]()
    assert info["held_out_accuracy"] == 1
    assert grammar.accuracy(language("pcfg-set").test.pairs) == 1


@pytest.mark.slow
def test_new_pairs_of_format_2_agree_with_the_interpreter():
    new = augment(PCFG_SET, language("pcfg-set").train, 100)
    assert len(new) == 100
    assert all(interpret(text) == output for text, output in new.items())


def test_check_blames_a_wrong_function_and_the_rule_that_calls_it():
    wrong = Grammar.parse(str(PCFG_SET).replace("= $x $a $a", "= $x $a"))
    shallow = {t: o for t, o in language("pcfg-set").train.pairs.items() if t[1][1].isdigit()}
    plain = {t: o for t, o in shallow.items() if "echo" not in t[1:]}
    findings = check(wrong, Transduction.from_pairs(plain))
    assert {each.rule.function for each in findings if each.err.value} == {"T", "Echo"}
    assert [str(each.rule)[:6] for each in findings if each.err.value] == ["T(echo", "Echo($"]


def test_a_model_is_asked_only_for_calls_of_t():
    def model(texts):
        return [" ".join(interpret(tuple(text.split()))) for text in texts]

    findings = check(PCFG_SET, language("pcfg-set").train, model, max_queries=500)
    assert not any(each.err.value or each.err.unknown for each in findings)
    assert [each.err.instances > 0 for each in findings[:10]] == [True] * 10


def test_err_beta_of_a_rule_with_a_function_and_a_domain():
    grammar = Grammar.parse("T(r $x:F) = F(T($x))\nF($a:word $b:word) = $b $a")
    data = Transduction.from_pairs({"a b": "A B", "r a b": "B C", "a": "A", "r a": "Z"})
    err = err_beta(data, grammar.rules[0], beta=1.0, grammar=grammar)
    assert (err.instances, err.value) == (1, pytest.approx((2.718281828459045 * 3) ** -2))
    assert len(instances(data, grammar.rules[0], grammar=grammar)) == 1
    with pytest.raises(InputError, match="needs the function F"):
        err_beta(data, grammar.rules[0])


def test_err_beta_of_nested_calls_is_the_same_compiled_and_in_python():
    data = Transduction.from_pairs({"a": "b", "b": "c c", "f a": "c", "f b": "a"})
    rule = Rule.parse("T(f $x) = T(T($x))")
    err = err_beta(data, rule)
    assert (err.instances, err.unknown) == (1, 1)
    assert err == err_beta(data, rule, distance=lambda one, other: abs(len(one) - len(other)))
