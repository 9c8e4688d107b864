"""Copied rows and restored states go on as their sources do, and nothing else is restored."""

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from ggr_agents.acting.planning import Simulator
from ggr_gym import InputError, Transduction
from ggr_gym.envs.registry import env_ids, make_dynamics
from ggr_gym.logic import Formula, KnowledgeBase
from ggr_gym.logic.questions import Question
from ggr_gym.tasks import random_language
from ggr_gym.tasks.random_libraries import random_library
from ggr_gym.transducers import Transducer

ROWS = 6


def small_language(index, split):
    return random_language(index, split, examples=30, test_examples=0).train


def wander(envs, rng, steps):
    for _ in range(steps):
        at_random = (envs.action_masks() * rng.random(envs.action_masks().shape)).argmax(1)
        actions = np.where(rng.random(ROWS) < 0.8, envs.expert_action(), at_random)
        yield actions, envs.step(actions)


def of_rows(outcome, rows):
    seen, reward, done, _, info = outcome
    final = info.get("final_info", {})
    metrics = {key: np.where(done, final.get(key, 0), 0)[rows] for key in ("is_success", "score")}
    shown = {key: array[rows] for key, array in seen.items()}
    return shown, reward[rows], info["action_mask"][rows], [m.tolist() for m in metrics.values()]


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [*((each, {}) for each in env_ids()), ("GGRRuleSearch-Medium-v0", {"task": small_language})],
)
def test_a_copy_goes_on_as_its_source_would(env_id, arguments):
    envs, untouched = (gym.make_vec(env_id, ROWS, **arguments) for _ in range(2))
    rng = np.random.default_rng(0)
    for seed, sources in enumerate([[1, 0, 0, 5, 5, 2], [3] * ROWS]):
        envs.reset(seed=seed), untouched.reset(seed=seed)
        for actions, _ in wander(untouched, rng, 2 + 13 * seed):
            envs.step(actions)
        envs.copy_rows(sources, range(ROWS))
        for actions, expected in wander(untouched, rng, 30):
            found = of_rows(envs.step(actions[sources]), slice(None))
            np.testing.assert_equal(found, of_rows(expected, sources))
            assert (envs.expert_action() == untouched.expert_action()[sources]).all()


@pytest.mark.parametrize("env_id", [each for each in env_ids() if "Hard" in each or "Easy" in each])
def test_copies_part_ways_and_their_states_restore_in_any_slots(env_id):
    envs, other = (gym.make_vec(env_id, ROWS) for _ in range(2))
    envs.reset(seed=0), other.reset(seed=1)
    rng = np.random.default_rng(0)
    for _ in range(4):
        envs.copy_rows(rng.integers(ROWS, size=3), rng.permutation(ROWS)[:3])
        list(wander(envs, rng, 6))
        other.set_state(envs.get_state())
        for actions, expected in wander(envs, rng, 12):
            np.testing.assert_equal(of_rows(other.step(actions), ...), of_rows(expected, ...))


@pytest.mark.parametrize(
    ("sources", "targets"), [(6, 0), (0, -1), (0, [1, 1]), ([0, 1], 2), (0.5, 1)]
)
def test_bad_rows_are_refused(sources, targets):
    envs = gym.make_vec("GGRQuotient-Easy-v0", ROWS)
    envs.reset(seed=0)
    with pytest.raises(InputError):
        envs.copy_rows(sources, targets)


def pairs(number):
    return Transduction.from_pairs({"a": "A", "b": "B", "a b": "A B", "b a": "B " * number + "A"})


def cycle(number):
    return Transducer([(s, i, f"o{s // 2}", (s + number) % 5) for s in range(5) for i in "ab"], 0)


def questions(number):
    return [Question(KnowledgeBase(["a -> b", "b -> c"]), Formula.parse(f"a -> {'abc'[number]}"))]


@pytest.mark.parametrize(
    ("env_id", "task"),
    [
        ("GGRRuleSearch-v0", pairs),
        ("GGRGrammarInduction-v0", pairs),
        ("GGRRuleSearch-v0", lambda number: lambda index, split: pairs(number)),
        ("GGRQuotient-v0", cycle),
        ("GGRTransducerEdges-v0", cycle),
        ("GGRPremiseSelection-v0", questions),
        ("GGRTheoremPremises-v0", lambda number: [random_library(number, formulas=60)]),
    ],
)
def test_a_state_restores_into_an_equal_task_and_no_other(env_id, task):
    env, equal, other = (gym.make(env_id, task=task(n)).unwrapped for n in (1, 1, 2))
    env.reset(seed=0), other.reset(seed=0)
    state = pickle.loads(pickle.dumps(env.get_state()))
    equal.set_state(state)
    assert data_equivalence(equal.step(equal.expert_action()), env.step(env.expert_action()))
    before = other.get_state()
    with pytest.raises(InputError, match="restore a state where it was taken"):
        other.set_state(state)
    assert other.get_state() == before


def test_a_file_is_known_by_its_content(write):
    one, same, other = (write(f"{n}.tsv", f"a\tA\nb\t{out}\n") for n, out in enumerate("BBC"))
    env = gym.make("GGRRuleSearch-v0", task=one).unwrapped
    env.reset(seed=0)
    gym.make("GGRRuleSearch-v0", task=same).unwrapped.set_state(env.get_state())
    with pytest.raises(InputError, match="another task"):
        gym.make("GGRRuleSearch-v0", task=other).unwrapped.set_state(env.get_state())


def test_a_changed_state_is_refused():
    env = gym.make("GGRRuleSearch-Medium-v0").unwrapped
    env.reset(seed=0)
    state = env.get_state()
    changes = [{"problem": state.problem + 1}, {"problem": -5}, {"run_left": 99}, {"saved": ()}]
    for index, part in enumerate(state.saved):
        saved = *state.saved[:index], b"\x7f" * len(part), *state.saved[index + 1 :]
        changes.append({"saved": saved})
    for change in changes:
        with pytest.raises(InputError, match="has been changed"):
            env.set_state(state._replace(**change))


def test_a_simulator_takes_only_its_own_snapshots():
    dynamics = make_dynamics("GGRQuotient-Medium-v0", 1)
    earlier = Simulator(dynamics, 0, 10).get_state()
    with pytest.raises(InputError, match="no snapshot of this simulator"):
        Simulator(dynamics, 1, 10).set_state(earlier)


def test_text_is_restored_only_where_it_was_taken_and_reaches_other_processes():
    env = gym.make("GGRGrammarText-v0").unwrapped
    prompt, _ = env.reset(seed=0)
    with pytest.raises(InputError, match="other arguments"):
        gym.make("GGRGrammarText-v0", split="test").unwrapped.set_state(env.get_state())
    envs = gym.make_vec("GGRGrammarText-v0", 2, vectorization_mode="async")
    first, _ = envs.reset(seed=0)
    later, _ = envs.reset(seed=5)
    envs.close()
    assert (first[0], later[0]) == (prompt, env.reset(seed=5)[0])


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("GGRRuleSearch-Hard-v0", {"grammars": -5}),
        ("GGRGrammarInduction-v0", {"grammars": 9}),
        ("GGRQuotient-Medium-v0", {"noise": 0.2}),
        ("GGRTransducerEdges-Easy-v0", {"machines": 3}),
        ("GGRPremiseSelection-Hard-v0", {"questions": 9}),
        ("GGRTheoremPremises-v0", {"prover_seconds": 9}),
    ],
)
def test_an_argument_without_effect_gets_a_warning(env_id, arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        plain = gym.make_vec(env_id, ROWS)
    with pytest.warns(UserWarning, match=f"{next(iter(arguments))} has no effect"):
        envs = gym.make_vec(env_id, ROWS, **arguments)
    assert data_equivalence(envs.reset(seed=0), plain.reset(seed=0))
