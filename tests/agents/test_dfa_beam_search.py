import json

import numpy as np

from ggr_gym.envs.registry import make_dynamics
from ggr_gym.formats.machines import read_machine


def test_a_time_limit_gives_a_smaller_dfa_that_keeps_every_label(ggr, write):
    batch = make_dynamics("GGRQuotient-Open-v0", 4, states=16, strings=260)
    batch.start(np.arange(4), np.arange(4))
    saved = []
    for strings, labels in zip(
        batch.observation["strings"], batch.observation["labels"], strict=True
    ):
        traces = [[str(letter - 1) for letter in string if letter] for string in strings]
        lines = [f"{b} {len(t)} {' '.join(t)}\n" for t, b in zip(traces, labels, strict=True)]
        write("traces.dat", f"{len(lines)} 2\n{''.join(lines)}")
        greedy, searched = (
            json.loads(ggr("quotient", "traces.dat", "--json", *more).out)["states_after"]
            for more in ([], ["--time-limit", 0.5, "--out", "found.dot"])
        )
        machine = read_machine("found.dot")
        assert [machine(tuple(trace)) is not None for trace in traces] == labels.tolist()
        saved.append(greedy - searched)
    assert min(saved) >= 0 < max(saved)
