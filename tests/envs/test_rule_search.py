import gymnasium as gym
import numpy as np
import pytest

from ggr_agents.acting.actors import random_actor
from ggr_gym import Rule, Transduction, err_beta
from ggr_gym.envs.rule_search.env import RuleSearch
from ggr_gym.envs.rule_search.reward import relative_reward
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.error.tally import relative_error
from ggr_gym.rules.error.trial import try_rule
from ggr_gym.tasks import language, random_language
from span_plans import Planner


def rule_reward(data, rule, beta=1.0):
    """The `relative` reward of any rule, even one that the actions cannot build."""
    trial, confirmed = try_rule(data.table, rule)
    return relative_reward(relative_error(trial.tally, beta), confirmed, len(data.pairs), rule.size)


@pytest.mark.parametrize(
    ("true_rule", "cheat"),
    [
        ("T($x and $y) = T($x) T($y)", "T($x and $y) = T($x and $y)"),
        ("T($x and $y) = T($x) T($y)", "T($x) = T($x)"),
        ("T($x and $y) = T($x) T($y)", "T($x and and $y) = T($x)"),
        ("T($x twice) = T($x) T($x)", "T(walk twice) = I_WALK I_WALK"),
        ("T($x twice) = T($x) T($x)", "T($x twice) = T($x)"),
        ("T($x and $y) = T($x) T($y)", "T($x $y and $z) = T($x $y) T($z)"),
    ],
    ids=["tautology", "widest tautology", "empty match", "memorised", "dropped word", "split"],
)
def test_no_cheat_earns_as_much_as_the_true_rule(true_rule, cheat):
    data = language("scan-length").train
    assert rule_reward(data, Rule.parse(cheat)) < rule_reward(data, Rule.parse(true_rule))


@pytest.mark.parametrize("reward", ["relative", "err"])
def test_an_episode_earns_what_the_library_says_of_its_rule(reward):
    data = random_language(1).train
    dynamics = RuleSearch(200, data, cursor=False, reward=reward, beta=0.7, max_symbols=4)
    problems = np.arange(200) % dynamics.problem_count
    earned = dynamics.play(problems, random_actor(np.random.default_rng(0)))
    rules = [dynamics.rule(row) for row in range(200)]
    if reward == "err":
        assert earned == pytest.approx([-err_beta(data, rule, 0.7).value for rule in rules])
    else:
        assert earned == pytest.approx([rule_reward(data, rule, 0.7) for rule in rules])


def test_the_actions_can_build_a_rule_with_a_class_and_a_composite_call():
    classes = {"side": ["left", "right"]}
    rule = Rule.parse("T($x opposite $y:side) = T(turn $y) T($x $y)", classes)
    dynamics = RuleSearch(1, "scan-length", split=None, cursor=False, classes=classes)
    target = ("walk", "opposite", "left")
    problem = [text for text, _ in dynamics.table.pairs].index(target)
    plan = Planner(dynamics, problem).plan(rule, matcher(rule).every(target)[0])
    dynamics.replay([problem], [plan])
    assert dynamics.rule() == rule
    assert dynamics.metrics["is_success"][0]


@pytest.mark.parametrize("equal_length", [False, True])
def test_calls_are_shorter_than_the_pattern_and_never_equal_to_it(equal_length):
    dynamics = RuleSearch(500, "miniscan", cursor=False, equal_length=equal_length)
    dynamics.play(np.arange(500) % dynamics.problem_count, random_actor(np.random.default_rng(0)))
    calls = [(c.argument, r.pattern) for r in map(dynamics.rule, range(500)) for c in r.calls]
    assert max(len(call) - len(pattern) for call, pattern in calls) == equal_length - 1
    assert all(call != pattern for call, pattern in calls)


def test_a_task_is_a_file_or_a_transduction(write):
    path = write("pairs.tsv", "walk\tW\nwalk twice\tW W\n")
    calls = []
    function = Transduction.from_function(lambda text: calls.append(text) or text, ["a", "b"])
    for task, first_line in [(path, "input   walk"), (function, "input   a")]:
        env = gym.make("GGRRuleSearch-v0", task=task, render_mode="ansi")
        env.reset(options={"problem": 0})
        assert env.render().split("\n")[0] == first_line
    assert len(calls) == len(set(calls))


def test_token_names_leave_no_trace_in_the_observation():
    pairs = language("miniscan").train.pairs
    renamed = {tuple(t[::-1] for t in i): tuple(t.lower() for t in o) for i, o in pairs.items()}
    tasks = [Transduction.from_pairs(each) for each in (pairs, renamed)]
    one, other = (gym.make("GGRRuleSearch-v0", task=task).reset(seed=0)[0] for task in tasks)
    assert all((one[key] == other[key]).all() for key in one)
