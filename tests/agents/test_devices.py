"""The device reaches every agent that has a network."""

import pytest
import torch

from ggr_agents import load_agent
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.records.config import load_config
from ggr_agents.training import model
from ggr_gym import InputError
from ggr_gym.envs.views import BatchEnv

ID = "GGRQuotient-Medium-v0"
HAS_GPU = torch.cuda.is_available()


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_a_missing_gpu_is_an_error_and_no_silent_fallback(ggr):
    assert "sees no GPU" in ggr("evaluate", "--env", ID, "--device", "cuda").refusal
    with pytest.raises(InputError, match="sees no GPU"):
        load_agent(ID, device="cuda")
    assert evaluate("policy", ID, episodes=4, device="auto")["episodes"] == 4


@pytest.mark.skipif(not HAS_GPU, reason="needs a CUDA GPU")
@pytest.mark.parametrize("search", [0, 50])
def test_a_gpu_scores_as_the_cpu_does(search):
    cpu, gpu = (
        evaluate("policy", ID, episodes=64, search=search, device=d) for d in ("cpu", "cuda")
    )
    assert gpu["score"] == pytest.approx(cpu["score"], abs=0.03)


@pytest.mark.parametrize(
    ("name", "settings", "asked"),
    [
        ("quotient", [], "cpu"),
        ("quotient", ["ppo.batch_size=8192"], "auto"),
        ("quotient-medium", [], "auto"),
    ],
)
def test_auto_keeps_small_work_on_the_cpu(name, settings, asked, monkeypatch):
    chosen = []
    monkeypatch.setattr(model, "choose_device", lambda device: chosen.append(device) or "cpu")
    config = load_config(name, settings)
    model.new_model(config, BatchEnv(config.env, config.rows))
    assert chosen == [asked]
