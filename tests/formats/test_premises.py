import pytest

from ggr_gym import InputError
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic import Formula
from ggr_gym.logic.formulas import ALL


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("arrows.txt", "# pets\nblack cats -> C#\n\nC#→pets  # why not\nblack cats => C#"),
        ("sentences.txt", "All black  cats are C#.\r\nall C# are pets\r\n"),
        ("edges.csv", "black cats,C#\nC#,pets\n"),
        ("edges.txt", "black cats\tC#\nC#\tpets\n"),
        ("header.csv", "weight;target;source\n1;C#;black cats\n2;pets;C#\n"),
        ("one-column.csv", "black cats -> C#\nC# -> pets\n"),
        (
            "laws.json",
            '{"implications": [{"rhs": "C#", "lhs": "black cats"}, {"lhs": "C#", "rhs": "pets"}]}',
        ),
    ],
)
def test_every_form_gives_the_same_premises(write, name, text):
    premises = read_knowledge_base(write(name, text)).premises
    assert premises == (Formula(ALL, "black cats", "C#"), Formula(ALL, "C#", "pets"))


@pytest.mark.parametrize(
    "line", ["a ->", "a -> b -> c", "a <-> b", "most a are b", "all a are not b", "some a are not"]
)
def test_a_malformed_premise_names_its_line(write, line):
    with pytest.raises(InputError, match=r"kb.txt, line 3: cannot read .* write one of"):
        read_knowledge_base(write("kb.txt", f"a -> b\n\n{line}\n"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("kb.csv", "a,b\nb,c\nc\n", "line 3: an implication needs two constants"),
        ("kb.json", '{"implications": [\n{"lhs": "a"}]}', "implication 1: expected"),
        ("kb.json", '{"implications": [\n}', "line 2: Expecting value"),
        ("kb.json", '{"laws": []}', 'expected {"implications"'),
        ("kb.txt", "# nothing\n", "holds no premises"),
    ],
)
def test_a_bad_file_is_named_with_its_fix(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_knowledge_base(write(name, text))
