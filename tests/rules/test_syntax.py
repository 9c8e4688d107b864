import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggr_gym import Grammar, InputError, Rule
from strategies import rules

EXAMPLE = """
# a comment
format 1
tokens words
class side = left right
T($x after $y) = T($y) T($x)
T($x around $d:side) = T($x $d) T($x $d) T($x $d) T($x $d)
T($u:word fep) = T($u) T($u) T($u)
T(walk) = I_WALK  # another
T($x y PAST) = $x i e d
T("(" $x ")") = T($x)
"""


def test_every_form_is_written_as_it_was_read():
    lines = [line.split("  #")[0] for line in EXAMPLE.strip().split("\n")[1:]]
    assert str(Grammar.parse(EXAMPLE)).split("\n") == lines


@given(rule=rules(st.text(max_size=4) | st.sampled_from(["T", "T(", "class", "é", "e\u0301"])))
def test_any_rule_survives_a_file(tmp_path_factory, rule):
    path = tmp_path_factory.getbasetemp() / "any.ggr"
    grammar = Grammar([rule], "characters")
    grammar.save(path)
    assert Grammar.load(path) == grammar


@given(st.lists(st.sampled_from([*'()"$#=:+* \\\n', "T(", "F(", "$x", "a", "class ", "format "])))
def test_any_text_is_read_or_refused(pieces):
    try:
        grammar = Grammar.parse("".join(pieces))
    except InputError:
        return
    assert Grammar.parse(str(grammar)) == grammar


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T($x twice = T($x)", r"column 12: expected \) to close"),
        ("T($x) T($x)", "column 7: expected ="),
        ("T($x) = T($y)", r"column 11: \$y must also occur in the pattern"),
        ("T($x:side) = a", "unknown class; declare it first: class side"),
        ("T(T(a)) = a", "calls do not nest here"),
        ("T(a) = Rev(a)", "column 8: the function Rev is undefined"),
        ("T($x:T+) = a", "domain takes no"),
        ("T(a) = " + "T(" * 5000, "nest more than 32 deep"),
        ('T("a) = b', "never closed"),
        ("walk = WALK", r"a rule starts with T\("),
        ("T(a) = b = c", 'as a token, write "="'),
        ("format 6", "a later format needs a later ggr-gym"),
        ("class c =", "class c is empty"),
    ],
)
def test_a_malformed_line_is_named_with_its_fix(line, message):
    with pytest.raises(InputError, match=f"rules.ggr, line 2.*{message}"):
        Grammar.parse(f"T(a) = b\n{line}", "rules.ggr")


def test_a_single_rule_takes_its_classes_as_an_argument():
    rule = Rule.parse("T($x $d:side) = T($x)", {"side": ["left", "right"]})
    assert rule.variables[1].token_class.members == ("left", "right")
