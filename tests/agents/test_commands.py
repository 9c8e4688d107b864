import subprocess
import sys

import gymnasium
import pytest

from ggr_gym.envs.registry import env_ids


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "ggr_agents", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "discover" in finished.stdout
    assert "torch" not in finished.stderr


def test_a_person_builds_a_rule(ggr, write):
    pairs = write("pairs.tsv", "walk\tW\n")
    played = ggr("play", "--task", pairs, typed="99\n0\n3\n")
    assert "type one of the numbers above" in played.out
    assert "rule    T(walk) = W\n\nreward -1.000, is_success 1" in played.out


@pytest.mark.parametrize("env_id", env_ids("default"))
def test_play_stops_when_the_input_ends(ggr, env_id):
    played = ggr("play", env_id, "--problem", 2)
    assert played.code == 0
    assert played.out.startswith("problem 2 of")


@pytest.mark.parametrize("env_id", env_ids("default"))
def test_search_comes_near_scripted(ggr, env_id):
    search, scripted, random = (
        ggr("evaluate", "--env", env_id, "--agent", agent, "--episodes", 16, "--json").json
        for agent in ("search", "scripted", "random")
    )
    assert search["episodes"] == 16
    gains = [each["is_success"] - random["is_success"] for each in (search, scripted)]
    assert gains[0] > 0.8 * gains[1] > 0


@pytest.mark.slow
def test_compiling_leaves_nothing_to_compile(ggr):
    assert ggr("compile", "--workers", 1).out.startswith("compiled in")
    script = (
        "import gymnasium as g; from ggr_agents.training import *\n"
        "for id in 'GGRRuleSearch-Medium-v0', 'GGRQuotient-Hard-v0', 'GGRCascade-Open-v0':\n"
        "    SelfImitation(GGRPolicy, SB3VecEnv(g.make_vec(id, 32))).learn(500)"
    )
    said = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "compiling" not in said.stderr


def test_every_id_and_config_is_listed_with_its_meaning(ggr):
    ids, configs = ggr("envs", "--json").json, ggr("configs", "--json").json
    assert ids.keys() == {
        each for each in gymnasium.registry if "GGR" in each and "Legacy" not in each
    }
    assert {"rule-search", "pairs"} <= configs.keys()
    assert all(line.endswith(".") and len(line) < 90 for line in [*ids.values(), *configs.values()])
