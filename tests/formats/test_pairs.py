import unicodedata

import pytest

from ggr_gym import InputError, Transduction

PAIRS = {("café", "twice"): ("A", "A"), ("walk",): ("W",)}
FORMS = {
    "marked.txt": "IN: café twice OUT: A A\nIN: walk OUT: W\n",
    "lower.txt": "# title\nin: café twice out: A A\n\nIn:walk  Out:W",
    "plain.tsv": "café twice \t A A\nwalk\tW\n\t\n",
    "header.tsv": "My data\nid\tOutput\tInput\n1\tA A\tcafé twice\n2\tW\twalk\n",
    "comma.csv": 'input,output\n"café twice",A A\nwalk,W\n',
    "semicolon.csv": "café twice;A A\nwalk;W\n",
    "lines.jsonl": '{"input": "café twice", "output": "A A"}\n{"output": ["W"], "input": "walk"}\n',
}
SAVED_AS = {
    "utf-8": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pairs(write, name, saved_as):
    assert Transduction.from_file(write(name, SAVED_AS[saved_as](FORMS[name]))).pairs == PAIRS


def test_twin_files(write):
    write("data.tgt", "A A\nW\n")
    assert Transduction.from_file(write("data.src", "café twice\nwalk")).pairs == PAIRS
    with pytest.raises(InputError, match=r"has 1 lines and .* has 2"):
        Transduction.from_file(write("data.src", "walk\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IN: a OUT: A\nIN: b\n", "line 2: no output; write the pair as"),
        ("a\tA\nb\n", "line 2: no output"),
        ("a\tA\nb\tB\na\tC\n", "lines 1 and 3: 'a' has two outputs, 'A' and 'C'"),
        ("a\tA\tx\nb\tB\ty\n", "3 columns; say which two to use, with --columns"),
        ("a,b;A\nc,d;B\n", "say which with a first line such as sep="),
        ('{"input": "a", "output": "A"}\n{"input": "b"\n', "line 2: expected one JSON object"),
        ("\n", "holds no pairs"),
        ("PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_a_bad_file_is_named_with_its_fix(write, text, message):
    with pytest.raises(InputError, match=f"bad.txt.*{message}"):
        Transduction.from_file(write("bad.txt", text))


def test_columns_settle_a_wide_table(write):
    path = write("wide.tsv", "1\tA A\tcafé twice\n2\tW\twalk\n")
    assert Transduction.from_file(path, columns=(3, 2)).pairs == PAIRS
