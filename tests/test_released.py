"""What the releases stored. The files in `released` were written by them."""

import shutil
from pathlib import Path

import pytest

from ggr_agents.benchmark.replays import replay
from ggr_agents.benchmark.results import parse, records
from ggr_agents.benchmark.suite import suite
from ggr_agents.records.config import load_config
from ggr_gym import Grammar
from ggr_gym.tasks import language

RELEASED = Path(__file__).with_name("released")
RESULTS = Path(__file__).parents[1] / "results"


def test_a_stored_grammar_derives_what_it_did():
    grammar = Grammar.load(RELEASED / "miniscan.ggr")
    assert (grammar.format, grammar.accuracy(language("miniscan").test.pairs)) == (1, 1)


@pytest.mark.parametrize("name", ["run", "run-rule-search"])
def test_a_stored_run_is_scored_and_resumed(ggr, tmp_path, name):
    run = shutil.copytree(RELEASED / name, tmp_path / "run")
    assert load_config(run / "config.yaml").env.endswith("-Legacy-v0")
    assert ggr("evaluate", run, "--episodes", 4, "--json").json["episodes"] == 4
    results = ggr("train", run, "--resume", "--steps", 32, "--json").json
    assert (results["steps"], results["validation"][1]["steps"]) == (32, 16)
    assert ggr("train", run, "--resume", "--steps", 48, "--json").json["steps"] == 48


@pytest.mark.parametrize(
    ("text", "is_legacy"),
    [
        ("format: 1\n", True),
        ("env: GGRRuleSearch-v0\nenv_args: {task: random, grammars: 500}\n", True),
        ("env: GGRPremiseSelection-v0\nenv_args: {hints: false}\n", True),
        ("env: GGRRuleSearch-v0\n", False),
        ("format: 2\nenv_args: {task: random}\n", False),
    ],
)
def test_a_written_config_keeps_its_meaning(write, text, is_legacy):
    assert ("Legacy" in load_config(write("c.yaml", text)).env) == is_legacy


def test_a_result_of_a_users_suite_on_an_old_id_verifies(ggr):
    folder = RELEASED / "suite"
    verdict = ggr("verify", folder / "results.jsonl", "--suite", folder / "mine.yaml", "--json")
    assert verdict.json == {"verified": 5, "rejected": {}}


def test_a_sample_of_the_current_board_replays():
    results = map(parse, (text for _, text in records([RESULTS / "suite-4/baselines.jsonl.gz"])))
    tasks = suite().tasks
    chosen = {r.task: r for r in results if r.agent == "scripted" and not tasks[r.task].trains_on}
    assert len(chosen) >= 8
    for result in chosen.values():
        replay(result, suite())


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["", "suite-2", "suite-3", "suite-4"])
def test_a_result_of_each_task_of_each_board_replays(folder):
    results = map(parse, (text for _, text in records([RESULTS / folder / "baselines.jsonl.gz"])))
    chosen = {r.task: r for r in results if r.agent == "policy" and not r.config.data}
    assert len(chosen) >= 3
    for result in chosen.values():
        replay(result, suite(result.suite))


@pytest.mark.parametrize("env_id", ["GGRQuotient-Open-v0", "GGRCascade-Open-v0"])
def test_a_config_that_starts_from_an_open_policy_still_trains(ggr, write, env_id):
    settings = "algorithm: self-imitation\nself_imitation: {envs: 16}\nvalidation: {episodes: 4}"
    file = write("c.yaml", f"format: 1\nenv: {env_id}\nstart: policy\nsteps: 100\n{settings}")
    first, last = ggr("train", file, "--json").json["validation"]
    assert last["reward"] > first["reward"] / 2 > 0


def test_stored_weights_of_an_open_id_play_and_train_on(ggr):
    weights = RELEASED / "cascade-open.safetensors"
    assert ggr("evaluate", weights, "--episodes", 32, "--json").json["reward"] > 0.7
    briefly = "--steps", 100, "--set", "curriculum=[]", "--set", "validation.episodes=32"
    results = ggr("train", "cascade-open", "--start", weights, *briefly, "--json").json
    assert results["validation"][0]["reward"] > 0.7
