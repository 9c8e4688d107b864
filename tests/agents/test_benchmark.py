import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import trim_mean
from selenium import webdriver
from selenium.webdriver.common.by import By

from ggr_agents.benchmark import run_benchmark, verify
from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.suite import held_out, score, suite
from ggr_agents.leaderboard import build_leaderboard
from ggr_agents.leaderboard.statistics import interquartile_mean
from ggr_gym.envs.rule_search.actions import END, KEEP, WRITE
from ggr_gym.envs.rule_search.hints import FITS

BASELINES = Path(__file__).parents[2] / "results"
AGENTS = """
import os, pathlib, sys

def refuser(make_env, seed, steps):
    env, envs = make_env(), make_env(num_envs=8)
    env.reset(seed=seed), envs.reset(seed=seed)
    for _ in range(100):
        env.step(0), env.reset(), envs.step([0] * 8)
    def act(observation, mask):
        assert "torch" not in sys.modules
        return 0
    return act

def greedy(make_env, seed, steps):
    for _ in range(2):
        envs = make_env(num_envs=steps // 8)
        envs.reset()
        for _ in range(5):
            envs.step([0] * envs.num_envs)
    return lambda observation, mask: 0

def raises(make_env, seed, steps):
    return 1 / 0

def dies(make_env, seed, steps):
    os._exit(1)

def dies_once(make_env, seed, steps):
    if not (mark := pathlib.Path(__file__).with_name("died")).exists():
        mark.touch()
        os._exit(1)
    return lambda observation, mask: 0
"""


@pytest.fixture
def own_agents(write, monkeypatch, request):
    module = request.node.name
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(f"{module}.py", AGENTS)
    return lambda *names: [word for name in names for word in ("--agent", f"{module}:{name}")]


def test_a_failed_job_loses_no_other_and_a_second_run_resumes(ggr, own_agents, tmp_path):
    agents = own_agents("dies", "refuser", "raises", "greedy")
    arguments = "benchmark", "--task", "implications", "--seeds", 1, "--agent", "classical", *agents
    first = ggr(*arguments, "--out", "out", "--json")
    reasons = list(json.loads(first.out)["failed"].values())
    assert first.code == 1
    for reason, expected in zip(
        reasons, ["died", "ZeroDivisionError", "over 98,304 steps"], strict=True
    ):
        assert expected in reason
    classical, refuser = sorted(
        verify([tmp_path / "out"]).accepted, key=lambda result: result.steps
    )
    assert (classical.rollout.score, refuser.rollout.score, refuser.steps) == (1, 0, 900)
    assert np.mean([reward for _, reward in refuser.curve]) == pytest.approx(0.25, abs=0.1)

    second = ggr(*arguments[:7], "--seeds", 2, "--out", "out")
    assert second.err.startswith("implications, classical, seed 1")
    assert second.err.count("\n") == 1


def test_ray_retries_a_job_whose_worker_died(ggr, own_agents, monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv(
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0"
    )  # keeps Ray on the loopback address
    ray = pytest.importorskip("ray")
    cluster = ray.init(
        "local",
        num_cpus=1,
        include_dashboard=False,
        object_store_memory=10**8,
        runtime_env={"env_vars": {"PYTHONPATH": str(tmp_path)}},
    )
    try:
        arguments = (
            "--task",
            "implications",
            "--seeds",
            1,
            "--ray",
            cluster.address_info["gcs_address"],
            "--json",
        )
        outcome = ggr(
            "benchmark", *arguments, *own_agents("dies_once", "dies"), "--agent", "random"
        )
    finally:
        ray.shutdown()
    assert (tmp_path / "died").exists()
    assert len(json.loads(outcome.out)["failed"]) == 1
    assert len(verify([tmp_path / "runs"]).accepted) == 2


@pytest.mark.parametrize("agent", ["policy", "maskable-ppo", "ppo", "dqn"])
def test_each_learner_trains_within_its_steps(monkeypatch, agent):
    short = suite().tasks["edges"].model_copy(update={"steps": 2048, "queries": 2})
    monkeypatch.setitem(suite().tasks, "edges", short)
    result = run_job(Job("edges", agent, seed=0))
    assert result.steps == result.curve[-1][0] == 2048
    assert result.search.reward >= result.rollout.reward


def memorise(observation, mask):
    verbs, fits = observation["actions"][..., 0], observation["hints"][..., FITS]
    return (mask * (3 * (verbs == KEEP) + 2 * (verbs == WRITE) * fits + (verbs == END))).argmax(1)


def first_legal(observation, mask):
    return mask.argmax(1)


@pytest.mark.parametrize(
    ("task", "strategy"),
    [
        ("rules", memorise),
        *((task, first_legal) for task in ("implications", "long-syllogisms")),  # always refuse
        *((task, first_legal) for task in ("unfolded", "lossy", "traces")),  # merge nothing
        *(
            (task, lambda _, mask: np.ones(len(mask), int))
            for task in ("unfolded", "lossy", "traces", "edges")
        ),
    ],
)
def test_a_trivial_strategy_scores_near_zero(task, strategy):
    dynamics, problems = held_out(task)
    dynamics.play(problems, strategy)
    assert score(task, dynamics) < 0.1


@pytest.fixture(scope="module")
def genuine():
    return run_job(Job("unfolded", "random", seed=0))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda r: r["rollout"].update(score=0.9), "its rollout score is 0.9, and replay gives"),
        (lambda r: r["search"]["episodes"].pop(), "its search has 99 of 100 episodes"),
        (lambda r: r["rollout"]["episodes"][3].append(0), "rollout episode 3 do not end"),
        (lambda r: r["rollout"]["episodes"][3].pop(), "rollout episode 3 do not end"),
        (lambda r: r.update(suite=2), "it is of suite version 2, and this is 1"),
        (lambda r: r.update(format=2), "upgrade ggr-gym"),
        (lambda r: r.update(steps=10**6), "the task allows 98,304"),
        (lambda r: r["config"]["env_args"].update(states=2), "its config is not the suite's"),
        (lambda r: r.pop("hardware"), "hardware: Field required"),
    ],
)
def test_verify_rejects_an_edited_result(ggr, write, genuine, edit, message):
    record = genuine.model_dump()
    assert ggr("verify", write("result.json", json.dumps(record, indent=1))).code == 0
    edit(record)
    verdict = ggr("verify", write("result.json", json.dumps(record)))
    assert verdict.code == 2
    assert message in verdict.err


def test_the_interquartile_mean_is_a_trimmed_mean_inside_its_interval():
    sample = np.random.default_rng(0).random((4, 5))
    estimate = interquartile_mean(sample.tolist())
    assert estimate.low < estimate.value < estimate.high
    assert estimate.value == pytest.approx(trim_mean(sample.ravel(), 0.25))
    assert interquartile_mean([[0.0], [1.0] * 50]) == pytest.approx((0.5, 0.5, 0.5))


def test_the_committed_results_verify_and_give_the_committed_table(ggr):
    built = ggr("leaderboard", BASELINES, "--out", "board")
    assert (built.code, built.err) == (0, "")
    assert Path("board/leaderboard.md").read_text() == (BASELINES / "leaderboard.md").read_text()


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and chromedriver")
def test_the_page_sorts_filters_and_shows_names_as_text(tmp_path, genuine):
    name = '<img src=x onerror="document.title=1">|*b*'
    run_benchmark(tmp_path, ["unfolded", "lossy"], ["classical"], seeds=1)
    results = [*verify([tmp_path]).accepted, genuine.model_copy(update={"agent": name})]
    page, table = build_leaderboard(results, tmp_path)
    assert "<img" not in table.read_text()

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    quiet = [
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "no-first-run",
    ]
    for flag in ["headless", "disable-gpu", *quiet] + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver"), log_output=subprocess.DEVNULL)
    with webdriver.Chrome(options, service) as browser:
        browser.get(page.as_uri())
        entry, hard = browser.find_elements(By.TAG_NAME, "section")

        def agents():
            cells = entry.find_elements(By.CSS_SELECTOR, "td:first-child")
            return [cell.text for cell in cells if cell.is_displayed()]

        assert agents() == ["classical", name]
        for _ in range(2):
            entry.find_element(By.XPATH, ".//button[text()='Rollout']").click()
        assert agents() == [name, "classical"]
        browser.find_element(By.ID, "agent").send_keys("CLASS")
        browser.find_element(By.XPATH, "//option[text()='entry']").click()
        assert (agents(), hard.is_displayed()) == (["classical"], False)
        assert browser.title == "ggr-gym leaderboard, suite 1"
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
