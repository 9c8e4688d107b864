import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from ggr_agents.acting.actors import load_policy
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.records.catalogue import shipped_name
from ggr_agents.records.config import load_config
from ggr_agents.training import GGRPolicy, SB3VecEnv, SelfImitation, train
from ggr_agents.training.examples import try_weights
from ggr_agents.training.model import model_actor
from ggr_gym import InputError
from ggr_gym.envs.registry import env_ids, make_dynamics
from ggr_gym.envs.rule_writing import expert

EDGES = "GGRTransducerEdges-Medium-v0"


def view(env_id, rows=32, **arguments):
    return SB3VecEnv(gym.make_vec(env_id, rows, **arguments))


def score(model, env_id):
    test = make_dynamics(env_id, 200, split="test")
    test.play(np.arange(200), model_actor(model))
    return test.metrics["score"].mean()


@pytest.mark.slow
@pytest.mark.parametrize("weighting", ["best", "advantage"])
def test_it_learns_from_reward_with_its_defaults(weighting):
    model = SelfImitation(GGRPolicy, view(EDGES, 256), weighting=weighting, seed=0)
    assert score(model, EDGES) < 0.3
    assert score(model.learn(200_000), EDGES) > 0.85


@pytest.mark.parametrize("env_id", env_ids())
def test_it_counts_live_steps_and_never_calls_the_expert(env_id, monkeypatch):
    envs, stepped = view(env_id, 9), []
    dynamics, step = envs.dynamics, envs.dynamics.step

    def counted(actions):
        stepped.append(int((~dynamics.done).sum()))
        step(actions)

    monkeypatch.setattr(dynamics, "step", counted)
    monkeypatch.setattr(type(dynamics), "expert_actions", None)
    monkeypatch.setattr(expert, "choose_actions", None)
    model = SelfImitation(GGRPolicy, envs, tries=4, seed=0).learn(300)
    assert model.num_timesteps == sum(stepped) >= 300
    assert max(stepped) == 8


def test_only_tries_that_differ_teach():
    rewards = np.array([[0, 1, 1, 0.5], [2, 2, 2, 2], [0, 0, 0, 0.01]])
    assert try_weights(rewards, "best").tolist() == [
        [0, 0.5, 0.5, 0],
        [0, 0, 0, 0],
        [0, 0, 0, 0.01],
    ]
    advantages = try_weights(rewards, "advantage")
    np.testing.assert_allclose(advantages[0], (rewards[0] - 0.625) / rewards[0].std())
    assert not advantages[1].any()


def test_reading_a_problem_once_gives_the_networks_own_logits():
    envs = view("GGRRuleSearch-Medium-v0", 6)
    policy = SelfImitation(GGRPolicy, envs, seed=0).policy
    envs.reset()
    groups, think = np.array([0, 0, 2, 2, 2, 5]), policy.thinker()
    seen = envs.batch.copy_rows(groups, range(6))
    for _ in range(2):
        whole, _ = policy.mlp_extractor(policy.extract_features(policy.obs_to_tensor(seen)[0]))
        torch.testing.assert_close(think(seen, groups), whole, atol=1e-4, rtol=1e-4)
        seen, *_ = envs.step(np.array([0, 1, 0, 1, 1, 0]))


@pytest.mark.parametrize("policy", [GGRPolicy, "MultiInputPolicy"])
def test_it_is_seeded_saved_loaded_and_logged(policy, tmp_path):
    def trained(**options):
        return SelfImitation(policy, view(EDGES), seed=1, device="cpu", **options)

    saving = CheckpointCallback(5, str(tmp_path / "checkpoints"))
    model = trained(tensorboard_log=str(tmp_path)).learn(2000, saving, log_interval=1)
    assert list(tmp_path.glob("SelfImitation_1/events*"))
    assert list(tmp_path.glob("checkpoints/*.zip"))
    model.save(tmp_path / "model")
    loaded = SelfImitation.load(tmp_path / "model", view(EDGES, 16))
    for other in (loaded, trained().learn(2000)):
        torch.testing.assert_close(other.policy.state_dict(), model.policy.state_dict())
    seen, info = gym.make(EDGES).reset(seed=0)
    only_last = np.arange(len(info["action_mask"])) == 3
    assert loaded.predict(seen, action_masks=only_last, deterministic=True)[0] == 3
    assert loaded.learn(100, reset_num_timesteps=False).num_timesteps > model.num_timesteps


def test_it_takes_a_users_network_and_stops_when_told():
    class Blind(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.logits = torch.nn.Parameter(torch.zeros(10))

        def forward(self, observation):
            return self.logits.expand(len(observation["status"]), -1), None

    class Stop(BaseCallback):
        def _on_step(self):
            return self.n_calls < 60

    network = Blind()
    model = SelfImitation(GGRPolicy, view(EDGES), policy_kwargs={"network": network}, seed=0)
    assert model.learn(10**9, Stop()).num_timesteps <= 60 * 32 + 400
    assert network.logits.any()


def test_other_environments_are_refused_by_name():
    others = gym.make(EDGES), DummyVecEnv([lambda: gym.make(EDGES)] * 2), VecMonitor(view(EDGES))
    for env in others:
        with pytest.raises(InputError, match=f"this is a {type(env).__name__}"):
            SelfImitation(GGRPolicy, env)


def test_ggr_policy_says_what_to_change():
    def learn(envs, **options):
        return MaskablePPO(GGRPolicy, envs, n_steps=4, batch_size=16, **options).learn(16)

    assert learn(VecNormalize(view(EDGES, 4), norm_obs=False)).num_timesteps == 16
    with pytest.raises(InputError, match="norm_obs=False"):
        learn(VecNormalize(view(EDGES, 4)))
    with pytest.raises(InputError, match="leave out share_features_extractor"):
        learn(view(EDGES, 4), policy_kwargs={"share_features_extractor": False})


CURRICULUM = """
env: GGRPremiseSelection-Medium-v0
algorithm: self-imitation
self_imitation: {envs: 64}
network: {width: 8, depth: 1}
validation: {episodes: 8}
curriculum:
  - {env_args: {lengths: [1, 1], constants: 4}, until: -1, steps: 100000}
  - {env_args: {lengths: [1, 2]}, steps: 5000}
"""


def test_a_curriculum_moves_on_and_is_resumed(ggr, write):
    first = ggr(
        "train", write("c.yaml", CURRICULUM), "--out", "run", "--steps", 6000, "--json"
    ).json
    (mastered,) = first["lessons"]
    assert mastered < 6000
    later = ggr("train", "run", "--resume", "--steps", 12000, "--json").json
    assert later["lessons"][0] == mastered
    assert 5000 <= later["lessons"][1] - mastered < 6000
    assert later["steps"] >= 12000
    wrong = write("d.yaml", CURRICULUM.replace("until", "untill"))
    assert "did you mean 'until'" in ggr("train", wrong).refusal


def test_a_run_starts_from_shipped_weights(tmp_path):
    settings = ["steps=1", "start=policy", "validation.episodes=64"]
    results = train(load_config("quotient-medium-reward", settings), tmp_path / "run")
    assert results["validation"][0]["score"] > 0.9
    with pytest.raises(InputError, match="another network"):
        train(
            load_config("quotient-medium-reward", [*settings, "network.width=8"]), tmp_path / "no"
        )


def test_the_benchmark_runs_it_within_its_budget(ggr, write):
    suite = write("s.yaml", f"tasks: {{edges: {{env: {EDGES}, steps: 3000, episodes: 5}}}}")
    options = "--suite", suite, "--agent", "self-imitation", "--seeds", 1, "--workers", 1
    assert ggr("benchmark", *options, "--out", "out", "--json").json["failed"] == {}
    assert ggr("verify", "out", "--suite", suite, "--json").json["verified"] == 1


@pytest.mark.parametrize(
    "env_id", [each for each in env_ids() if "Medium" in each or "Hard" in each]
)
def test_the_shipped_weights_learned_from_reward_alone(env_id):
    config = load_policy("self-imitation", env_id).config
    assert (config.algorithm, config.imitation.steps) == ("self-imitation", 0)
    assert config.start is None or config.start.endswith("-reward")
    assert config == load_config(shipped_name("self-imitation", env_id))
    assert not config.arguments["hints"]
    least = 0.85 if "Medium" in env_id else 0.4
    assert evaluate("self-imitation", env_id, episodes=128)["score"] > least


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("env_id", [EDGES, "GGRRuleSearch-Medium-v0"])
def test_it_trains_on_a_gpu(env_id):
    model = SelfImitation(GGRPolicy, view(env_id, 4096), batch_size=64, seed=0, device="cuda")
    assert model.learn(100_000)._n_updates
    assert next(model.policy.parameters()).is_cuda
