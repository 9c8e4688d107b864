import pytest

from ggr_agents import load_agent
from ggr_agents.acting.evaluation import evaluate
from ggr_gym import InputError


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "episodes", "least"),
    [("RuleSearch", 60, 0.95), ("GrammarInduction", 20, 0.88), ("PremiseSelection", 150, 0.72)],
)
def test_it_scores_on_the_hard_levels(family, episodes, least):
    assert evaluate("posterior", f"GGR{family}-Hard-v0", episodes=episodes)["score"] >= least


@pytest.mark.parametrize("env_id", ["GGRRuleSearch-Easy-v0", "GGRCascade-Open-v0"])
def test_it_is_refused_where_it_cannot_read_the_problem(env_id):
    with pytest.raises(InputError, match="use search"):
        load_agent(env_id, "posterior")
