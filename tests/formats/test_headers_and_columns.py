"""Files that could be read wrongly are read rightly, reported, or refused."""

import contextlib
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggr_agents.records.config import load_config
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.files import read_text, write_whole
from ggr_gym.formats.machines import read_machines
from ggr_gym.formats.pairs import read_inputs, read_pairs
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic import Formula

TWO = [(("walk",), ("WALK",)), (("jump",), ("JUMP",))]
RULES = "T($x twice) = T($x) T($x)\nT(walk) = WALK\nT(jump) = JUMP\nT(look) = LOOK\n"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("prompt,completion\nwalk,WALK\njump,JUMP\n", "line 1: 'prompt completion' is read as a"),
        ("| this | that |\n|---|:-:|\n| walk | WALK |\n| jump | JUMP |\n", "is read as a header"),
        ("My pairs,\nwalk,WALK\njump,JUMP\n", "line 1 is passed over as a title"),
        ("# my data\nwalk\tWALK\n# more\njump\tJUMP\n", ""),
        ('input,output,notes\nwalk,WALK,"first\nsecond"\njump,JUMP,\n', "header"),
        ("\ufeffwalk\tWALK\n\ufeffjump\tJUMP\n", ""),
        ('[\n["walk","WALK"],\n["jump","JUMP"]]', ""),
        (
            '{"source": "a", "input": "walk", "output": "WALK"}\n'
            '{"source": "b", "input": "jump", "output": "JUMP"}',
            "the keys 'input' and 'output' are read",
        ),
    ],
)
def test_a_table_gives_its_pairs_and_says_what_it_left_out(write, caplog, text, note):
    assert [pair[:2] for pair in read_pairs(write("pairs.txt", text)).pairs] == TWO
    assert note in caplog.text if note else not caplog.text


def test_a_row_of_data_is_no_header(write):
    assert len(read_pairs(write("p.tsv", "up\tdown\nin\tout\nleft\tright\n")).pairs) == 3
    assert len(read_knowledge_base(write("p.csv", "dog,pet\nchild,parent\n")).premises) == 2


def test_a_column_of_ids_asks_for_columns(write):
    rows = "".join(f"{n},{'a ' * n}b,{['yes', 'no'][n % 2]}\n" for n in range(40))
    with pytest.raises(InputError, match="--columns"):
        read_pairs(write("p.csv", rows))


def test_numbers_tags_and_long_fields(write):
    assert read_pairs(write("p.jsonl", '{"input": "1 + 1", "output": 2.50}')).pairs[0][1] == (
        "2.50",
    )
    assert read_pairs(write("p.tsv", '"go"\t"goes"\t"3;SG"\n')).pairs[0][0] == ("g", "o", "3;SG")
    assert len(read_pairs(write("p.csv", f"{'walk ' * 100_000},W\n")).pairs[0][0]) == 100_000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("i.csv", "id,input\n1,walk\n2,jump\n"),
        ("i.tsv", "id\tinput\toutput\n1\twalk\tW\n2\tjump\tJ\n"),
        ("i", '{"input": "walk"}\n{"input": "jump"}\n'),
        ("i", "IN: walk OUT: W\nIN: jump OUT: J\n"),
    ],
)
def test_inputs_are_read_as_pairs_are(write, name, text):
    assert read_inputs(write(name, text)) == [("walk",), ("jump",)]


@pytest.mark.parametrize(
    "form", ["- {}", "1. {}", '"{}"', "{};", "{},", "{} // why", "{} #why", "{}|", "'{}'", "{}, x"]
)
def test_a_dressed_premise_is_never_a_new_name(ggr, write, form):
    lines = ["a -> b", form.format("b -> c"), "c -> d", "x -> d"]
    said = ggr("prove", write("kb.txt", "\n".join(lines)), "a -> d")
    assert "line 2" in said.err if said.code else "a -> d: derivable" in said.out


def test_an_unknown_name_gets_the_nearest(ggr, write):
    assert "did you mean 'mammal'?" in ggr("prove", write("k", "dog -> mammal"), "dog -> mamal").err


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["discover", "PIPE"], "walk\tWALK\n"),
        (["quotient", "PIPE"], "0 1 a b\n1\n"),
        (["quotient", "PIPE"], "a\tx\na a\tx x\n"),
        (["augment", "r.ggr", "PIPE", "--count", 1, "--out", "o"], "walk twice\tWALK WALK\n"),
        (["prove", "PIPE", "a -> b"], "a -> b\n"),
    ],
)
def test_a_pipe_is_read_like_a_file(ggr, write, command, text):
    write("r.ggr", RULES)
    read, written = os.pipe()
    threading.Thread(target=lambda: (os.write(written, text.encode()), os.close(written))).start()
    said = ggr(*(f"/dev/fd/{read}" if word == "PIPE" else word for word in command))
    os.close(read)
    assert said.code == 0, said.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@given(text=st.text("aé→ж語\t,", max_size=12))
def test_any_text_is_decoded(tmp_path_factory, encoding, text):
    path = tmp_path_factory.getbasetemp() / "text"
    path.write_bytes(f"walk {text}\n".encode(encoding))
    assert read_text(path) == f"walk {text}\n"


def test_windows_1252_is_named(write, caplog):
    assert read_text(write("p.tsv", "café\tCAFÉ\n".encode("cp1252"))) == "café\tCAFÉ\n"
    assert "Windows-1252" in caplog.text


PIECES = [*'ab1 \t\n,;|"#[]{}:()$=&', "->", "input", "IN:", "OUT:", "---", "T(", "class", "sep="]


@pytest.mark.parametrize(
    "read", [read_pairs, read_inputs, read_knowledge_base, read_machines, Grammar.load, load_config]
)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_a_result_or_an_input_error(tmp_path_factory, read, pieces):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("".join(pieces))
    with contextlib.suppress(InputError):
        assert read(path) is not None


@given(names=st.lists(st.text("abé", min_size=1), min_size=1, max_size=4, unique=True))
def test_a_formula_reads_back_equal(names):
    formula = Formula.implication(names[1:], names[0])
    assert Formula.parse(str(formula)) == formula


def test_yaml_as_people_write_it(write):
    config = load_config(write("c.yaml", "steps: 1e5\nppo:\nenv_args:\n  noise: 1e-2\n"))
    assert (config.steps, config.env_args, config.ppo.epochs) == (100_000, {"noise": 0.01}, 2)


def test_a_file_keeps_its_permissions(write):
    (path := write("out", "old")).chmod(0o640)
    write_whole(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)
    path.chmod(0o440)
    with pytest.raises(InputError, match="read-only"):
        write_whole(path, "newer")


def test_redirected_output_is_utf_8_or_a_clear_error():
    command = [sys.executable, "-m", "ggr_agents", "check", "--help"]
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert "β" in subprocess.check_output(command, env=windows).decode()
    if os.path.exists("/dev/full"):
        with open("/dev/full", "w") as full:
            failed = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)


def test_json_under_a_comment_is_json_and_under_a_title_is_refused(write):
    lines = '{"input": "a", "output": "A"}\n{"input": "b", "output": "B"}\n'
    for text in (lines, "[\n" + lines.replace("}\n{", "},\n{") + "]"):
        found = Transduction.from_file(write("pairs", f"// exported today\n{text}"))
        assert found.pairs == {("a",): ("A",), ("b",): ("B",)}
    with pytest.raises(InputError, match="line 1: expected one JSON object"):
        Transduction.from_file(write("pairs", f"My pairs\n{lines}"))
