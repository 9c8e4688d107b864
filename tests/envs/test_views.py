"""The batch beside Gymnasium's SyncVectorEnv, and SB3VecEnv beside DummyVecEnv, call by call."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers
from stable_baselines3.common.vec_env import DummyVecEnv

from ggr_agents.training import SB3VecEnv
from ggr_gym import InputError

IDS = ["GGRRuleSearch-Easy-v0", "GGRQuotient-Hard-v0", "GGRPremiseSelection-v0"]
SMALL = "GGRPremiseSelection-Medium-v0"
SEEDS = [5, 6, 7]


def random_actions(masks, rng):
    return (masks * (0.1 + rng.random(masks.shape))).argmax(1)


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 3])
def test_the_batch_is_a_sync_vector_env(env_id, mode, limit):
    ours = gym.make_vec(env_id, 3, autoreset_mode=mode, max_episode_steps=limit)
    theirs = SyncVectorEnv([lambda: gym.make(env_id, limit)] * 3, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert_same(ours.reset(seed=SEEDS), theirs.reset(seed=SEEDS))
    rng, ends = np.random.default_rng(0), 0
    for step in range(120):
        actions = random_actions(ours.action_masks(), rng)
        outcome = ours.step(actions)
        assert_same(outcome, theirs.step(actions))
        ended = outcome[2] | outcome[3]
        ends += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(*(each.reset(options={"reset_mask": ended}) for each in (ours, theirs)))
        if step == 60:
            assert_same(*(each.reset(seed=[None, 9, None]) for each in (ours, theirs)))
    assert ends > 10


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("limit", [None, 3])
def test_sb3_vec_env_is_a_dummy_vec_env(env_id, limit):
    ours = SB3VecEnv(gym.make_vec(env_id, 3, max_episode_steps=limit))
    theirs = DummyVecEnv([lambda: gym.make(env_id, limit)] * 3)
    ours.seed(SEEDS), theirs.seed(SEEDS[0])
    for each in (ours, theirs):
        each.set_options([{}, {"problem": 11}, {}])
    assert_same(dict(ours.reset()), dict(theirs.reset()))
    assert ours.reset_infos[1]["problem"] == 11
    rng = np.random.default_rng(0)
    for _ in range(120):
        assert_same(ours.reset_infos, theirs.reset_infos)
        assert_same(*(e.env_method("action_masks", indices=[2, 0]) for e in (ours, theirs)))
        actions = random_actions(ours.action_masks(), rng)
        (seen, *rest), (expected, *expected_rest) = ours.step(actions), theirs.step(actions)
        assert_same((seen, rest), (dict(expected), expected_rest))
    assert_same(*(each.env_method("reset", seed=3, indices=1) for each in (ours, theirs)))


def test_sb3_attributes_and_pictures_are_by_row():
    envs = SB3VecEnv(gym.make_vec(SMALL, 3, render_mode="rgb_array"))
    envs.set_attr("level", 0)
    envs.set_attr("level", 2, indices=[1])
    assert envs.get_attr("level") == [0, 2, 0]
    assert not envs.has_attr("no_such_thing")
    envs.reset()
    assert (envs.render_mode, envs.metadata["render_fps"]) == ("rgb_array", 2)
    assert envs.render().shape == (2 * 480, 2 * 800, 3)
    assert_same(envs.env_method("render", indices=2), envs.get_images()[2:])


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.FlattenObservation,
        lambda envs: wrappers.FilterObservation(envs, ["premises"]),
        lambda envs: wrappers.NormalizeObservation(wrappers.FlattenObservation(envs)),
        wrappers.RecordEpisodeStatistics,
    ],
)
def test_vector_wrappers_work(wrap):
    envs = wrap(gym.make_vec(SMALL, 4, autoreset_mode=AutoresetMode.NEXT_STEP))
    envs.reset(seed=0)
    for _ in range(20):
        assert envs.step(np.array([0, 2, 3, 1]))[0] in envs.observation_space


def test_a_batch_speaks_torch():
    import torch

    envs = wrappers.NumpyToTorch(gym.make_vec(SMALL, 2, autoreset_mode="NextStep"))
    envs.reset(seed=0)
    assert envs.step(torch.tensor([0, 2]))[2].tolist() == [True, False]


@pytest.mark.parametrize("make", [gym.make, lambda env_id: gym.make_vec(env_id, 2)])
def test_an_assigned_generator_fixes_the_problems(make):
    def problems(seed):
        env = make(SMALL)
        env.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[1]["problem"] for _ in range(4)]).tolist()

    assert problems(1) == problems(1) != problems(2)


def test_a_curriculum_names_each_rows_next_problem():
    envs = gym.make_vec(SMALL, 3, first_problem=100, num_problems=5)
    before = envs.reset(seed=0)[1]["problem"]
    envs.set_next_problems([7, -1, 9])
    info = envs.step([0, 0, 2])[4]  # the first two refuse, and so end
    assert info["final_info"]["problem"][:2].tolist() == before[:2].tolist()
    assert (info["problem"][0], info["problem"][2]) == (7, before[2])
    assert 100 <= info["problem"][1] < 105
    assert envs.step([0, 0, 0])[4]["problem"][2] == 9


@pytest.mark.parametrize("env_id", [SMALL, "GGRRuleSearch-Easy-v0"])
def test_resets_draw_from_the_range_alone(env_id):
    env = gym.make(env_id, first_problem=5, num_problems=13)
    env.reset(seed=0)
    assert {env.reset()[1]["problem"] for _ in range(600)} == set(range(5, 18))


@pytest.mark.parametrize("action", [0.9, "0", None, [0, 1], float("nan")])
def test_an_action_is_one_whole_number(action):
    env, envs = gym.make(SMALL), gym.make_vec(SMALL, 1)
    for each in (env, envs):
        each.reset()
        with pytest.raises(InputError, match=r"a whole number|one for each row"):
            each.step(action)
    assert env.step(np.float32(0))[2]


def test_stepping_needs_a_reset():
    for env in (gym.make(SMALL).unwrapped, gym.make_vec(SMALL, 1), SB3VecEnv(gym.make_vec(SMALL))):
        with pytest.raises(ResetNeeded, match="call reset"):
            env.step([0])
    envs = gym.make_vec(SMALL, 2, autoreset_mode=AutoresetMode.DISABLED)
    envs.reset()
    envs.step([2, 0])
    with pytest.raises(ResetNeeded, match="row 1 has ended"):
        envs.step([0, 0])
