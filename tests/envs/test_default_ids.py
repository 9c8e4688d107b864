"""The five ids without a suffix, which a newcomer meets first."""

import gymnasium as gym
import numpy as np
import pytest

from ggr_agents import load_agent
from ggr_agents.acting.actors import expert_actor, random_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_gym import InputError, err_beta
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from ggr_gym.tasks import language
from ggr_gym.transducers import Transducer, machine_err
from strategies import DEFAULT_IDS


@pytest.mark.parametrize("env_id", DEFAULT_IDS)
def test_the_expert_and_the_heuristics_score_and_chance_does_not(env_id):
    def score(agent):
        return evaluate(agent, env_id, episodes=100)["score"]

    assert score("random") <= 0.2
    assert min(map(score, ["scripted", "search", "expert"])) > 0.85


@pytest.mark.parametrize("env_id", DEFAULT_IDS)
def test_any_problem_is_posed_scaled_and_scored(env_id):
    env, act = gym.make(env_id, split="test"), load_agent(env_id, "scripted")
    seen, info = env.reset(options={"problem": 2**31 - 1})
    assert all(array.dtype.kind == "f" or key == "hints" for key, array in seen.items())
    while "score" not in info:
        seen, *_, info = env.step(act(seen, info["action_mask"]))
    assert 0 <= info["score"] <= 1


@pytest.mark.parametrize("cursor", [True, False])
def test_the_err_reward_is_the_papers(cursor):
    data = language("miniscan").train
    batch = make_dynamics("GGRRuleSearch-v0", 8, task=data, reward="err", beta=0.7, cursor=cursor)
    actor = random_actor(np.random.default_rng(0)) if not cursor else expert_actor(batch)
    earned = batch.play(np.arange(8), actor)
    errors = [err_beta(data, batch.rule(row), 0.7).value for row in range(8)]
    assert -earned == pytest.approx(errors) == batch.metrics["err"]


def test_merging_pays_the_err_between_the_machines():
    arcs = [
        (s, t, "xy"[s * (t == "a") == 2], (s + 1 + (t == "b")) % 4) for s in range(4) for t in "ab"
    ]
    machine = Transducer(arcs, 0)
    batch = make_dynamics("GGRQuotient-v0", 1, task=machine, reward="err", beta=0.3)
    (earned,) = batch.play([0], lambda seen, mask: np.ones(1, int))
    assert -earned == pytest.approx(machine_err(machine, batch.machine(), 0.3))
    assert batch.metrics["err"][0] == pytest.approx(-earned)
    assert earned < 0


@pytest.mark.parametrize("env_id", env_ids("Medium"))
def test_progress_changes_the_reward_and_never_the_score(env_id):
    def play(**bonus):
        batch = make_dynamics(env_id, 64, **bonus)
        expert, chance = expert_actor(batch), random_actor(np.random.default_rng(0))
        rng = np.random.default_rng(1)

        def sloppy(seen, mask):
            return np.where(rng.random(len(mask)) < 0.1, chance(seen, mask), expert(seen, mask))

        return batch.play(np.arange(64), sloppy), batch.metrics["score"]

    (plain, score), (shaped, same) = play(), play(progress_reward=1.0)
    assert (score == same).all()
    if "GrammarInduction" not in env_id:  # where it only moves reward to earlier steps
        assert (plain != shaped).any()
    if "RuleSearch" in env_id:
        assert shaped[plain == 0] == pytest.approx(0)
        assert (plain - 1e-9 <= shaped).all()
        assert (shaped <= plain + 1 + 1e-9).all()
    with pytest.raises(InputError, match="0 or more"):
        play(progress_reward=-1)


SIZES = {
    "states": [4, 8, 20],
    "strings": [100],
    "lengths": [(1, 1), (8, 14)],
    "constants": [5, 30],
    "extra_premises": [14],
    "words": [12],
    "pairs": [12],
    "rules": [3, 30],
    "letters": [6],
    "operators": [6],
    "primitives": [8],
}


@pytest.mark.parametrize("env_id", env_ids())
def test_a_size_that_is_set_alone_brings_the_others_with_it(env_id):
    for name in SIZES.keys() & environment(env_id).defaults().keys():
        for value in SIZES[name]:
            batch = make_dynamics(env_id, 2, **{name: value})
            batch.play([0, 1], expert_actor(batch))
            assert batch.metrics["score"].shape == (2,)


@pytest.mark.parametrize("states", [4, 8, 16])
def test_the_expert_on_dfas_is_never_cut_off(states):
    batch = make_dynamics("GGRQuotient-Open-v0", 100, states=states)
    batch.play(np.arange(100), expert_actor(batch))
    assert (batch.observation["frontier"] == -1).all()
