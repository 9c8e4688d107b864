import random
import re

import pytest

from ggr_gym import Grammar, InputError, Rule, Transduction, check, err_beta

CLASSES = {
    "letter": "[a-zA-ZéÉж]",
    "capital": "[A-ZÉ]",
    "small": "[a-zéж]",
    "digit": "[0-9٣]",
    "space": "[ \xa0]",
    "!digit": "[^0-9٣]",
    "!mark": "[^;]",
    "word": ".",
}


def characters(*lines):
    return Grammar.parse("\n".join(["tokens characters", "class mark = ;", *lines]))


def test_classes_counts_and_cases_match_as_regular_expressions_do():
    rng = random.Random(0)
    matched = 0
    for _ in range(150):
        parts = [(rng.choice([*CLASSES]), rng.choice(["", "+", "*", "{2}"])) for _ in range(3)]
        pattern = " ".join(f"$x{n}:{kind}{repeat}" for n, (kind, repeat) in enumerate(parts))
        grammar = characters(f"T({pattern}) = Upper($x0) | $x1 | Lower($x2)")
        regex = "".join(f"({CLASSES[kind]}{repeat})" for kind, repeat in parts)
        assert (grammar.format, Grammar.parse(str(grammar))) == (3, grammar)
        for _ in range(30):
            text = "".join(rng.choices("aZéÉж7٣ \xa0;", k=rng.randint(0, 5)))
            found, output = re.fullmatch(regex, text), grammar(tuple(text))
            wanted = found and f"{found[1].upper()}|{found[2]}|{found[3].lower()}"
            assert (output and "".join(output)) == wanted
            matched += bool(found)
    assert matched > 100


def test_a_files_own_class_or_function_hides_the_built_in_one():
    grammar = Grammar.parse("class digit = a\nT($x:digit) = Upper($x)\nUpper($x) = $x $x")
    assert (grammar.format, grammar("a"), grammar("1")) == (2, ("a", "a"), None)


def test_an_earlier_format_refuses_them_and_says_what_to_change():
    with pytest.raises(InputError, match=r"line 2: .* 'format 2' to 'format 3'"):
        Grammar.parse("format 2\nT($x:digit) = $x")


def test_they_can_be_explained_and_audited():
    grammar = characters("T($x:!mark+ ; $y:digit+) = Upper($x) $y")
    data = Transduction.from_pairs({"ab;1": "AB1", "c;2": "c2", "d;e": "x"}, tokens="characters")
    assert grammar.explain("ab;1").output == grammar.call("Upper", "ab1")
    assert check(grammar, data)[0].err.instances == 2
    assert [each.input for each in check(grammar, data)[0].counterexamples] == [tuple("c;2")]
    assert err_beta(data, Rule.parse("T($x ; $y:digit) = $x $y")).instances == 2
