import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggr_gym import Grammar, WorkLimitError
from strategies import derive, rules, strings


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
