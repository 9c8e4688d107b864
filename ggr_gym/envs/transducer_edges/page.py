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
    "inputs": Key("The inputs of the traces, with a row for each trace."),
    "outputs": Key("Their outputs."),
    "edges": Key(
        "The edges so far, with a row for each state. Column 2i is the state that input i "
        "leads to, and column 2i + 1 is its output."
    ),
    "status": Key(
        "The open edge, which is to be decided now.",
        {
            state.UNUSED: ("unused", "The number of states that no edge leads to yet."),
            state.WEIGHT: ("weight", "The weight of the traces that reach the edge."),
            state.SOURCE: ("source", "The state that it leaves."),
            state.INPUT: ("input", "The input that it reads."),
        },
    ),
    "hints": Key(
        f"{TRIAL} Here, the traces behind the edge are merged into its target state.",
        {
            **EVIDENCE_COLUMNS,
            state.IS_UNUSED: ("is_unused", "1 if no edge leads to the target state yet."),
            state.IS_LOOP: (
                "is_loop",
                "1 if the edge would lead back to the state that it leaves.",
            ),
            state.OUTPUT_SHARE: (
                "output_share",
                "The share of the edge's traces that have this output.",
            ),
        },
    ),
}


def _layout(dynamics: Dynamics) -> Layout:
    meaning = "With O outputs, action t · O + o sends the open edge to state t, and writes o."
    choices = [Action("decide", dynamics.mask.shape[1], meaning)]
    return Layout(
        "An action is masked if the problem has fewer states than it needs.",
        choices,
        NUMBERING,
        _KEYS,
    )


TABLES = Tables(
    _layout,
    rewards={
        "default": SCORE_ALONE,
        "Easy": "The rewards add up to minus the relative error on the traces.",
        "Medium": SCORE_ALONE,
        "Hard": SCORE_ALONE,
    },
    metrics={
        "is_success": "The machine makes no error on the traces.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "The result's relative error ρ.",
        "score": f"{AGREEMENT} On your own task, the score is 1 − ρ.",
    },
    arguments={
        **ARGUMENTS,
        "task": "`endless` makes a new random machine for each problem, and `random` is a fixed "
        "pool of them. You can also give a machine, from which traces are drawn, or pairs with one "
        "output token for each input token, which are divided 8 : 1 : 1, or a file of either.",
        "beta": "The β of Err_β. With 0, every token of a trace weighs 1, and otherwise later "
        "tokens weigh less.",
        "traces": "The number of traces in a problem. Of your own traces, this many are shown, but "
        "all of them count in the reward.",
    },
)
