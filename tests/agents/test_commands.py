import subprocess
import sys

import pytest

from ggr_gym.envs.registry import ENVIRONMENTS


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "ggr_agents", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "discover" in finished.stdout
    assert "torch" not in finished.stderr


def test_a_person_builds_a_rule(ggr, write):
    pairs = write("pairs.tsv", "walk\tW\n")
    played = ggr("play", "--task", pairs, typed="99\n0\n58\n68\n")
    assert "type one of the numbers above" in played.out
    assert "rule    T(walk) = W\n\nreward 0.996, is_success 1" in played.out


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_play_stops_when_the_input_ends(ggr, env_id):
    played = ggr("play", env_id, "--problem", 2)
    assert played.code == 0
    assert played.out.startswith("problem 2 of")


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_the_classical_method_comes_near_the_script(ggr, env_id):
    search, scripted, random = (
        ggr("evaluate", "--env", env_id, "--agent", agent, "--episodes", 16, "--json").json
        for agent in ("search", "scripted", "random")
    )
    assert search["episodes"] == 16
    assert search["reward"] - random["reward"] > 0.8 * (scripted["reward"] - random["reward"]) > 0


def test_compiling_leaves_nothing_to_compile(ggr):
    assert ggr("compile", "--workers", 1).out.startswith("compiled in")
    script = (
        "import gymnasium as g; e = g.make('ggr_gym:GGRQuotient-Hard-v0'); e.reset(); e.step(0)"
    )
    said = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "compiling" not in said.stderr
