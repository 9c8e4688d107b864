import pydoc

import gymnasium as gym
import pytest

from ggr_gym.envs import reference
from ggr_gym.envs.registry import env_ids
from strategies import DEFAULT_IDS, pooled

VARIANTS = [
    *((env_id, {}) for env_id in env_ids()),
    ("GGRGrammarInduction-v0", {"cursor": False, "nested": True, "classes": {"some": ["a"]}}),
    *((env_id, pooled(env_id)) for env_id in DEFAULT_IDS),
    ("GGRPremiseSelection-Hard-v0", {"hints": True}),
]


@pytest.mark.parametrize(("env_id", "arguments"), VARIANTS)
def test_the_page_covers_every_action_column_and_metric(env_id, arguments):
    env = gym.make(env_id, **arguments).unwrapped
    layout = reference.layout_of(env_id, env.dynamics)
    assert sum(action.size for action in layout.actions) == env.action_space.n
    for key, box in env.observation_space.items():
        if columns := layout.keys[key].columns:
            assert sorted(columns) == list(range(box.shape[-1]))
            assert len(set(env.columns[key])) == box.shape[-1]
        else:
            assert key not in ("hints", "status")
    assert env.dynamics.metrics.keys() <= reference.tables_of(env_id).metrics.keys()


def test_help_shows_the_page_of_that_very_environment():
    env = gym.make("GGRQuotient-Easy-v0", max_kept=11).unwrapped
    shown = pydoc.render_doc(env)
    assert "| 1–11 | merge |" in shown
    assert "| 11 | `lead` |" in shown
    assert "One episode at a time" in pydoc.render_doc(type(env))


def test_a_column_is_found_by_its_name():
    env = gym.make("GGRRuleSearch-Medium-v0").unwrapped
    env.reset(seed=0)
    assert dict(zip(env.columns["cursor"], env.step(1)[0]["cursor"], strict=True)) == {
        "read": 1,
        "written": 0,
        "variables": 1,
    }
