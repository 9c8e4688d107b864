import math
import random

import gymnasium as gym
import numpy as np
import pytest

from ggr_agents.acting.actors import random_actor
from ggr_gym.envs.quotient.env import Quotient
from ggr_gym.envs.transducer_edges.env import TransducerEdges
from ggr_gym.tasks.merging import Merging
from ggr_gym.tasks.random_machines import disturb, random_machine, random_traces, unfold
from ggr_gym.transducers import counterexample, quotient, relative_err
from ggr_gym.transducers.learning.hypotheses import KEEP


def mostly_keeping(observation, mask):
    rng = np.random.default_rng(int(observation["classes"].sum()) % 1000)
    return np.where(
        mask[:, KEEP] & (rng.random(len(mask)) < 0.8), KEEP, random_actor(rng)(observation, mask)
    )


def sample_error(machine, traces, beta):
    return sum(
        math.exp(-beta * step) * (ours != theirs)
        for text, output in traces
        for step, (ours, theirs) in enumerate(zip(machine(text), output, strict=True))
    )


def test_merging_earns_states_saved_less_the_error_of_the_product_machine():
    rng = random.Random(0)
    sources = [disturb(unfold(random_machine(rng, 4, 2, 3), 4, rng), 0.1, rng) for _ in range(60)]
    task = [Merging.of_machine(source, 0.3, 0.2) for source in sources]
    dynamics = Quotient(60, task, folded=False)
    for row, reward in enumerate(dynamics.play(range(60), mostly_keeping)):
        source, merged = sources[row], dynamics.machine(row)
        error, before = relative_err(source, merged, 0.2), len(source.states)
        saved = (before - len(merged.states)) / (before - 1)
        assert reward == pytest.approx(saved - 2 * error - (error > 0.3))
        by_definition = quotient(source, dynamics.classes(row))
        assert {*merged.arcs} <= {*by_definition.arcs}
        assert (counterexample(by_definition, source) is None) == (error == 0)


def test_traces_are_scored_on_held_out_ones():
    dynamics = Quotient(40, "traces", traces=40, noise=0.05, folded=False)
    dynamics.play(range(40), mostly_keeping)
    errors = []
    for row, problem in enumerate(dynamics.problems[:40]):
        machine = dynamics.machine(row)
        exact = [machine(text) == output for text, output in problem.held_out]
        assert dynamics.metrics["accuracy"][row] == np.mean(exact)
        errors.append(sample_error(machine, problem.held_out, 0.1))
    relative = dynamics.metrics["relative_err"].copy()
    dynamics.play(range(40), lambda _, mask: np.ones(len(mask), int))  # merge all
    for row, problem in enumerate(dynamics.problems[:40]):
        baseline = sample_error(dynamics.machine(row), problem.held_out, 0.1)
        assert relative[row] == pytest.approx(errors[row] / max(1, baseline), rel=0.3)


def test_the_held_out_traces_leave_no_mark_on_the_observation():
    rng = random.Random(0)
    traces, *others = (random_traces(random_machine(rng, 4, 2, 2), 20, 8, rng) for _ in range(3))
    task = [Merging.of_traces(traces, held_out) for held_out in others]
    dynamics = Quotient(2, task, folded=False)

    def act(observation, mask):
        assert all((array[0] == array[1]).all() for array in observation.values())
        return mostly_keeping(observation, mask)[:1].repeat(2)

    rewards = dynamics.play([0, 1], act)
    assert rewards[0] != rewards[1]


def test_edges_earn_minus_the_error_on_the_sample():
    dynamics = TransducerEdges(60, "random", reward="progress", beta=0.1, noise=0.05)
    rewards = dynamics.play(range(60), random_actor(np.random.default_rng(0)))
    for row, sample in enumerate(dynamics.samples[:60]):
        error = math.exp(-0.1) * sample_error(dynamics.machine(row), sample.traces, 0.1)
        assert -rewards[row] == pytest.approx(min(4, error / sample.tree.one_state_error()))


@pytest.mark.parametrize("env_id", ["GGRQuotient-v0", "GGRTransducerEdges-v0"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "parity.dot",
            'digraph { __start0 -> a; a -> b [label="tick/1"]; b -> a [label="tick/0"] }',
        ),
        ("parity.tsv", "".join(f"{'tick ' * n}\t{('1 0 ' * n)[: 2 * n]}\n" for n in range(1, 12))),
    ],
)
def test_a_users_file_is_a_task(write, env_id, name, text):
    env = gym.make(env_id, task=write(name, text), render_mode="ansi")
    env.reset(seed=0)
    assert "tick" in env.render()
