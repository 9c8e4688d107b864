"""The levels' agents, each held near its documented score, and the ways to train one."""

import runpy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from ggr_agents import load_agent
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.benchmark.suite import suite
from ggr_agents.networks import build_network
from ggr_agents.networks.policy import Policy
from ggr_agents.records.catalogue import agents_of
from ggr_agents.records.config import Config
from ggr_agents.training import GGRPolicy, SB3VecEnv, imitation
from ggr_gym import InputError
from ggr_gym.envs.registry import env_ids
from strategies import LEVEL_IDS

EXAMPLES = Path(__file__).parents[2] / "examples"
RAW = [env_id for env_id in LEVEL_IDS if "Easy" not in env_id]
# The least for the policy and the search on Hard, whatever the manual says. Elsewhere it is 0.85.
HARD_FLOORS = {
    "RuleSearch": (0.78, 0.6),
    "GrammarInduction": (0.8, 0.4),
    "Quotient": (0.43, 0.53),
    "TransducerEdges": (0.42, 0.53),
    "PremiseSelection": (0.6, 0.5),
}


def documented(env_id):
    """The mean score of each agent on a level, from the manual's tables. Easy has none."""
    if "Easy" in env_id:
        return {"policy": 0, "search": 0}
    (task,) = (name for name, each in suite().tasks.items() if each.env == env_id)
    page = (Path(__file__).parents[2] / "docs/results/levels.md").read_text()
    table = next(each for each in page.split("\n\n") if f"`{task}`" in each).splitlines()
    headings, _, *rows = ([cell.strip(" `") for cell in line.split("|")] for line in table)
    column = headings.index(task)
    return {row[1]: float(row[column].split()[0]) for row in rows if row[column]}


@pytest.mark.slow
@pytest.mark.parametrize("env_id", LEVEL_IDS)
def test_the_shipped_policy_and_the_search_keep_their_scores(env_id):
    """Within about two standard errors of these samples."""
    family, level, _ = env_id.removeprefix("GGR").split("-")
    stated, floors = documented(env_id), HARD_FLOORS[family] if level == "Hard" else (0.85, 0.85)
    played = evaluate("policy", env_id, episodes=256)["score"]
    assert played >= max(floors[0], stated["policy"] - 0.06)
    searched = evaluate("search", env_id, episodes=48)["score"]
    assert searched >= max(floors[1], stated["search"] - 0.13)


@pytest.mark.parametrize("env_id", [each for each in LEVEL_IDS if "Medium" in each])
def test_a_script_solves_medium_from_single_observations(env_id):
    env, act, scores = gym.make(env_id, split="test"), load_agent(env_id, "scripted"), []
    for problem in range(40):
        observation, info = env.reset(options={"problem": problem})
        while "score" not in info:
            observation, *_, info = env.step(act(observation, info["action_mask"]))
        scores.append(info["score"])
    assert np.mean(scores) >= 0.85


def test_an_unknown_agent_or_id_is_named():
    with pytest.raises(InputError, match="did you mean 'scripted'"):
        load_agent("GGRQuotient-Easy-v0", "script")
    with pytest.raises(InputError, match="did you mean 'GGRQuotient-Easy-v0'"):
        load_agent("GGRQuotient-Eazy-v0")


def test_a_function_in_place_of_an_agents_name_is_sent_to_the_benchmark():
    act = load_agent("GGRQuotient-Easy-v0", "random")
    with pytest.raises(InputError, match="ggr benchmark --agent"):
        evaluate(act, "GGRQuotient-Easy-v0")
    with pytest.raises(InputError, match="ggr benchmark --agent"):
        load_agent("GGRQuotient-Easy-v0", act)


@pytest.mark.parametrize("env_id", env_ids())
def test_ggr_policy_trains_saves_and_loads_in_a_users_script(env_id, tmp_path):
    envs = SB3VecEnv(gym.make_vec(env_id, 4))
    settings = {"optimizer_class": torch.optim.RMSprop, "network": {"width": 8}}
    model = MaskablePPO(
        GGRPolicy, envs, n_steps=8, batch_size=32, n_epochs=1, policy_kwargs=settings
    )
    before = model.policy.parameters_to_vector()
    model.learn(32).save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model")
    assert isinstance(loaded.policy.optimizer, torch.optim.RMSprop)
    assert (loaded.policy.parameters_to_vector() != before).any()
    seen, masks = envs.reset(), envs.action_masks()
    actions = [m.predict(seen, action_masks=masks, deterministic=True)[0] for m in (model, loaded)]
    assert actions[0].tolist() == actions[1].tolist()
    expected = build_network(Config(env=env_id))
    assert type(loaded.policy.mlp_extractor.network) is type(expected)


@pytest.mark.parametrize("env_id", RAW)
def test_a_network_never_waits_for_its_device(env_id):
    network = Policy.shipped(agents_of(env_id).config).network.to("meta")
    seen, info = gym.make_vec(env_id, 3).reset(seed=0)
    logits, values = network({k: torch.as_tensor(v).float().to("meta") for k, v in seen.items()})
    assert (logits.shape, values.shape) == (info["action_mask"].shape, (3, 1))


def test_the_rule_network_holds_no_vocabulary_and_may_read_a_target_once():
    network = Policy.shipped("rule-search-medium").network
    envs = gym.make_vec("GGRRuleSearch-Medium-v0", 1)
    steps = [envs.reset(seed=0)[0], *(envs.step(envs.expert_action())[0] for _ in range(40))]
    seen = {
        key: torch.as_tensor(np.concatenate([s[key] for s in steps])).float() for key in steps[0]
    }
    renamed = {key: (400 - seen[key]) * (seen[key] > 0) for key in ("inputs", "outputs")}
    torch.testing.assert_close(network({**seen, **renamed}), network(seen))
    arrays = {key: tensor.numpy() for key, tensor in seen.items()}
    shared = imitation._forward(network, arrays, {**seen, "action": torch.zeros(1)})
    torch.testing.assert_close(shared, network(seen), atol=1e-4, rtol=1e-4)


def test_a_run_imitates_and_goes_on_with_ppo(ggr):
    brief = ["imitation.steps=8000", "imitation.own_actions=0.2", "validation.every=100000"]
    settings = [word for each in brief for word in ("--set", each)]
    run = ggr("train", "quotient-medium", "--steps", 10_000, *settings, "--json").json
    start, imitated, end = run["validation"]
    assert start["score"] < 0.15 < 0.6 < imitated["score"]
    assert 8000 <= imitated["steps"] < 10_000 <= end["steps"]
    assert ggr("evaluate", run["run"], "--episodes", 64, "--json").json["score"] > 0.6


@pytest.mark.slow
def test_a_policy_without_hints_recovers_scan(ggr, tmp_path):
    Policy.shipped("rule-search-medium").save(tmp_path / "medium.safetensors", 0, 0)
    found = ggr("discover", "scan-length", "--agent", "medium.safetensors", "--json").json
    assert found["test_accuracy"] == 1
    assert found["proposed_by"]["medium.safetensors"] >= 0.8 * len(found["rules"])


def test_tree_search_improves_with_its_budget():
    mean_score = runpy.run_path(str(EXAMPLES / "tree_search.py"))["mean_score"]
    assert mean_score("GGRQuotient-Easy-v0", 1) < 0.2 < 0.6 < mean_score("GGRQuotient-Easy-v0", 200)


def test_minari_loads_and_replays_a_recording(ggr, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    command = "record", "GGRRuleSearch-Medium-v0", "mine/expert-v0", "--episodes", 5
    assert ggr(*command).code == 0
    assert "exists" in ggr(*command).refusal
    assert "no Minari id" in ggr("record", "GGRRuleSearch-Medium-v0", "my set").refusal
    dataset = minari.load_dataset("mine/expert-v0")
    env = dataset.recover_environment()
    assert dataset.total_episodes == 5
    for episode in dataset:
        seen, info = env.reset(options={"problem": int(episode.infos["problem"][0])})
        assert (seen["inputs"] == episode.observations["inputs"][0]).all()
        assert (info["action_mask"] == episode.infos["action_mask"][0]).all()
        assert [env.step(action)[1] for action in episode.actions] == episode.rewards.tolist()
