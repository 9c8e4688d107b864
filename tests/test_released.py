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
        ("env: GGRRuleSearch-v0\nenv_args: {task: random, grammars: 500}\n", False),
        ("env: GGRPremiseSelection-v0\nenv_args: {hints: false}\n", False),
        ("env: GGRRuleSearch-v0\n", False),
        ("format: 2\nenv_args: {task: random}\n", False),
    ],
)
def test_only_a_config_that_says_so_is_of_format_1(write, text, is_legacy):
    assert ("Legacy" in load_config(write("c.yaml", text)).env) == is_legacy


def test_a_config_with_no_format_trains_the_id_that_it_names(ggr, write):
    config = write("c.yaml", "env: GGRRuleSearch-v0\nenv_args: {hints: false}\nsteps: 1000\n")
    assert "scaled=False" in ggr("train", config, "--out", "run").err
    assert load_config("run/config.yaml").env == "GGRRuleSearch-v0"


def test_an_old_config_that_does_not_fit_todays_id_is_told_the_upgrade_step(ggr, write):
    old = "env: GGRPremiseSelection-v0\nnetwork: {rounds: 2}\nsteps: 1\nvalidation: {episodes: 4}\n"
    assert "add the line 'format: 1'" in ggr("train", write("c.yaml", old)).refusal
    assert ggr("train", write("c.yaml", f"format: 1\n{old}")).code == 0
    assert "format" not in ggr("train", write("d.yaml", "env_args: {pears: 3}\n")).refusal


def test_a_result_of_version_0_2_on_a_suite_with_no_format_verifies(ggr, write):
    """That release played such a task on the old id."""
    task = "tasks: {rules: {env: GGRRuleSearch-v0, env_args: {hints: false}, episodes: 20}}\n"
    options = "--suite", write("s.yaml", f"format: 1\n{task}"), "--seeds", 1, "--workers", 1
    ggr("benchmark", "--agent", "random", *options, "--out", "out")
    (file,) = Path("out").glob("*.json")
    write("s.yaml", task)
    assert ggr("verify", "out", "--suite", "s.yaml").code == 2
    file.write_text(file.read_text().replace('"format":3', '"format":2'))
    assert ggr("verify", "out", "--suite", "s.yaml").code == 0


@pytest.mark.parametrize("has_checkpoint", [True, False])
@pytest.mark.parametrize("source", ["run", "run/config.yaml"])
def test_a_strangers_run_imports_nothing(ggr, write, tmp_path, source, has_checkpoint):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    write("planted.py", "open('imported', 'w').close()\n")
    text = (run / "config.yaml").read_text()
    write("run/config.yaml", text.replace("env: GGR", "env: planted:GGR"))
    if not has_checkpoint:
        (run / "checkpoint.safetensors").unlink()
    ggr("train", source, "--resume", "--out", "run")
    assert not Path("imported").exists()


def test_a_result_of_a_users_suite_on_an_old_id_verifies(ggr):
    folder = RELEASED / "suite"
    verdict = ggr("verify", folder / "results.jsonl", "--suite", folder / "mine.yaml", "--json")
    assert verdict.json == {"verified": 5, "rejected": {}}


def test_a_sample_of_the_current_board_replays():
    results = map(parse, (text for _, text in records([RESULTS / "suite-5/baselines.jsonl.gz"])))
    tasks = suite().tasks
    quick = {name for name, task in tasks.items() if not (task.trains_on or task.data)}
    chosen = {r.task: r for r in results if r.agent == "scripted" and r.task in quick}
    assert len(chosen) >= 8
    for result in chosen.values():
        replay(result, suite())


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["", "suite-2", "suite-3", "suite-4", "suite-5"])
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
