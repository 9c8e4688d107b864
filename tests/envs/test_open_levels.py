"""The Open ids, against `str.replace`, plain derivation and a DFA that is walked in Python."""

import multiprocessing
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from rapidfuzz.distance import Indel, Levenshtein

from ggr_agents.acting.actors import expert_actor, load, random_actor
from ggr_agents.cascades.finding import applied
from ggr_gym import InputError
from ggr_gym.envs.open_cascades import state as open_cascades
from ggr_gym.envs.registry import env_ids, make_dynamics
from ggr_gym.rules.grammar_tables import table
from trivial import trivial_plays

GRAMMARS, DFAS, CASCADES = env_ids("Open")
every_level = pytest.mark.parametrize("env_id", env_ids("Open"))


def mean_score(batch, actor):
    batch.play(range(batch.size), actor)
    return batch.metrics["score"].mean()


def started(env_id, count, **arguments):
    batch = make_dynamics(env_id, count, **arguments)
    batch.start(np.arange(count), np.arange(count))
    return batch


@every_level
@pytest.mark.parametrize("hints", [True, False])
def test_observations_are_small_and_inside_their_space(env_id, hints):
    env = gym.make(env_id, hints=hints, render_mode="rgb_array").unwrapped
    check_env(env, skip_render_check=True)
    rng = np.random.default_rng(0)
    seen, info = env.reset(options={"problem": 2**31 - 1})
    assert sum(array.nbytes for array in seen.values()) <= 64_000
    for _ in range(200):
        legal = np.flatnonzero(info["action_mask"])
        seen, _, done, _, info = env.step(rng.choice(legal))
        assert seen in env.observation_space
        if done:
            seen, info = env.reset()
    legal = np.flatnonzero(info["action_mask"])
    assert len({env.dynamics.describe(0, action) for action in legal}) == len(legal)
    assert env.render().shape == (480, 800, 3)


@pytest.mark.slow
@every_level
def test_the_expert_scores_and_one_look_ahead_does_not(env_id):
    batch = make_dynamics(env_id, 60, split="test")
    chance = mean_score(batch, random_actor(np.random.default_rng(0)))
    assert mean_score(batch, expert_actor(batch)) >= 0.9
    assert chance <= 0.1
    assert all(mean_score(batch, play(batch)) <= 0.2 for play in trivial_plays(env_id).values())
    # On grammars the heuristic starts from a prior, and has 512 steps in which to mend that.
    most = 0.85 if "Grammar" in env_id else 0.5
    assert 0.1 < mean_score(batch, load("scripted", env_id, 0).act) <= most
    assert mean_score(batch, load("policy", env_id, 0).act) >= chance + 0.05


@pytest.mark.slow
@every_level
def test_the_search_reads_only_the_observation_and_beats_scripted(env_id):
    batch = make_dynamics(env_id, 5, split="validation")
    scripted = mean_score(batch, load("scripted", env_id, 0).act)
    raw = make_dynamics(env_id, 5, split="validation", hints=False)
    assert mean_score(raw, load("search", env_id, 0).act) > max(scripted, 0.5)


@every_level
def test_a_problem_depends_on_its_number_and_split_alone(env_id):
    seen, _ = gym.make_vec(env_id, 3).reset(options={"problem": [1, 7, 7]})
    alone, _ = gym.make(env_id).reset(options={"problem": 7})
    other, _ = gym.make(env_id, split="test").reset(options={"problem": 7})
    assert data_equivalence(alone, {key: array[2] for key, array in seen.items()})
    assert not data_equivalence(alone, other)


def test_a_cascade_gives_its_outputs_and_has_no_rule_to_spare():
    batch = started(CASCADES, 50)
    interacting = 0
    for row in range(50):
        pairs, rules = batch.pairs(row), batch.hidden_rules(row)

        def fits(rules, pairs=pairs):
            return all(applied(rules, text) == output for text, output in pairs)

        assert fits(rules)
        assert not any(fits(rules[:n] + rules[n + 1 :]) for n in range(len(rules)))
        interacting += not fits(rules[::-1])
    assert interacting == 50


def test_a_proposals_hints_and_reward_are_what_replacing_gives():
    batch = make_dynamics(CASCADES, 1)
    for problem in range(20):
        batch.start(np.array([0]), np.array([problem]))
        pairs = batch.pairs()

        def error(rules, pairs=pairs):
            return sum(Levenshtein.distance(applied(rules, a), b) for a, b in pairs)

        changes = {}
        for action in np.flatnonzero(batch.mask[0, : open_cascades.OFFERED]):
            old, _, new = batch.describe(0, action).removeprefix("replace ").split()
            changes[action] = error([(old, new.strip("∅"))]) - error([])
            assert batch.observation["hints"][0, action, open_cascades.CHANGES] == changes[action]
        batch.step(np.array([0]))
        assert batch.reward[0] == pytest.approx(-changes[0] / error([]))


def test_your_own_cascades_are_played():
    task = [[("kib", "kih"), ("bat", "hat")]]
    batch = make_dynamics(CASCADES, 1, task=task, rules=1)
    assert mean_score(batch, load("scripted", CASCADES, 0).act) == 1
    with pytest.raises(InputError, match="raise width"):
        make_dynamics(CASCADES, 1, task=[[("a" * 20, "b")]])


def test_a_dfas_reward_and_accuracy_are_those_of_the_machine_that_it_shows():
    batch = make_dynamics(DFAS, 10)
    rewards = batch.play(range(10), expert_actor(batch))
    rng = np.random.default_rng(0)
    for row, arcs in enumerate(batch.observation["arcs"]):

        def end(machine, string):
            state = 0
            for letter in string[string > 0]:
                state = machine[state, letter - 1] if state >= 0 else state
            return state

        strings, labels = batch.observation["strings"][row], batch.observation["labels"][row]
        ends = [end(arcs, string) for string in strings]
        assert len({string.tobytes() for string in strings}) == 607
        assert arcs[ends, -1].tolist() == labels.tolist()
        assert rewards[row] == pytest.approx(1 - len(set(ends)) / 607)
        target = batch.source.problems.targets[row]
        new = rng.integers(1, 3, (300, 12))
        right = np.mean([arcs[end(arcs, s), -1] == target[end(target, s), -1] for s in new])
        assert right == pytest.approx(batch.metrics["accuracy"][row], abs=0.03)


@pytest.mark.parametrize("split", ["train", "novel"])
def test_plain_derivation_agrees_with_every_grammar_table(split):
    batch = make_dynamics(GRAMMARS, 20, split=split, steps=60)
    batch.play(range(20), load("scripted", GRAMMARS, 0).act)
    for row in range(20):
        data, held_out, grammar = batch.data(row), batch.held_out(row), batch.grammar(row)
        assert batch.hidden_grammar(row).accuracy(data | held_out) == 1
        assert min(map(len, data)) > 2
        assert grammar.accuracy(held_out) == pytest.approx(batch.metrics["score"][row], abs=0.07)
        edits = [Indel.distance(grammar(text)[:96], output) for text, output in data.items()]
        assert set(edits) == set(batch.state.errors[row].tolist())


def test_no_renaming_makes_a_test_grammar_one_of_training():
    def skeletons(split, count):
        for grammar_table in started(GRAMMARS, count, split=split).source.problems.grammar_tables:
            operators = grammar_table[
                (grammar_table[:, 0] > 0) & (grammar_table[:, 0] < table.OPERATOR_SHAPES)
            ]
            items = np.minimum(operators[:, table.ITEMS :], table.SYMBOLS)
            described = np.column_stack([operators[:, [table.SHAPE, table.SIZE]], items])
            yield tuple(sorted(map(tuple, described.tolist())))

    train, test, novel = map(set, map(skeletons, ("train", "test", "novel"), (2000, 200, 50)))
    assert not train & test
    trained_shapes = {rule[0] for grammar in train for rule in grammar}
    assert all({rule[0] for rule in grammar} - trained_shapes for grammar in novel)


def trajectory(env_id, threads):
    envs = gym.make_vec(env_id, 9, threads=threads, **({"steps": 9} if env_id == GRAMMARS else {}))
    choose = random_actor(np.random.default_rng(0))
    steps = [envs.reset(seed=0)]
    for step in range(80):
        if step == 5:
            envs.copy_rows(0, [1, 2])  # which then share a problem, across threads
        steps.append(envs.step(choose({}, envs.info()["action_mask"])))
    return steps


@every_level
def test_threads_give_the_same_trajectories(env_id):
    assert data_equivalence(trajectory(env_id, 4), trajectory(env_id, 1), exact=True)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_threads_work_in_a_child_that_was_forked_after_their_use():
    expected = trajectory(DFAS, 2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert data_equivalence(pool.apply_async(trajectory, (DFAS, 2)).get(100), expected)


@pytest.mark.parametrize(
    ("env_id", "name", "size_of"),
    [
        (CASCADES, "rules", lambda batch, row: len(batch.hidden_rules(row))),
        (DFAS, "states", lambda batch, row: batch.metrics["states"][row]),
        (GRAMMARS, "words", lambda batch, row: len(batch.hidden_grammar(row))),
    ],
)
def test_a_range_draws_small_and_large_problems_in_the_spaces_of_the_largest(env_id, name, size_of):
    ranged, largest = (make_dynamics(env_id, 60, **{name: size}) for size in ((4, 12), 12))
    assert ranged.observation_space == largest.observation_space
    sizes = []
    for batch in ranged, largest:
        assert mean_score(batch, expert_actor(batch)) > 0.9
        sizes.append([size_of(batch, row) for row in range(60)])
    assert np.mean(sizes[0]) < 0.8 * np.mean(sizes[1])
    assert max(sizes[0]) > 2 * min(sizes[0])
    with pytest.raises(InputError, match=f"{name} must be a whole number, from 8"):
        make_dynamics(env_id, 1, **{name: (8, 5)})
