import gymnasium as gym
import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from ggr_agents.acting.actors import load, load_actor
from ggr_gym import InputError, Rule
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.tasks import language
from span_plans import Planner

ID = "GGRGrammarInduction-v0"


def total_reward(choose_rule):
    """Play MiniSCAN, writing for each target the rule that `choose_rule` gives."""
    env = gym.make(ID, task="miniscan", split="test", cursor=False).unwrapped
    env.reset(seed=0)
    dynamics, total, done = env.dynamics, 0, False
    while not done:
        text, output = dynamics.table.pairs[dynamics.pool.targets[dynamics.target()]]
        rule = choose_rule(text, output)
        assignment = matcher(rule).first(text, lambda _: True)
        for action in Planner(dynamics, dynamics.target()).plan(rule, assignment):
            _, reward, done, _, info = env.step(action)
            total += reward
    return total, info


def test_the_true_grammar_out_earns_a_lookup_table():
    true = language("miniscan").grammar
    earned, info = total_reward(lambda text, _: true.rules[Deriver(true.rules).derive(text).rule])
    memorised, of_table = total_reward(Rule)
    assert earned == pytest.approx(100 - 0.01 * sum(rule.size for rule in true))
    assert earned > memorised
    assert (info["is_success"], info["held_out_accuracy"], info["rules"]) == (True, 1, 7)
    assert (of_table["is_success"], of_table["held_out_accuracy"]) == (True, 0)


@pytest.mark.parametrize("agent", ["policy", "random", "scripted"])
@pytest.mark.parametrize("cursor", [True, False])
def test_compiled_derivation_agrees_with_the_library(agent, cursor):
    pool = {"task": "random", "grammars": 8, "attempts": 16, "noise": 0.05, "cursor": cursor}
    dynamics = make_dynamics(ID, 8, split="validation", scaled=cursor, **pool)
    agent = agent if cursor or agent != "policy" else "expert"
    load(agent, ID, 0, {"scaled": cursor, **pool}).play(dynamics, np.arange(8))
    for row in range(8):
        grammar, tasks = dynamics.grammar(row), dynamics.table.tasks[[row, 8 + row]]
        train, held_out = (dict(dynamics.table.pairs[each.first : each.last]) for each in tasks)
        errors = [
            1 if ours is None else min(1, 3 * Levenshtein.distance(ours, theirs) / len(theirs))
            for ours, theirs in zip(grammar.apply(train), train.values(), strict=True)
        ]
        figures = {name: values[row] for name, values in dynamics.metrics.items()}
        assert figures["relative_err"] == pytest.approx(np.mean(errors))
        assert figures["train_accuracy"] == pytest.approx(grammar.accuracy(train))
        assert figures["held_out_accuracy"] == pytest.approx(grammar.accuracy(held_out))


def test_the_shipped_policy_builds_grammars_that_it_never_saw():
    dynamics = make_dynamics(ID, 16, split="validation")
    dynamics.play(np.arange(16), load_actor("policy", ID, 0, sample=False))
    assert dynamics.metrics["held_out_accuracy"].mean() > 0.6


def test_noise_is_refused_for_a_given_task():
    with pytest.raises(InputError, match="only to generated tasks"):
        gym.make(ID, task="miniscan", noise=0.1)
