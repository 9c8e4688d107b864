"""More reward means a better score: failing does not pay, and neither do needless rules."""

import numpy as np
import pytest

from ggr_agents.acting.actors import expert_actor, random_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.planning.simulator import is_searchable
from ggr_gym.envs.registry import env_ids, environment, make_dynamics

ROWS = 128
SHAPED = [
    (env_id, arguments)
    for env_id in env_ids("default", "Easy", "Medium")
    for arguments in ({}, {"progress_reward": 1.0})
    if "progress_reward" in environment(env_id).defaults()
]


def of_family(*families):
    return [case for case in SHAPED if environment(case[0]).family in families]


def sloppy_play(env_id, slips=0.1, **arguments):
    """The returns and the metrics of an expert who now and then acts at random."""
    batch = make_dynamics(env_id, ROWS, **arguments)
    expert, chance = expert_actor(batch), random_actor(np.random.default_rng(0))
    rng = np.random.default_rng(1)

    def act(seen, mask):
        return np.where(rng.random(len(mask)) < slips, chance(seen, mask), expert(seen, mask))

    return batch.play(np.arange(ROWS), act), batch.metrics


@pytest.mark.parametrize(("env_id", "arguments"), of_family("GGRGrammarInduction-v0"), ids=str)
@pytest.mark.parametrize("slips", [0, 0.2, 1])
def test_a_grammar_earns_by_its_error_alone_however_many_rules_it_took(env_id, arguments, slips):
    returns, metrics = sloppy_play(env_id, slips, **arguments)
    assert returns == pytest.approx(10 * (1 - metrics["relative_err"]), abs=1e-6)


def test_failing_each_rule_at_its_last_item_earns_little():
    def fail_at_the_last_item(seen, mask):
        share = seen["hints"][..., 2]
        best = np.where(mask, share, -1).argmax(1)
        misfits = (mask > 0) & (share == 0)
        misfits[:, [0, 1, 2, 3, 18]] = False
        finishes = (best >= 3) & (best < 18) & (share[np.arange(len(best)), best] > 0.999)
        return np.where(finishes & misfits.any(1), misfits.argmax(1), best)

    batch = make_dynamics("GGRGrammarInduction-v0", ROWS)
    failing = batch.play(np.arange(ROWS), fail_at_the_last_item).mean()
    assert failing < 0.4 * batch.play(np.arange(ROWS), expert_actor(batch)).mean()


@pytest.mark.parametrize("env_id", ["GGRRuleSearch-v0", "GGRRuleSearch-Easy-v0"])
def test_hints_add_nothing_to_a_rule_and_take_nothing_from_a_good_one(env_id):
    plain, _ = sloppy_play(env_id, hint_reward=0.0)
    shaped, _ = sloppy_play(env_id)
    assert (shaped <= plain + 1e-6).all()
    assert (shaped[plain == 0] < 0).any()
    assert shaped[plain >= 0.5] == pytest.approx(plain[plain >= 0.5])


@pytest.mark.parametrize(("env_id", "arguments"), of_family("GGRRuleSearch-v0"), ids=str)
def test_a_rule_that_scores_nothing_earns_nothing(env_id, arguments):
    returns, metrics = sloppy_play(env_id, **arguments)
    assert returns[metrics["score"] == 0].max() <= 1e-9


@pytest.mark.parametrize(("env_id", "arguments"), of_family("GGRPremiseSelection-v0"), ids=str)
def test_a_wrong_answer_keeps_nothing_for_its_useful_picks(env_id, arguments):
    returns, metrics = sloppy_play(env_id, **arguments)
    assert returns[~metrics["is_success"]] == pytest.approx(0)
    assert returns[metrics["is_success"]].min() >= 1 - 1e-9


@pytest.mark.parametrize(("env_id", "arguments"), of_family("GGRQuotient-v0"), ids=str)
def test_only_the_smallest_exact_machine_earns_as_much_as_the_expert(env_id, arguments):
    best, _ = sloppy_play(env_id, 0, **arguments)
    returns, metrics = sloppy_play(env_id, **arguments)
    assert ((returns > best - 1e-9) == (metrics["score"] == 1)).all()


def test_a_masked_action_pays_no_more_than_ignoring_every_hint():
    batch = make_dynamics("GGRRuleSearch-v0", ROWS, forgiving=False)
    legal = batch.play(np.arange(ROWS), random_actor(np.random.default_rng(0)))
    assert batch.replay(np.arange(ROWS), [[]] * ROWS).max() <= legal.min() + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("env_id", env_ids())
def test_a_search_for_the_most_reward_scores_no_less_than_its_rollout(env_id):
    if not is_searchable(env_id, make_dynamics(env_id, 1)):
        pytest.skip("it may not be searched")
    is_open = environment(env_id).level == "Open"
    episodes, steps = (8, 1500) if is_open else (64, 300)
    options = {
        "env": env_id,
        "split": "validation",
        "episodes": episodes,
        "env_args": {"threads": 1},
    }
    rollout, searched = (evaluate("policy", search=each, **options) for each in (0, steps))
    assert searched["reward"] >= rollout["reward"] - 1e-9
    assert searched["score"] >= rollout["score"]
