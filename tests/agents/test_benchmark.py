import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from ggr_agents.benchmark import verify
from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.suite import suite
from ggr_agents.benchmark.workers import resource_requests
from ggr_gym import InputError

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
        envs = make_env(num_envs=1000)
        envs.reset()
        for _ in range(steps // 1600):
            envs.step([0] * envs.num_envs)
    return lambda observation, mask: 0

def raises(make_env, seed, steps):
    return 1 / 0

def dies(make_env, seed, steps):
    os._exit(1)

def sleeps(make_env, seed, steps):
    import time
    pathlib.Path("pid.tmp").write_text(str(os.getpid()))
    os.rename("pid.tmp", "pid")
    time.sleep(300)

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


@pytest.mark.slow
def test_a_failed_job_loses_no_other_and_a_second_run_resumes(ggr, own_agents, tmp_path):
    agents = own_agents("dies", "refuser", "raises", "greedy")
    arguments = (
        "benchmark",
        "--task",
        "premise-selection-medium",
        "--seeds",
        1,
        "--agent",
        "search",
        *agents,
    )
    first = ggr(*arguments, "--out", "out", "--json")
    reasons = list(json.loads(first.out)["failed"].values())
    assert first.code == 1
    for reason, expected in zip(
        reasons, ["died", "ZeroDivisionError", "over 1,250,000 steps"], strict=True
    ):
        assert expected in reason
    classical, refuser = sorted(
        verify([tmp_path / "out"]).accepted, key=lambda result: result.steps
    )
    assert (classical.rollout.score, refuser.rollout.score, refuser.steps) == (
        1,
        pytest.approx(0.1, abs=0.07),
        900,
    )
    assert np.mean([reward for _, reward in refuser.curve]) == pytest.approx(0.1, abs=0.07)

    second = ggr(*arguments[:7], "--seeds", 2, "--out", "out")
    skipped, ran = second.err.splitlines()
    assert "skipped 1 finished jobs" in skipped
    assert ran.startswith("premise-selection-medium, search, seed 1")


@pytest.mark.slow
def test_ray_retries_a_job_whose_worker_died(ggr, own_agents, monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv(
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0"
    )  # keeps Ray on the loopback address
    ray = pytest.importorskip("ray")
    remote, declared = ray.remote, []
    monkeypatch.setattr(ray, "remote", lambda **given: declared.append(given) or remote(**given))
    cluster = ray.init(
        "local",
        num_cpus=1,
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=10**8,
        runtime_env={"env_vars": {"PYTHONPATH": str(tmp_path)}},
    )
    try:
        arguments = (
            "--task",
            "premise-selection-medium",
            "--seeds",
            1,
            "--ray",
            cluster.address_info["gcs_address"],
            "--json",
        )
        outcome = ggr(
            "benchmark", *arguments, *own_agents("dies_once", "dies"), "--agent", "random"
        )
        on_gpu = "benchmark", *arguments, "--device", "cuda", "--out", "gpu", "--agent"
        assert "the Ray cluster has no GPU" in ggr(*on_gpu, "ppo").err
        assert ggr(*on_gpu, "random").code == 0
    finally:
        ray.shutdown()
    assert (tmp_path / "died").exists()
    assert {"max_retries": 2, "max_calls": 1} in declared  # or a worker would keep its GPU
    assert len(json.loads(outcome.out)["failed"]) == 1
    assert len(verify([tmp_path / "runs"]).accepted) == 2


@pytest.mark.parametrize("agent", ["policy", "maskable-ppo", "ppo", "dqn"])
def test_each_learner_trains_within_its_steps(monkeypatch, agent):
    short = suite(4).tasks["transducer-edges-easy"].model_copy(update={"steps": 2048, "queries": 2})
    monkeypatch.setitem(suite(4).tasks, "transducer-edges-easy", short)
    result = run_job(Job("transducer-edges-easy", agent, seed=0, suite=4))
    assert result.steps == result.curve[-1][0] == 2048
    assert result.search.reward >= result.rollout.reward


@pytest.fixture(scope="module")
def genuine():
    return run_job(Job("quotient-easy", "random", seed=0, suite=4))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda r: r["rollout"].update(score=0.9), "its rollout score is 0.9, and replay gives"),
        (lambda r: r["search"]["episodes"].pop(), "its search has 99 of 100 episodes"),
        (lambda r: r["rollout"]["episodes"][3].append(0), "rollout episode 3 do not end"),
        (lambda r: r["rollout"]["episodes"][3].pop(), "rollout episode 3 do not end"),
        (lambda r: r.update(suite=1), "unknown task 'quotient-easy'"),
        (lambda r: r.update(suite=6), "it is of suite 6, and the suites are 1 to 5"),
        (lambda r: r.update(search=r["rollout"], rollout=r["search"]), "search earns less"),
        (lambda r: r.update(simulated_steps=8001), "it simulated 8,001 steps, of at most 8,000"),
        (lambda r: r.update(code="javascript:alert(1)"), "code: String should match"),
        (lambda r: r.update(format=4), "upgrade ggr-gym"),
        (lambda r: r.update(steps=10**6), "the task allows 163,840"),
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


def test_a_damaged_file_loses_no_other_result(ggr, write, genuine):
    lines = [
        genuine.model_copy(update={"agent": f"a{seed}"}).model_dump_json() for seed in range(9)
    ]
    write("cut.jsonl", "\n".join([lines[0][:99], lines[1], lines[2][:-5]]))
    packed = gzip.compress("\n".join(lines[3:8]).encode(), 0)
    write("cut.jsonl.gz", packed[: len(packed) // 2])
    write("._whole.json", b"\0\5\26\7\0\2Mac OS X")
    write("binary.json", b"ab\0\0\xff")
    write("whole.json", lines[8])
    verdict = ggr("verify", ".", "--json")
    found = json.loads(verdict.out)
    assert (verdict.code, found["verified"]) == (2, 4)
    assert {*found["rejected"]} == {
        "cut.jsonl, line 1",
        "cut.jsonl, line 3",
        "cut.jsonl.gz",
        "binary.json",
    }
    assert "._whole.json" in verdict.err


def test_only_jobs_that_use_a_gpu_ask_ray_for_one():
    jobs = [Job("transducer-edges", agent, 0) for agent in ("policy", "random", "mine:agent")]
    assert [*resource_requests(jobs, [{"CPU": 4, "GPU": 1}]).values()] == [1, 0, 0]
    assert [*resource_requests(jobs, [{"CPU": 4}]).values()] == [0, 0, 0]
    on_gpu = [job._replace(device="cuda") for job in jobs]
    assert [*resource_requests(on_gpu, [{"CPU": 1, "GPU": 1}]).values()] == [1, 0, 1]
    with pytest.raises(InputError, match="no node with a CPU"):
        resource_requests(jobs, [{"GPU": 1}])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_ends_with_its_killed_parent(own_agents, tmp_path):
    def soon(condition):
        return any(condition() or time.sleep(0.1) for _ in range(900))

    def is_gone(status):
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    command = [
        sys.executable,
        "-m",
        "ggr_agents",
        "benchmark",
        "--task",
        "quotient",
        "--seeds",
        "1",
    ]
    with subprocess.Popen([*command, *own_agents("sleeps")], cwd=tmp_path) as parent:
        has_started = soon((tmp_path / "pid").exists)
        parent.kill()
    assert has_started
    assert soon(lambda: is_gone(Path("/proc", (tmp_path / "pid").read_text(), "status")))
