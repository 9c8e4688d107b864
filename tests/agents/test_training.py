import json
import signal
import subprocess
import sys
import time
from importlib import resources

import pytest
import torch

from ggr_agents.acting.evaluation import evaluate
from ggr_agents.networks import build_network, keys_read
from ggr_agents.networks.policy import Policy
from ggr_agents.records import storage
from ggr_agents.records.catalogue import CATALOGUE
from ggr_agents.records.config import built_in_configs, load_config
from ggr_agents.training import train
from ggr_gym.envs.registry import make_dynamics, refusing_idle_arguments
from strategies import DEFAULT_IDS

SHIPPED = {env_id: agents.config for env_id, agents in CATALOGUE.items()}
TINY = ["ppo.envs=8", "ppo.rollout_steps=16", "ppo.batch_size=64", "validation.episodes=16"]
TINY_YAML = "ppo: {envs: 8, rollout_steps: 16, batch_size: 64}\nvalidation: {episodes: 16}\n"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def updates(run):
    return int(storage.load(run / "checkpoint.safetensors").tensors["optimizer/0/step"])


def test_training_learns_and_fills_its_folder(ggr, tmp_path):
    results = ggr(
        "train", "rule-search", "--steps", 50_000, "--set", "env_args.examples=80", "--json"
    )
    before, after = (results.json["validation"][index]["reward"] for index in (0, -1))
    assert after > before + 0.5
    run = tmp_path / "runs" / "rule-search-0"
    assert load_config(run / "config.yaml").env_args["examples"] == 80
    versions = json.loads((run / "results.json").read_text())["versions"]
    assert versions["torch"].partition("+")[0] == torch.__version__.partition("+")[0]
    assert list((run / "tensorboard").glob("events.*"))
    assert ggr("evaluate", run, "--split", "validation", "--episodes", 256, "--json").json[
        "reward"
    ] == pytest.approx(after)


def test_each_report_of_progress_has_the_rate_of_its_own_steps(tmp_path):
    reports = []
    config = load_config("rule-search", [*TINY, "steps=384"])
    train(config, tmp_path / "run", on_progress=reports.append)
    assert [report["steps"] for report in reports] == [0, 128, 256, 384]
    for report in reports[1:]:
        assert report["steps_per_second"] * report["seconds"] == pytest.approx(report["steps"])


def test_a_seed_fixes_the_weights(ggr, write, tmp_path):
    config = write("tiny.yaml", TINY_YAML)
    weights = []
    for name, seed in [("a", 0), ("b", 0), ("c", 1)]:
        assert ggr("train", config, "--steps", 256, "--seed", seed, "--out", name).code == 0
        weights.append(storage.load(tmp_path / name / "weights.safetensors").tensors["embed.bias"])
    assert weights[0].equal(weights[1])
    assert not weights[0].equal(weights[2])


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_with_its_steps_and_optimiser(ggr, write, tmp_path, stop):
    run, config = tmp_path / "run", write("tiny.yaml", TINY_YAML)
    command = [sys.executable, "-m", "ggr_agents", "train", config, "--out", run]
    with subprocess.Popen(command) as process:
        results = run / "results.json"
        while not (results.exists() and json.loads(results.read_text())["steps"]):
            assert process.poll() is None
            time.sleep(0.1)
        process.send_signal(stop)
    steps, before = storage.load(run / "checkpoint.safetensors").notes["steps"], updates(run)
    assert (
        ggr("train", run, "--resume", "--steps", steps + 128, "--json").json["steps"] == steps + 128
    )
    assert updates(run) == before + 4


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("ppo:\n  epoch: 3\n", [], "line 2: unknown key ppo.epoch; did you mean 'epochs'"),
        ("steps: many\n", [], "line 1: steps is 'many'"),
        ("steps: 1\nsteps: 2\n", [], "line 2: the key 'steps' is given twice"),
        ("env_args: {beta: 0}\n", [], "beta must be a finite number above 0"),
        ("env_args: {bta: 1}\n", [], "did you mean 'beta'"),
        ("network: {widht: 8}\n", [], "did you mean 'width'"),
        ("seed: !!python/object/apply:print [1]\n", [], "line 1: could not determine"),
        ("seed: 1\n", ["--set", "ppo.clip=-1"], "--set ppo.clip=-1: ppo.clip is -1"),
        ("seed: 1\n", ["--resume"], "no run to resume"),
    ],
)
def test_a_bad_config_is_named_and_nothing_is_written(ggr, write, text, arguments, message):
    config = write("bad.yaml", text)
    assert message in ggr("train", config, *arguments).refusal
    assert list(config.parent.iterdir()) == [config]


def test_cuda_without_a_gpu_names_the_fix(ggr, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "sees no GPU here; use --device cpu" in ggr("train", "--device", "cuda").refusal
    assert not list(tmp_path.iterdir())


def test_a_run_is_not_replaced_unasked(ggr, write):
    arguments = "train", write("tiny.yaml", TINY_YAML), "--steps", 128
    assert ggr(*arguments).code == 0
    assert "already holds a run" in ggr(*arguments).refusal
    assert ggr(*arguments, "--overwrite").code == 0


@pytest.mark.parametrize("name", Policy.shipped_names())
def test_shipped_weights_are_small_and_match_their_config(name):
    weights = resources.files("ggr_agents") / "weights" / f"{name}.safetensors"
    assert len(weights.read_bytes()) < 2_000_000
    assert Policy.shipped(name).config == load_config(name)


@pytest.mark.parametrize("env_id", DEFAULT_IDS)
def test_a_default_ids_shipped_policy_scores_well(env_id):
    assert evaluate("policy", env_id, episodes=200)["score"] > 0.85


@needs_gpu
@pytest.mark.parametrize("name", SHIPPED.values())
def test_weights_trained_on_a_gpu_load_on_either_device(name, tmp_path):
    briefly = TINY if load_config(name).algorithm == "ppo" else ["validation.episodes=16"]
    config = load_config(name, [*briefly, "steps=256", "device=cuda"])
    assert train(config, tmp_path)["device"] == "cuda"
    on_cpu, on_gpu = (Policy.load(tmp_path, device).network for device in ("cpu", "cuda"))
    for one, other in zip(on_cpu.parameters(), on_gpu.parameters(), strict=True):
        assert one.equal(other.cpu())


def test_a_mistake_after_a_no_break_space_is_found_on_its_line(ggr, write):
    config = write("config.yaml", "steps:\N{NO-BREAK SPACE}100\nseed: many\n")
    assert "config.yaml, line 2: seed is 'many'" in ggr("train", config).refusal


@pytest.mark.parametrize("setting", ["network.width=0", "ppo.envs=100000000"])
def test_an_impossible_size_is_named(ggr, setting):
    refusal = ggr("train", "premise-selection", "--set", setting).refusal
    assert setting.partition("=")[0] in refusal


@pytest.mark.parametrize("damage", ["", "env: [", "format: 1\n"])
def test_a_damaged_run_resumes_and_a_last_minibatch_may_be_one(ggr, tmp_path, damage):
    sizes = ["ppo.envs=3", "ppo.rollout_steps=3", "ppo.batch_size=4", "validation.episodes=4"]
    settings = [word for each in sizes for word in ("--set", each)]
    assert ggr("train", "premise-selection", "--out", "run", "--steps", 9, *settings).code == 0
    (tmp_path / "run" / "config.yaml").write_text(damage)
    (tmp_path / "run" / "weights.safetensors").write_bytes(b"cut short")
    assert "is damaged" in ggr("evaluate", "run").refusal
    assert ggr("train", "run", "--resume", "--steps", 18, "--json").json["steps"] == 18


@pytest.mark.parametrize(
    ("name", "text", "dropped"),
    [
        ("rule-search-spans", "".join(f"a{n} b\tA{n} B\n" for n in range(20)), "grammars"),
        ("prove-command", "".join(f"a{n} -> a{n + 1}\n" for n in range(8)), "lengths"),
    ],
)
def test_a_built_in_config_trains_on_another_task(ggr, write, name, text, dropped):
    small = "--set", "ppo={envs: 4, rollout_steps: 4}", "--set", "validation.episodes=4"
    command = "train", name, "--task", write("own.txt", text), "--steps", 16, *small, "--json"
    run = ggr(*command).json["run"]
    assert (
        dropped
        in load_config(name).env_args.keys() - load_config(f"{run}/config.yaml").env_args.keys()
    )
    idle = "--set", f"env_args.{dropped}={load_config(name).env_args[dropped]}"
    assert "has no effect" in ggr(*command, *idle, "--overwrite").refusal


@pytest.mark.parametrize("name", built_in_configs())
def test_a_built_in_config_has_no_argument_that_training_would_refuse(name):
    config = load_config(name)
    pools = config.env_args.keys() & {"grammars", "libraries", "machines", "questions"}
    with refusing_idle_arguments():
        dynamics = make_dynamics(config.env, 1, **config.env_args | dict.fromkeys(pools, 3))
    assert keys_read(build_network(config), dynamics.observation)
