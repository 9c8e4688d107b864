from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from ggr_agents.acting.actors import load_actor, random_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.planning import BatchSimulator, Scoring, Search
from ggr_agents.planning.beam import Beam
from ggr_agents.training import BeamImitation, GGRPolicy, SB3VecEnv
from ggr_agents.training.model import model_actor
from ggr_gym import InputError
from ggr_gym.envs.registry import env_ids, make_dynamics

REVEALING = ["GGRTransducerEdges-v0", "GGRTheoremPremises-v0", "GGRTransducerEdges-Medium-v0"]
REVEALING += [each for each in env_ids() if "Hard" in each]


def first_legal(observation, mask):
    return mask.argmax(1)


def most_reward(dynamics):
    """By trying every episode."""
    if dynamics.done[0]:
        return 0
    saved, totals = dynamics.save_row(0), []
    for action in np.flatnonzero(dynamics.mask[0]):
        dynamics.restore_row(0, saved)
        dynamics.advance(np.array([action]))
        totals.append(float(dynamics.reward[0]) + most_reward(dynamics))
    return max(totals)


@pytest.mark.parametrize("env_id", [each for each in env_ids() if each not in REVEALING])
def test_it_keeps_its_budget_and_never_does_worse_than_its_actor(env_id):
    dynamics, problems, stepped = make_dynamics(env_id, 12), np.arange(3), []
    actor, step = load_actor("scripted", env_id, 0, sample=False), dynamics.step
    alone = dynamics.play(problems, actor)
    steps = 4 * max(map(len, dynamics.played))
    dynamics.step = lambda actions: (stepped.append((~dynamics.done).sum()), step(actions))
    search = Search(dynamics, actor, steps, 4, np.random.default_rng(0))
    plans = search.plan(problems)
    assert 0 < sum(stepped) == search.steps <= 3 * steps
    assert (dynamics.replay(problems, plans) >= alone - 1e-9).all()
    assert [tuple(each) for each in dynamics.played] == plans


def test_enough_steps_find_the_best_episode_from_an_actor_that_knows_nothing():
    sizes = {"states": 2, "traces": 8, "max_length": 3}
    dynamics, single = (make_dynamics("GGRTransducerEdges-Easy-v0", n, **sizes) for n in (2560, 1))
    best = []
    for problem in range(20):
        single.start(np.array([0]), np.array([problem]))
        best.append(most_reward(single))
    rng = np.random.default_rng(0)
    for actor in (first_legal, random_actor(rng)):
        alone = dynamics.play(np.arange(20), actor)
        found = dynamics.replay(
            np.arange(20), Search(dynamics, actor, 10**4, 128, rng).plan(np.arange(20))
        )
        assert np.isclose(found, best).mean() == 1 > np.isclose(alone, best).mean()


@pytest.mark.parametrize("env_id", REVEALING)
def test_it_refuses_where_a_step_reveals_what_is_hidden(ggr, env_id):
    said = ggr("evaluate", "--env", env_id, "--agent", "random", "--search", 10).refusal
    assert "may not be searched, since" in said


def test_arguments_can_make_an_id_reveal_something():
    with pytest.raises(InputError, match="withheld"):
        evaluate("random", "GGRRuleSearch-Medium-v0", env_args={"withheld": 0.5}, search=10)


def test_the_command_reports_the_search(ggr):
    command = "evaluate", "--env", "GGRQuotient-Medium-v0", "--agent", "random", "--episodes", 20
    alone, searched = (ggr(*command, *more, "--json").json for more in ([], ["--search", 500]))
    assert searched["reward"] > alone["reward"] + 0.3
    assert 0 < searched["simulated_steps"] <= 500


@pytest.mark.parametrize("steps", [-1, 2.5])
def test_steps_that_would_never_run_out_are_refused(steps):
    dynamics = make_dynamics("GGRQuotient-Medium-v0", 4)
    with pytest.raises(InputError, match="steps must be a whole number"):
        Search(dynamics, first_legal, steps, 4, np.random.default_rng(0))


def test_too_few_steps_for_one_episode_give_the_agents_own():
    dynamics = make_dynamics("GGRQuotient-Open-v0", 4)
    search = Search(dynamics, first_legal, 5, 2, np.random.default_rng(0))
    plans = search.plan(np.arange(2))
    dynamics.play(np.arange(2), first_legal)
    assert (plans, search.steps) == (list(map(tuple, dynamics.played)), 10)


def test_no_two_rows_of_a_beam_have_the_same_words():
    dynamics = make_dynamics("GGRCascade-Open-v0", 32)
    simulator = BatchSimulator(dynamics, np.array([3]), 32, 1000)
    guide = load_actor("scripted", "GGRCascade-Open-v0", 0, sample=False)
    beam = Beam(simulator, np.array([0]), np.random.default_rng(0))
    for _ in range(6):
        seen, mask = simulator.observe(beam.rows)
        mask[:, 48:] = 0
        beam.advance(beam.candidates(guide.scores(seen, mask), mask), np.array([32]))
        words = dynamics.observation["words"][beam.rows]
        assert len({each.tobytes() for each in words}) == len(words)
    assert len(words) == 32


def test_a_simulator_steps_only_the_rows_that_it_is_told_to_and_charges_their_problems():
    dynamics = make_dynamics("GGRQuotient-Medium-v0", 4)
    simulator = BatchSimulator(dynamics, np.array([5, 6]), 2, 1)
    simulator.start(np.array([0, 2]))
    with pytest.raises(InputError, match="holds no episode"):
        simulator.observe(np.array([1]))
    with pytest.raises(InputError, match="its own problem"):
        simulator.copy_rows(np.array([0]), np.array([3]))
    simulator.copy_rows(np.array([0]), np.array([1]))
    before = simulator.observe(np.array([0, 2]))
    simulator.step(np.array([1]), np.array([0]))
    assert data_equivalence(simulator.observe(np.array([0, 2])), before)
    assert simulator.steps_left.tolist() == [0, 1]
    with pytest.raises(InputError, match="has used its steps"):
        simulator.step(np.array([0]), np.array([0]))


@pytest.mark.parametrize(
    ("env_id", "steps"), [("GGRQuotient-Open-v0", 600), ("GGRCascade-Open-v0", 400)]
)
def test_a_shipped_policy_gains_much_from_the_beam(env_id, steps):
    alone, searched = (evaluate("policy", env_id, episodes=40, search=n) for n in (0, steps))
    assert searched["score"] > alone["score"] + 0.15


def test_the_seed_of_an_evaluation_draws_the_noise_of_its_beams():
    weights = Path(__file__).parents[1] / "released/grammar-induction-open.safetensors"
    settings = {"env_args": {"steps": 24}, "episodes": 4}
    first, again, other = (evaluate(weights, seed=n, search=200, **settings) for n in (0, 0, 1))
    assert first == again != other


def test_beam_imitation_learns_from_reward_and_is_saved_and_loaded(tmp_path):
    def reward(model):
        batch = make_dynamics("GGRCascade-Open-v0", 64, split="test", rules=5)
        return batch.play(range(64), model_actor(model)).mean()

    envs = SB3VecEnv(gym.make_vec("GGRCascade-Open-v0", 32, rules=5))
    network = {"network": {"name": "replacement-ranker"}}
    model = BeamImitation(GGRPolicy, envs, tries=8, batch_size=1, policy_kwargs=network, seed=0)
    before = reward(model)
    model.learn(12_000).save(tmp_path / "model")
    assert reward(BeamImitation.load(tmp_path / "model")) == reward(model) > max(0.85, before)


@pytest.mark.parametrize("problems", [[-1], [1.5], [2**31], ["1"], [True]])
def test_a_problem_that_does_not_exist_is_refused(problems):
    batch = make_dynamics("GGRQuotient-Easy-v0", 4)
    search = Search(batch, first_legal, 20, 4, np.random.default_rng(0))
    for use in search.plan, lambda chosen: batch.play(chosen, first_legal):
        with pytest.raises(InputError, match="problem must be a whole number"):
            use(problems)


@pytest.mark.parametrize("setting", [{"interval": 0}, {"interval": 1.5}, {"noise": np.nan}])
def test_a_senseless_scoring_is_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Scoring(first_legal, **setting)
