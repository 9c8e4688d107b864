"""What every environment keeps."""

import copy
import os
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from ggr_agents.training import SB3VecEnv
from ggr_gym import InputError, check_environment
from ggr_gym.envs.registry import env_ids, environment
from strategies import DEFAULT_IDS, pooled

pytestmark = pytest.mark.parametrize("env_id", env_ids())


def legal_action(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def rollout(env, steps, seed=0):
    """Random legal actions from wherever the environment stands."""
    rng, seen = np.random.default_rng(seed), []
    for _ in range(steps):
        seen.append(env.step(legal_action(env.unwrapped.action_masks(), rng)))
        if seen[-1][2]:
            seen.append(env.reset())
    return seen


@pytest.mark.filterwarnings("ignore:.*unconventional shape")
@pytest.mark.parametrize("hints", [True, False])
def test_both_checkers_pass(env_id, hints):
    check_env(gym.make(env_id, hints=hints).unwrapped)
    sb3_check_env(gym.make(env_id, hints=hints))


def test_the_public_check_passes(env_id):
    check_environment(env_id)


def test_stock_maskable_ppo_runs_with_no_wrapper(env_id):
    model = MaskablePPO("MultiInputPolicy", gym.make(env_id), n_steps=64, n_epochs=1)
    assert model.learn(128).num_timesteps == 128


@pytest.mark.slowest
def test_stock_maskable_ppo_runs_in_subprocesses(env_id):
    envs = SubprocVecEnv([lambda: gym.make(f"ggr_gym:{env_id}")] * 2)
    model = MaskablePPO("MultiInputPolicy", envs, n_steps=32, n_epochs=1)
    assert model.learn(64).num_timesteps == 64
    envs.close()


def test_observations_are_small_flat_and_inside_their_space(env_id):
    env = gym.make(env_id)
    observation, _ = env.reset(seed=0)
    assert sum(array.nbytes for array in observation.values()) < (
        26_000 if "Theorem" in env_id or "Open" in env_id else 8192
    )
    assert all(array.ndim in (1, 2) for array in observation.values())
    for observation, *_, info in rollout(env, 1000):
        assert observation in env.observation_space
        assert info["action_mask"].dtype == np.int8
        assert info["action_mask"].any()


def test_the_three_views_give_one_trajectory(env_id):
    single, vector = gym.make(env_id), gym.make_vec(env_id, 3)
    sb3 = SB3VecEnv(gym.make_vec(env_id, 3))
    sb3.seed(7)
    alone, batch, rng = single.reset(seed=7)[0], vector.reset(seed=7)[0], np.random.default_rng(0)
    assert data_equivalence(sb3.reset(), batch)
    for _ in range(400):
        assert data_equivalence(alone, {key: array[0] for key, array in batch.items()})
        actions = [legal_action(mask, rng) for mask in vector.action_masks()]
        alone, reward, done, _, info = single.step(actions[0])
        batch, rewards, dones, _, infos = vector.step(actions)
        sb3_batch, sb3_rewards, sb3_dones, sb3_infos = sb3.step(actions)
        assert (reward, done) == (rewards[0], dones[0])
        assert data_equivalence((sb3_batch, sb3_dones), (batch, dones))
        assert sb3_rewards == pytest.approx(rewards)
        if done:
            assert data_equivalence(alone, infos["final_obs"][0])
            assert data_equivalence(alone, sb3_infos[0]["terminal_observation"])
            success = info["is_success"]
            assert success == infos["final_info"]["is_success"][0] == sb3_infos[0]["is_success"]
            alone, _ = single.reset()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_episode_continues_identically(env_id, clone):
    env = gym.make(env_id)
    env.reset(seed=1)
    rollout(env, 3)
    twin = clone(env)
    assert data_equivalence(rollout(env, 200), rollout(twin, 200))


def test_nothing_returned_is_shared(env_id):
    env = gym.make(env_id)
    first = env.reset(seed=0)
    kept = copy.deepcopy(first)
    rollout(env, 50)
    assert data_equivalence(first, kept)


@pytest.mark.slow
def test_a_seed_fixes_the_trajectory_across_processes_and_torch_stays_out(env_id):
    if environment(env_id).family != env_id:
        pytest.skip("a level runs its family's code")
    script = f"""
import hashlib, sys, gymnasium, numpy
env, digest = gymnasium.make("ggr_gym:{env_id}"), hashlib.sha256()
_, info = env.reset(seed=3)
for step in range(300):
    legal = numpy.flatnonzero(info["action_mask"])
    seen, reward, done, _, info = env.step(legal[step % len(legal)])
    digest.update(b"".join(seen[key].tobytes() for key in sorted(seen)) + repr(reward).encode())
    if done:
        _, info = env.reset()
assert "torch" not in sys.modules and "matplotlib" not in sys.modules
print(digest.hexdigest())
"""
    command = [sys.executable, "-c", script]
    runs = [subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": s}) for s in "12"]
    assert runs[0] == runs[1]


def test_neighbouring_seeds_share_no_stream(env_id):
    def streams(seed):
        envs = gym.make_vec(env_id, 8)
        resets = [envs.reset(seed=seed)[0], *(envs.reset()[0] for _ in range(5))]
        return {b"".join(a[row].tobytes() for r in resets for a in r.values()) for row in range(8)}

    assert not streams(0) & streams(1)


def test_splits_share_no_problem(env_id):
    def problems(split):
        env = gym.make(env_id, split=split, render_mode="ansi").unwrapped
        for problem in range(min(100, env.problem_count)):
            observation, _ = env.reset(options={"problem": problem})
            yield env.render(), *(array.tobytes() for array in observation.values())

    train, validation, test = (set(problems(s)) for s in ("train", "validation", "test"))
    assert not train & test
    assert not validation & (train | test)


def test_a_masked_action_never_pays_better_than_legal_ones(env_id):
    if environment(env_id).level != "default":
        pytest.skip("a level runs its family's code")
    strict = pooled(env_id) if env_id in DEFAULT_IDS else {}
    env, rng = gym.make(env_id, **strict).unwrapped, np.random.default_rng(0)

    def rest_of_episode(action):
        _, total, done, _, info = env.step(action)
        while not done:
            _, reward, done, _, info = env.step(legal_action(info["action_mask"], rng))
            total += reward
        return total

    for seed in range(50):
        mask = env.reset(seed=seed)[1]["action_mask"]
        legal = rest_of_episode(legal_action(mask, rng))
        for masked in [*np.flatnonzero(mask == 0)[:1], len(mask), -1]:
            env.reset(seed=seed)
            assert rest_of_episode(masked) <= legal


def test_rendering(env_id):
    text, picture = (gym.make(env_id, render_mode=mode) for mode in ("ansi", "rgb_array"))
    frames = []
    for seed in (0, 1):
        text.reset(seed=seed), picture.reset(seed=seed)
        frames.append((text.render(), picture.render()))
    assert frames[0][0] != frames[1][0]
    assert frames[0][1].shape == frames[1][1].shape == (480, 800, 3)
    assert (frames[0][1] != frames[1][1]).any()


def test_every_legal_action_has_its_own_description(env_id):
    env, rng = gym.make(env_id).unwrapped, np.random.default_rng(0)
    _, info = env.reset(seed=0)
    for _ in range(100):
        legal = np.flatnonzero(info["action_mask"])
        assert len({env.dynamics.describe(0, action) for action in legal}) == len(legal)
        _, _, done, _, info = env.step(rng.choice(legal))
        if done:
            _, info = env.reset()


def test_bad_arguments_name_the_fix(env_id):
    with pytest.raises(InputError, match="did you mean 'split'"):
        gym.make(env_id, splitt="test")
    with pytest.raises(InputError, match="did you mean 'test'"):
        gym.make(env_id, split="tests")
    with pytest.raises(InputError, match="hints must be True or False"):
        gym.make(env_id, hints="no")
    if environment(env_id).level != "Open":
        with pytest.raises(InputError, match=r"no such file or built-in task|words_given"):
            gym.make(env_id, task="missing.txt")
    with pytest.raises(InputError, match="problem must be a whole number, from 0 to"):
        gym.make(env_id).reset(options={"problem": 2**31})
