import numpy as np
import pytest

from ggr_agents.acting.actors import load_actor, random_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.planning import Search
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
    rollouts = sum(map(len, dynamics.played))
    dynamics.step = lambda actions: (stepped.append((~dynamics.done).sum()), step(actions))
    search = Search(dynamics, actor, 150, 4, np.random.default_rng(0))
    plans = search.plan(problems)
    assert 0 < sum(stepped) - rollouts == search.steps <= 3 * 150
    assert (dynamics.replay(problems, plans) >= alone - 1e-9).all()
    assert [tuple(each) for each in dynamics.played] == plans


def test_enough_steps_find_the_best_episode_from_an_actor_that_knows_nothing():
    sizes = {"states": 2, "traces": 8, "max_length": 3}
    dynamics, single = (make_dynamics("GGRTransducerEdges-Easy-v0", n, **sizes) for n in (80, 1))
    best = []
    for problem in range(20):
        single.start(np.array([0]), np.array([problem]))
        best.append(most_reward(single))
    rng = np.random.default_rng(0)
    for actor in (first_legal, random_actor(rng)):
        alone = dynamics.play(np.arange(20), actor)
        found = dynamics.replay(
            np.arange(20), Search(dynamics, actor, 10**5, 4, rng).plan(np.arange(20))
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
