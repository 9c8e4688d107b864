"""What the releases offered and stored. The files in `released` were written by them."""

import inspect
import pkgutil
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import typer

from ggr_agents import moved as agents_moved
from ggr_agents.cli import app
from ggr_agents.records.config import load_config
from ggr_gym import Grammar, moved
from ggr_gym.tasks import language

RELEASED = Path(__file__).with_name("released")


def lines(pattern):
    files = sorted(RELEASED.glob(pattern))
    return list(dict.fromkeys(line for file in files for line in file.read_text().splitlines()[1:]))


@pytest.mark.parametrize("line", lines("names*.txt"), ids=lambda line: line.split()[0])
def test_a_name_keeps_its_arguments_in_order_and_their_defaults(line):
    name, _, arguments = line.partition("  ")
    found = pkgutil.resolve_name(name)
    if not arguments:
        return
    now, (positional, _, by_name) = inspect.signature(found).parameters, arguments.partition("*")
    before = [each.partition("=") for each in positional.split("; ") if each]
    assert list(now)[: len(before)] == [name for name, _, _ in before]
    before += [each.partition("=") for each in by_name.split("; ") if each]
    for name, has_default, default in before:
        assert not has_default or repr(now[name].default) == default
    added = (now[name] for name in now.keys() - {name for name, _, _ in before})
    assert not [p for p in added if p.default is p.empty and "VAR" not in p.kind.name]


def test_every_flag_keeps_its_default():
    commands = typer.main.get_command(app).commands.items()
    now = {
        f"{name} {flag} {p.default}" for name, c in commands for p in c.params for flag in p.opts
    }
    assert len(before := set(lines("flags*.txt"))) > 60
    assert before - now == set()


@pytest.mark.parametrize(("old", "new"), {**moved.MODULES, **agents_moved.MODULES}.items())
def test_a_moved_module_is_the_same_under_its_old_name(old, new):
    package, _, name = old.rpartition(".")
    assert import_module(old) is import_module(new) is getattr(import_module(package), name)


def test_a_stored_grammar_derives_what_it_did():
    grammar = Grammar.load(RELEASED / "miniscan.ggr")
    assert (grammar.format, grammar.accuracy(language("miniscan").test.pairs)) == (1, 1)


def test_a_stored_run_is_scored_and_resumed(ggr, tmp_path):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    assert load_config(run / "config.yaml").ppo.envs == 4
    assert ggr("evaluate", run, "--episodes", 4, "--json").json["episodes"] == 4
    results = ggr("train", run, "--resume", "--steps", 32, "--json").json
    assert (results["steps"], results["validation"][1]["steps"]) == (32, 16)
