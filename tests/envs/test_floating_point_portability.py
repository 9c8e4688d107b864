"""No decision rests on the bits of a float in which processors differ."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

from ggr_agents.acting.actors import random_actor
from ggr_gym.compilation import portable
from ggr_gym.envs.machines.folding import usual_label
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.tasks.merging import Generator
from ggr_gym.transducers import weighted


def shaken(function):
    """The same function, but for the last two bits of its results."""

    def shake(*arguments):
        values = np.asarray(function(*arguments), float)
        return values * (1 + 2.0**-52 * ((values.view(np.int64) >> 4) % 5 - 2))

    return shake


def episodes(env_id, **arguments):
    dynamics = make_dynamics(env_id, 60, **arguments)
    rewards = dynamics.play(np.arange(60), random_actor(np.random.default_rng(0)))
    return (
        dynamics.played,
        rewards.tolist(),
        {k: v.tolist() for k, v in dynamics.observation.items()},
    )


def test_the_weights_of_states_may_be_off_by_their_last_bits(monkeypatch):
    def problems():
        sizes = {"states": 5, "inputs": 2, "outputs": 2, "traces": 1, "max_length": 1, "noise": 0}
        draw = Generator("test", **sizes)
        return [draw.merging("lossy", 4, [0.1, 0.4], 0.1) for _ in range(60)]

    exact = episodes("GGRQuotient-v0", task=problems())
    monkeypatch.setattr(weighted, "visits", shaken(weighted.visits))
    assert episodes("GGRQuotient-v0", task=problems()) == exact


def test_the_candidates_for_a_theorem_do_not_rest_on_a_logarithms_last_bits(monkeypatch):
    played, rewards, seen = episodes("GGRTheoremPremises-v0", libraries=1)
    monkeypatch.setattr(np, "log", shaken(np.log))
    found = episodes("GGRTheoremPremises-v0", libraries=1)
    assert (*found[:2], found[2]["formulas"]) == (played, rewards, seen["formulas"])
    np.testing.assert_allclose(found[2]["hints"], seen["hints"], atol=1e-6)


def test_the_first_of_two_equally_common_labels_is_the_usual_one():
    surprise = math.log(3)
    assert usual_label(np.array([2, surprise, np.nextafter(surprise, 0)])) == 1


def test_the_portable_functions_agree_with_their_peers():
    rng = np.random.default_rng(0)
    system, wanted = np.eye(30) - rng.random((30, 30)) / 31, rng.random(30)
    np.testing.assert_allclose(portable.solve(system, wanted), np.linalg.solve(system, wanted))
    assert portable.exp(-0.3) == pytest.approx(math.exp(-0.3), rel=1e-15)


def test_other_routines_of_blas_and_numpy_give_the_same_weights():
    script = (
        "from ggr_gym.envs.registry import make_dynamics as make;"
        "print(make('GGRQuotient-v0', 1, task='lossy').source.digest(0))"
    )
    plain = {"OPENBLAS_CORETYPE": "Prescott", "NPY_DISABLE_CPU_FEATURES": "AVX2 FMA3 AVX512F"}
    found = subprocess.check_output([sys.executable, "-c", script], env=os.environ | plain)
    assert int(found) == make_dynamics("GGRQuotient-v0", 1, task="lossy").source.digest(0)
