import pickle

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ggr_gym import Grammar, InputError, WorkLimitError
from ggr_gym.rules.engine import derivation
from strategies import derive, grammars, rules, strings


@settings(max_examples=150)
@given(st.lists(rules(max_variables=2), min_size=1, max_size=3))
def test_derivation_agrees_with_its_definition(drawn):
    grammar = Grammar([*drawn, *Grammar.parse("T(a) = A")])
    inputs = strings(3)
    assert grammar.apply(inputs) == [derive(grammar, text) for text in inputs]


@pytest.mark.parametrize(
    ("text", "given_input", "output"),
    [
        ("T($x - $y) = [ $x ] $y", "a - b - c", "[ a - b ] c"),
        ("T(f $x - $y) = T($x) $y \n T(a) = A", "f a - b - c", "A b - c"),
        ("T($x) = T($x $x) \n T($x) = last", "a", "last"),
        ("T($x $y) = T($y $x) \n T(b a) = found", "a b", "found"),
        ("T($x $x) = $x", "a b a b", "a b"),
        ("T($x:word* end) = $x !", "end", "!"),
        ("tokens characters \n T($x y) = $x i e d", "try", "t r i e d"),
    ],
)
def test_order_of_splits_and_rules(text, given_input, output):
    assert Grammar.parse(text)(given_input) == tuple(output.split())


def test_an_ambiguous_grammar_fails_in_polynomial_work():
    grammar = Grammar.parse("T($x $y $z) = T($x) T($y) T($z) \n T(a) = A")
    assert grammar("a " * 40 + "b") is None
    assert grammar("a " * 41) == ("A",) * 41


def test_phrases_nest_deeper_than_python_calls():
    assert Grammar.parse("T(not $x) = T($x) \n T(a) = A")("not " * 3000 + "a") == ("A",)


def test_output_that_doubles_is_stopped():
    grammar = Grammar.parse("T($x twice) = T($x) T($x) \n T(a) = A")
    assert len(grammar("a" + " twice" * 10)) == 1024
    with pytest.raises(WorkLimitError, match="passes 1,000,000 tokens"):
        grammar("a" + " twice" * 60)


def test_a_search_through_permutations_is_stopped():
    grammar = Grammar.parse("T($x $y $z) = T($y $x $z)")
    with pytest.raises(WorkLimitError, match="1,000,000 steps"):
        grammar("a b c d e f g h i j k l m n")


@settings(max_examples=300)
@given(grammars())
def test_format_2_agrees_with_its_definition(grammar):
    assert Grammar.parse(str(grammar)) == grammar
    try:
        expected = [derive(grammar, text) for text in strings(2)]
    except OverflowError:
        assume(False)
    for ours, theirs in zip(grammar.attempt(strings(2)), expected, strict=True):
        assert ours == theirs or isinstance(ours, WorkLimitError)


def test_a_result_on_a_cycle_does_not_depend_on_the_inputs_before_it():
    text = "T(a) = x T(b) \n T(b) = y T(a) \n T(a) = 1 \n T(b) = 2 \n T(c c) = T(b) T(a)"
    expected = [("x", "2"), ("y", "1"), ("y", "1", "x", "2")]
    assert Grammar.parse(text).apply(["a", "b", "c c"]) == expected
    assert Grammar.parse(text).apply(["c c", "b", "a"]) == expected[::-1]


def test_only_format_2_lets_a_call_grow_and_it_is_kept_only_where_needed():
    rules = "T(a) = T(b b) \n T(b b) = B"
    assert Grammar.parse(rules)("a") is None
    grown = Grammar.parse(str(Grammar.parse(f"format 2\n{rules}")))
    assert (grown.format, grown("a")) == (2, ("B",))
    assert str(Grammar.parse("format 2 \n T($x a) = T($x) T(b)")).startswith("format 1")
    with pytest.raises(InputError, match=r"line 2.*change the line 'format 1'"):
        Grammar.parse("format 1 \n T(a) = T(T(b))")


@pytest.mark.parametrize("rule", ["F($x) = F($x a)", "F($x) = F($x $x)", "F($x) = F(F(b $x))"])
def test_a_runaway_is_stopped_at_its_line_and_costs_that_input_alone(rule):
    grammar = Grammar.parse(f"T(go) = F(a)\nT(b) = B\n{rule}", "r.ggr")
    error, output = grammar.attempt(["go", "b"])
    assert "r.ggr, line 3" in str(error)
    assert output == ("B",)


def test_inputs_and_outputs_are_split_apart(ggr, write):
    rules = write("r.ggr", "tokens characters:words\nT($a:word $x:word*) = $a ʰ T($x)\nT() =")
    assert ggr("apply", rules, write("inputs", "pa\n")).out == "p ʰ a ʰ\n"
    assert ggr("score", rules, write("p.tsv", "pa\tp ʰ a ʰ\n"), "--json").json["accuracy"] == 1


def test_more_inputs_than_the_memo_holds_and_a_copy_of_a_used_grammar():
    grammar = Grammar.parse("T($x $y:word) = $y T($x) \n T($x:word) = $x")
    inputs = [tuple(str(number * 7919)) for number in range(100_000)]
    assert grammar.apply(inputs) == [text[::-1] for text in inputs]
    assert pickle.loads(pickle.dumps(grammar))("a b") == ("b", "a")


def test_the_kernel_pickles_by_its_own_name():
    assert pickle.loads(pickle.dumps(derivation.derive)) is derivation.derive
