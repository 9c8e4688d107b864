"""The tables of the reference page. Its prose is the docstring of `TransducerEdges`."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Key, Layout, Tables
from ggr_gym.envs.machines.page import (
    AGREEMENT,
    ARGUMENTS,
    EVIDENCE_COLUMNS,
    FOLDED_KEYS,
    NUMBERING,
    SCORE_ALONE,
    TRIAL,
)
from ggr_gym.envs.transducer_edges import state

_KEYS = {
    **FOLDED_KEYS,
    "inputs": Key("The sample: a row for each trace."),
    "outputs": Key("The output of each of its steps."),
    "edges": Key(
        "A row for each state. Column 2i is the target of input i, and 2i + 1 its output."
    ),
    "status": Key(
        "The open edge, which is to be decided now.",
        {
            state.UNUSED: ("unused", "States that no edge leads to yet."),
            state.WEIGHT: ("weight", "The weight of the traces that reach the edge."),
            state.SOURCE: ("source", "The state that it leaves."),
            state.INPUT: ("input", "The input that it reads."),
        },
    ),
    "hints": Key(
        f"{TRIAL} The merge is of the target and the traces that wait behind the edge.",
        {
            **EVIDENCE_COLUMNS,
            state.IS_UNUSED: ("is_unused", "No edge leads to the target yet."),
            state.IS_LOOP: ("is_loop", "The target is the source."),
            state.OUTPUT_SHARE: ("output_share", "The share of its traces with this output."),
        },
    ),
}


def _layout(dynamics: Dynamics) -> Layout:
    meaning = "With O outputs, action t · O + o sends the open edge to state t, and writes o."
    choices = [Action("decide", dynamics.mask.shape[1], meaning)]
    return Layout("Targets past the problem's states are masked.", choices, NUMBERING, _KEYS)


TABLES = Tables(
    _layout,
    rewards={
        "default": SCORE_ALONE,
        "Easy": "The rewards add up to minus the relative error on the traces.",
        "Medium": SCORE_ALONE,
        "Hard": SCORE_ALONE,
    },
    metrics={
        "is_success": "The machine makes no error on the sample.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "ρ.",
        "score": f"{AGREEMENT} For your own task it is 1 − ρ.",
    },
    arguments={
        **ARGUMENTS,
        "task": "`endless`: a new random machine for each problem. `random`: a pool of them. "
        "Or a machine, whose traces are drawn; or pairs with an output token for "
        "each input token, divided 8 : 1 : 1; or a file of either.",
        "beta": "With 0, every step of a trace weighs 1.",
        "traces": "The traces in a sample. Of your own this many are shown, and all count.",
    },
)
