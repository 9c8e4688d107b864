import re
import shlex
from pathlib import Path

import pytest

import write_reference
from ggr_gym.tasks import language

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted((ROOT / "docs/tutorials").glob("*.md"))
PAGES = sorted({*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")} - {*TUTORIALS})


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in examples(page):  # each as it would be pasted
        exec(compile(example, page.name, "exec"), {"__name__": "example"})


@pytest.mark.slowest
def test_stock_ppo_learns_as_the_readme_shows():
    (example,) = re.findall(r"```py\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    exec(example, names := {})
    # Three standard deviations below the mean over seeds that docs/results/levels.md gives.
    assert sum(names["scores"]) > 70


def commands(page):
    """Those in `bash` blocks need the user's own data, or minutes."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = re.findall(r"^ggr (.*)", blocks, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_the_commands_run(page, ggr, write, tmp_path, monkeypatch):
    """Each is given small files under the names that it uses, and little to do."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    miniscan = language("miniscan")
    for name, data in (
        ("train.txt", miniscan.train),
        ("pairs.tsv", miniscan.train),
        ("test.txt", miniscan.test),
    ):
        write(name, "".join(f"{' '.join(i)}\t{' '.join(o)}\n" for i, o in data.pairs.items()))
    write("found.ggr", str(miniscan.grammar))
    write("sounds.tsv", "kib\tkih\nbat\that\n")
    write("labelled.dat", "3 2\n1 1 0\n0 2 0 1\n1 3 0 1 1\n")
    write("inputs.txt", "dax fep\n")
    write("traces.tsv", "a\tx\na a\tx x\n")
    write("server.dot", 'digraph { __start0 -> p; p -> q [label="a/x"]; q -> p [label="a/x"] }')
    write("mine.py", "def translate(inputs):\n    return inputs\n")
    (tmp_path / "results").mkdir()
    briefly = {"train": ["--steps", 256], "benchmark": ["--seeds", 1, "--workers", 1]}
    for command in commands(page):
        if "--predictions" in command:
            write("outputs.txt", (tmp_path / "queries.txt").read_text())
        if command[:2] == ["leaderboard", "results"]:
            write(
                "results/mine.json", next((tmp_path / "runs" / "mine").glob("*.json")).read_text()
            )
        outcome = ggr(*command, *briefly.get(command[0], []))
        assert outcome.code == 0, outcome.err


@pytest.mark.parametrize("name", [page.stem for page in TUTORIALS])
def test_a_tutorial_runs_from_top_to_bottom(name, ggr, write):
    blocks = r'```(\w+)(?: title="(.*?)")?\n(.*?)```'
    page = (ROOT / f"docs/tutorials/{name}.md").read_text()
    names, printed = {"__name__": "tutorial"}, ""
    for kind, file, text in re.findall(blocks, page, re.DOTALL):
        if file:
            write(file, text)
        elif kind == "python":
            exec(compile(text, name, "exec"), names)
        elif kind == "sh":
            outcomes = [ggr(*shlex.split(line)[1:]) for line in text.splitlines()]
            assert not [outcome.err for outcome in outcomes if outcome.code]
            printed = "".join(outcome.out for outcome in outcomes)
        else:
            assert not [line for line in text.splitlines() if line not in printed]
    assert len(names) > 2 or printed


def test_the_generated_tables_are_those_of_the_code():
    texts = [text for page in PAGES if "<!-- generated" in (text := page.read_text())]
    assert len(texts) >= 11
    for text in texts:
        assert write_reference.rewritten(text) == text, "run: python tools/write_reference.py"


def test_the_readmes_figures_for_the_tools_stand_in_the_sections_that_it_links_to():
    row = r"^\| \[.*?\]\((docs/results/\S+)#(\S+)\).*?\| ([\d.]+) \| ([\d.]+) \|"
    rows = re.findall(row, (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(rows) >= 8
    for page, anchor, *figures in rows:
        sections = re.split(r"^#+ ", (ROOT / page).read_text(), flags=re.MULTILINE)
        (section,) = (s for s in sections if s.lower().replace(" ", "-").startswith(f"{anchor}\n"))
        numbers = {float(each) for each in re.findall(r"\d+(?:\.\d+)?", section)}
        assert set(map(float, figures)) <= numbers, anchor
