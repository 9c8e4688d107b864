"""What users of Stable-Baselines3 and Gymnasium do without thinking."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, EvalCallback, StopTrainingOnMaxEpisodes
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import DummyVecEnv

from ggr_agents.training import GGRPolicy, SB3VecEnv, SelfImitation, load_model
from ggr_gym import InputError

EDGES = "GGRTransducerEdges-Medium-v0"


def view(env_id=EDGES, rows=32, **arguments):
    return SB3VecEnv(gym.make_vec(env_id, rows, **arguments))


def test_each_short_call_of_learn_trains():
    model = SelfImitation(GGRPolicy, view(rows=256), seed=0)
    for _ in range(3):
        before = [each.detach().clone() for each in model.policy.parameters()]
        model.learn(1000, reset_num_timesteps=False)
        assert not all(map(torch.equal, before, model.policy.parameters()))


def test_callbacks_hear_of_every_step_and_episode(tmp_path):
    class Listener(BaseCallback):
        rewards, scores = 0.0, ()

        def _on_step(self):
            self.rewards += self.locals["rewards"].sum()
            ended = np.flatnonzero(self.locals["dones"])
            self.scores += tuple(self.locals["infos"][row]["score"] for row in ended)
            return True

    listener, model = Listener(), SelfImitation(GGRPolicy, view(), seed=0)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.learn(3000, listener, log_interval=1, use_masking=True)
    assert listener.n_calls == model.num_timesteps // 32
    assert listener.rewards == pytest.approx(sum(listener.scores), rel=0.1)
    assert "rollout/success_rate" in (tmp_path / "progress.csv").read_text()
    assert model.learn(50_000, StopTrainingOnMaxEpisodes(2)).num_timesteps < 5000


@pytest.mark.filterwarnings("ignore:Evaluation environment")
@pytest.mark.parametrize(("env_id", "rows"), [(EDGES, 40), ("GGRGrammarInduction-v0", 32)])
def test_evaluating_on_the_training_batch_leaves_each_group_on_one_problem(env_id, rows):
    model = SelfImitation(GGRPolicy, view(env_id, rows), seed=0)
    episodes, play = model.env.batch.episodes, model._play

    def checked(*arguments):
        assert len(set(episodes.problems[:16])) == len(set(episodes.problems[16:32])) == 1
        return play(*arguments)

    model._play = checked
    assert model.learn(1500, EvalCallback(model.get_env(), eval_freq=5, verbose=0))._n_updates


@pytest.mark.parametrize("name", ["learning_rate", "ent_coef", "max_grad_norm", "exploration"])
@pytest.mark.parametrize("value", [-1.0, float("nan")])
def test_a_senseless_setting_is_refused(name, value):
    with pytest.raises(InputError, match=name):
        SelfImitation(GGRPolicy, view(), **{name: value})


@pytest.mark.parametrize("setting", [{"net_arch": [8]}, {"activation_fn": torch.nn.Tanh}])
def test_a_setting_of_the_stock_networks_is_refused(setting):
    with pytest.raises(InputError, match="has no use for"):
        MaskablePPO(GGRPolicy, view(), policy_kwargs=setting)


@pytest.mark.parametrize("algorithm", [MaskablePPO, SelfImitation])
@pytest.mark.parametrize(
    ("env_id", "larger"),
    [
        (EDGES, {"states": 8}),
        ("GGRRuleSearch-v0", {"pairs": 12, "max_input": 14}),
        ("GGRQuotient-Open-v0", {"states": 40}),
    ],
)
def test_weights_work_at_other_sizes(algorithm, env_id, larger, tmp_path):
    briefly = {"n_steps": 8, "batch_size": 16, "n_epochs": 1} if algorithm is MaskablePPO else {}
    model = algorithm(GGRPolicy, view(env_id, 4), seed=0, **briefly)
    model.save(tmp_path / "model")
    loaded = load_model(algorithm, tmp_path / "model", env=view(env_id, 4, **larger))
    seen, info = gym.make(env_id, **larger).reset(seed=0)
    choose = {"action_masks": info["action_mask"], "deterministic": True}
    action, _ = model.predict(seen, **choose)
    assert info["action_mask"][action]
    assert loaded.predict(seen, **choose)[0] == action
    assert loaded.learn(32).num_timesteps >= 32


class Blind(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.arange(10.0))


def test_a_users_network_that_was_saved_on_a_gpu_loads_on_a_cpu(tmp_path, monkeypatch):
    model = MaskablePPO(GGRPolicy, view(), policy_kwargs={"network": Blind()})
    with monkeypatch.context() as as_if_on_a_gpu:
        as_if_on_a_gpu.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        model.save(tmp_path / "model")
    loaded = load_model(MaskablePPO, tmp_path / "model", device="cpu")
    assert loaded.policy.mlp_extractor.network.logits.tolist() == list(range(10))


def test_rows_have_attributes_as_separate_environments_do():
    ours, theirs = view(rows=3), DummyVecEnv([lambda: gym.make(EDGES).unwrapped] * 3)
    for envs in (ours, theirs):
        envs.set_attr("np_random", np.random.default_rng(5))
        envs.reset()
    assert [i["problem"] for i in ours.reset_infos] == [i["problem"] for i in theirs.reset_infos]
    assert ours.env_method("get_wrapper_attr", "problem_count") == [2**31] * 3

    ours, theirs = (gym.make_vec(EDGES, 3, mode) for mode in ("vector_entry_point", "sync"))
    for envs in (ours, theirs):
        envs.reset(seed=[1, 2, 3])
        envs.set_attr("label", ["a", "b", "c"])
    assert ours.get_attr("label") == theirs.get_attr("label")
    assert ours.call("expert_action") == theirs.call("expert_action")


@pytest.mark.slow
def test_importing_the_project_changes_nobody_elses_classes():
    script = """
import torch
from sb3_contrib import MaskablePPO
before = dict(vars(MaskablePPO)), list(torch.serialization._package_registry)
import ggr_agents.cli, ggr_agents.benchmark.learners, ggr_agents.training
assert before == (dict(vars(MaskablePPO)), list(torch.serialization._package_registry))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("policy", [GGRPolicy, "MultiInputPolicy"])
def test_a_model_that_was_saved_without_its_policys_settings_loads(policy, tmp_path):
    model = MaskablePPO(policy, view())
    model.save(tmp_path / "model", exclude=["policy_kwargs"])
    for loaded in MaskablePPO.load(tmp_path / "model"), load_model(MaskablePPO, tmp_path / "model"):
        assert all(map(torch.equal, model.policy.parameters(), loaded.policy.parameters()))
