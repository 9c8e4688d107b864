"""An environment from outside the package is trained, searched, recorded and benchmarked."""

import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import minari
import pytest
from gymnasium.utils.env_checker import check_env

import ggr_gym

ID = "own_environment:Sorting-v0"


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")


def test_it_is_a_gymnasium_environment_with_a_page():
    env = gym.make(ID).unwrapped
    check_env(env, skip_render_check=True)
    assert "Sort a row of cards" in env.__doc__
    with pytest.raises(ggr_gym.InputError, match="built in"):
        ggr_gym.register("GGRQuotient-v0", type(env.dynamics))


@pytest.mark.slow
def test_it_is_trained_and_its_run_imports_nothing(ggr, tmp_path):
    options = "--set", f"env={ID}", "--steps", 100_000, "--out", "run", "--json"
    first, *_, last = ggr("train", "rule-search-medium-reward", *options).json["validation"]
    assert first["score"] < 0.2 < 0.7 < last["score"]
    folders = {"PYTHONPATH": sys.path[0]}
    command = [sys.executable, "-m", "ggr_agents", "evaluate", tmp_path / "run", "--episodes", "9"]
    refused = subprocess.run(command, env=os.environ | folders, capture_output=True, text=True)
    assert f"add --env {ID}" in refused.stderr
    subprocess.run([*command, "--env", ID], env=os.environ | folders, check=True)
    command = [sys.executable, "-m", "ggr_agents", "train", tmp_path / "run", "--resume"]
    refused = subprocess.run(command, env=os.environ | folders, capture_output=True, text=True)
    assert f"--set env={ID}" in refused.stderr
    subprocess.run([*command, "--set", f"env={ID}"], env=os.environ | folders, check=True)


def test_it_is_searched_and_recorded(ggr, tmp_path, monkeypatch):
    options = "--env", ID, "--agent", "random", "--episodes", 40, "--json"
    assert ggr("evaluate", *options).json["score"] < 0.3
    assert ggr("evaluate", *options, "--search", 400).json["score"] > 0.7
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert ggr("record", ID, "sorting/expert-v0", "--episodes", 3).code == 0
    episodes = minari.load_dataset("sorting/expert-v0").iterate_episodes()
    assert [set(each.rewards) for each in episodes] == [{1}] * 3


@pytest.mark.slow
def test_it_is_benchmarked(ggr, write):
    suite = write("s.yaml", f"tasks: {{sorting: {{env: '{ID}', steps: 2048, episodes: 10}}}}")
    agents = [word for name in ("random", "scripted", "policy") for word in ("--agent", name)]
    options = "--suite", suite, "--seeds", 1, "--workers", 1, "--out", "out", "--json"
    results = ggr("benchmark", *agents, *options).json["results"]
    scores = {each["agent"]: each["rollout"] for each in results}
    assert scores["random"] < scores["scripted"] == 1
    assert ggr("verify", "out", "--suite", suite, "--json").json["verified"] == 3


def forgets_an_array(sorting):
    sorting.episode_arrays = lambda self: []


def draws_at_random(sorting):
    start = sorting.start
    sorting.start = lambda self, rows, problems: start(self, rows, problems + rows)


def goes_on_earning(sorting):
    step = sorting.step

    def step_and_earn(self, actions):
        step(self, actions)
        self.reward += 1

    sorting.step = step_and_earn


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (forgets_an_array, "`episode_arrays` must list every array"),
        (draws_at_random, "from the problem alone"),
        (goes_on_earning, "must stay done and earn 0"),
    ],
)
def test_the_check_passes_it_and_names_each_fault_of_a_spoilt_one(spoil, message):
    ggr_gym.check_environment(ID)
    spoilt = type("Spoilt", (sys.modules["own_environment"].Sorting,), {})
    spoil(spoilt)
    ggr_gym.register(f"{spoil.__name__}-v0", spoilt, searchable=True)
    with pytest.raises(ggr_gym.InputError, match=message):
        ggr_gym.check_environment(f"{spoil.__name__}-v0")
