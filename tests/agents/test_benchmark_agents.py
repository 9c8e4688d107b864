import copy
import json
import pickle
import re
import sys
import types
from functools import partial

import numpy as np
import pytest

from ggr_agents.acting.actors import expert_actor, random_actor
from ggr_agents.benchmark import verify
from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.benchmark.real_data import FOLDERS
from ggr_agents.benchmark.suite import EvaluationSet, suite
from ggr_agents.leaderboard.standings import Standings
from ggr_gym import InputError
from trivial import trivial_plays

TASKS = suite().tasks
OWN_SUITE = """
tasks:
  small:
    env: GGRQuotient-Easy-v0
    steps: 1024
    episodes: 5
    queries: 3
    simulations: 40
"""


@pytest.fixture(params=TASKS)
def test_set(request, public_data):
    if folder := FOLDERS.get(TASKS[request.param].data):
        public_data(folder)
    of = suite().model_copy(deep=True)
    task = of.tasks[request.param]
    if task.seconds:  # their episodes are long
        of.tasks[request.param] = task.model_copy(update={"episodes": 12})
    return EvaluationSet(of, request.param)


def score_of(test_set, actor):
    test_set.dynamics.play(test_set.problems, actor)
    return test_set.score()


@pytest.mark.slow
def test_trivial_play_earns_little_and_a_reference_much(test_set):
    for name, play in trivial_plays(test_set.task.env).items():
        assert score_of(test_set, play(test_set.dynamics)) <= 0.2, name
    assert score_of(test_set, random_actor(np.random.default_rng(0))) <= 0.25
    assert test_set.task.published or score_of(test_set, expert_actor(test_set.dynamics)) >= 0.9


def test_each_seed_and_each_draw_has_its_own_problems():
    keys = (0, 0), (1, 0), (0, 1)
    drawn = [EvaluationSet(suite(2), "quotient-easy", *key).problems.tolist() for key in keys]
    assert len({problem for each in drawn for problem in each}) == 300
    assert EvaluationSet(suite(2), "quotient-easy").problems.tolist() == drawn[0]


@pytest.mark.parametrize("task", ["quotient-medium", "rule-search-medium"])
def test_search_gets_no_hints_on_a_track_without_them(task):
    assert "hints" not in EvaluationSet(suite(2), task).dynamics.observation
    result = run_job(Job(task, "search", 0))
    assert result.rollout.score > 0.9
    assert result.steps == 0


def test_every_way_to_step_is_counted(tmp_path):
    arguments = partial(suite(2).arguments, "quotient-easy")
    make_env = MakeEnv(
        suite(4).tasks["quotient-easy"].rules, tmp_path, arguments, "GGRQuotient-Easy-v0"
    )
    env = make_env().unwrapped
    env.reset(seed=0)
    start = env.get_state()
    for each in (env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        each.set_state(start)
        each.step(0)
    env.dynamics.step(np.array([0]))
    assert make_env.steps() == 4
    env.dynamics.replay([7], [[0] * 99])
    assert make_env.steps() == 4 + len(env.dynamics.played[0])


@pytest.fixture
def enter(write, monkeypatch):
    """Runs an agent, given as an object, on a small suite of the user's own."""
    file = write("own.yaml", OWN_SUITE)

    def run(agent):
        module = types.SimpleNamespace(factory=lambda make_env, seed, steps: agent)
        monkeypatch.setitem(sys.modules, "entrant", module)
        return run_job(Job("small", "entrant:factory", 0, suite=file))

    return run


def test_an_agent_with_a_memory_plays_one_episode_at_a_time_and_hears_rewards(enter):
    class Remembering(list):
        def start_episode(self, attempt):
            self.append([attempt, 0])

        def __call__(self, observation, mask):
            self[-1][1] += 1
            return int(self[-1][0] == 1)

        def end_episode(self, reward):
            self[-1].append(reward)

    result = enter(agent := Remembering())
    attempts, steps, rewards = np.array(agent).T
    assert attempts.tolist() == [0, 1, 2] * 5
    assert steps[::3].tolist() == list(map(len, result.rollout.episodes))
    assert result.search.reward == pytest.approx(rewards.reshape(5, 3).max(1).mean())


def test_an_agent_may_act_on_a_batch(enter):
    sizes = []

    def act_batch(observations, masks):
        sizes.append(len(observations["hints"]))
        return masks.argmax(1)

    enter(types.SimpleNamespace(act_batch=act_batch))
    assert sizes[0] == 5


class Planner:
    def __init__(self, steps):
        self.steps = steps

    def __call__(self, observation, mask):
        return 0

    def plan(self, simulator):
        start = simulator.get_state()
        for _ in range(self.steps):
            simulator.set_state(start)
            simulator.step(0)


def test_a_planner_pays_for_each_simulated_step(enter):
    result = enter(Planner(40))
    assert (result.simulated_steps, result.search) == (200, result.rollout)
    with pytest.raises(InputError, match="the planner has used its steps"):
        enter(Planner(41))


def test_the_planner_improves_on_its_heuristic():
    result = run_job(Job("rule-search-medium", "planner", 0))
    assert result.search.reward > result.rollout.reward
    assert (result.simulated_steps > 0, result.acts_once) == (True, False)


def test_following_one_hint_solves_the_default_quotients():
    assert run_job(Job("quotient", "hint", 0)).rollout.score == 1


def test_an_entry_over_the_cpu_seconds_has_no_rank(write):
    task = "{env: GGRCascade-Open-v0, env_args: {rules: 3}, episodes: 4, cpu_seconds: 30}"
    file = write("own.yaml", f"tasks:\n  a: {task}")
    played = run_job(Job("a", "search", 0, suite=file))
    results = [played.model_copy(update={"seed": seed}) for seed in range(3)]
    assert results[0].cpu_seconds > 0
    assert Standings(results, suite(file)).unranked["main"] == {}
    results[1] = results[1].model_copy(update={"cpu_seconds": 40})
    unranked = Standings(results, suite(file)).unranked["main"]
    assert unranked == {"search": "took more seconds than allowed"}


def test_a_curriculum_is_counted_and_its_policy_plays_the_task_that_trains_on_it(write, tmp_path):
    small = "{env: GGRQuotient-Open-v0, episodes: 2, steps: 9000"
    large = f"{small}, env_args: {{states: 40}}, trains_on: a}}"
    file = write("own.yaml", f"tasks:\n  a: {small}}}\n  b: {large}\n")
    lesson = {"env_args": {"states": 8}, "steps": 500}
    options = {"steps": 1000, "curriculum": [lesson], "self_imitation": {"envs": 8}}
    taught = run_job(Job("a", "policy", 0, suite=file, options=json.dumps(options)))
    assert 1000 <= taught.steps < 2000
    first, second = (run_job(Job(n, "policy", 0, suite=file, weights=tmp_path)) for n in "ab")
    assert (second.steps, second.pretrained_steps) == (0, first.steps)


@pytest.mark.parametrize("name", ["maskable-ppo", "ppo", "dqn"])
def test_a_stock_agent_trains_for_whole_rollouts(write, name):
    file = write("own.yaml", OWN_SUITE.replace("1024", "2100"))
    result = run_job(Job("small", name, 0, suite=file))
    assert result.steps == (2080 if name == "dqn" else 2048)


def test_no_beam_searches_a_task_whose_reward_gives_the_answer(write):
    file = write("own.yaml", OWN_SUITE.replace("Easy", "Hard").replace("queries: 3", "queries: 1"))
    result = run_job(Job("small", "planner", 0, suite=file))
    assert (result.simulated_steps, result.search) == (0, result.rollout)


def test_imitation_stays_within_the_steps(write):
    text = OWN_SUITE.replace("Easy", "Medium").replace("1024", "8000")
    options = json.dumps({"imitation": {"envs": 16}, "ppo": {"envs": 8}})
    result = run_job(Job("small", "policy", 0, suite=write("own.yaml", text), options=options))
    assert 7800 < result.steps <= 8000
    assert result.settings["ppo"]["envs"] == 8


@pytest.mark.slow
def test_a_run_enters_a_suite_of_the_users_own(ggr, write, tmp_path):
    write("own.yaml", OWN_SUITE)
    assert ggr("train", "quotient-easy", "--steps", 2048, "--out", "trained").code == 0
    entry = "--agent", "trained", "--name", "My net", "--code", "https://example.org/net"
    command = "benchmark", "--suite", "own.yaml", *entry, "--seeds", 3, "--workers", 1
    assert ggr(*command).code == 0
    assert "skipped 3 finished jobs" in ggr(*command).err
    assert ggr(*command, "--seeds", 1, "--overwrite").err.startswith("small, My net, seed 0")
    assert ggr(*command, "--seeds", 1, "--draw", 5).code == 0
    assert "give its file with --suite" in ggr("verify", "runs/benchmark").err
    accepted, rejected = verify(["runs/benchmark"], "own.yaml")
    assert (len(accepted), rejected) == (4, {})
    assert ggr("leaderboard", "runs/benchmark", "--suite", "own.yaml").code == 0
    table = (tmp_path / "runs/leaderboard/leaderboard.md").read_text()
    assert re.search(r"\[My net\]\(https:\S+\) \(trained for more steps than allowed\)", table)
    assert re.search(r"\[My net, draw 5\]\(https:\S+\) \(too few seeds", table)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--suite 6", "no such suite; choose 1 to 5"),
        ("--suite 1", "suite 1"),
        ("--agent random --name policy", "no baseline's name"),
        ("--name mine", "give exactly one --agent"),
        ("--agent random --set a=1", "random has no settings"),
        ("--agent os:getcwd", "write factory(make_env, seed, steps)"),
        ("--code file:///x", "starts with https://"),
        ("--task mizar", "set GGR_DATA"),
        ("--suite typo.yaml", "typo.yaml, line 5: tasks.small.stesp"),
    ],
)
def test_a_wrong_request_names_the_fix(ggr, write, monkeypatch, arguments, message):
    monkeypatch.delenv("GGR_DATA")
    write("typo.yaml", OWN_SUITE.replace("steps", "stesp"))
    assert message in ggr("benchmark", *arguments.split()).refusal
