"""The tables of the reference page. Its prose is the docstring of `Quotient`."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Key, Layout, Tables
from ggr_gym.envs.machines.page import (
    AGREEMENT,
    ARGUMENTS,
    EVIDENCE_COLUMNS,
    EXACT_MERGING,
    FOLDED_KEYS,
    NUMBERING,
    SCORE_ALONE,
    TRIAL,
)
from ggr_gym.envs.quotient import state

_KEYS = {
    **FOLDED_KEYS,
    "edges": Key(
        "A row for each original state. Column 2i is the target of input i, and 2i + 1 its output. "
        "A machine that is partial, or does not halt everywhere, has one more input for the end."
    ),
    "weights": Key("For each of those arcs, its share of Err_β, or the traces that take it."),
    "classes": Key("For each original state, the state that it is now part of."),
    "candidates": Key("A row for each action: the state concerned, then its output on each input."),
    "status": Key(
        "The episode so far.",
        {
            state.IS_SAMPLE: ("is_sample", "1 for a tree of traces, and 0 for a machine."),
            state.NOISE: ("noise", "5 · √(the share of the traces' outputs that are wrong)."),
            state.BUDGET: ("budget", "The relative error that is allowed, at most 1."),
            state.BUDGET_LEFT: ("budget_left", "The share of it that is left."),
            state.WEIGHT: ("weight", "How often the frontier state is visited."),
            state.KEPT: ("kept", "The states that are kept."),
            state.KEPT_SHARE: ("kept_share", "Their share of the states that are left."),
        },
    ),
    "hints": Key(
        TRIAL,
        {
            **EVIDENCE_COLUMNS,
            state.IS_KEEP: ("is_keep", "1 for action 0."),
            state.AFFORDABLE: ("affordable", "The merge stays within the budget."),
            state.PRICE: ("price", "√(the share of the remaining budget that it takes)."),
            state.SAVED: ("saved", "√(the share of the states that it saves)."),
            state.LEAD: ("lead", "Its surprise less its conflicts, over that of the best merge."),
            state.IS_PARENT: ("is_parent", "This state's arc leads to the frontier state."),
            state.POPULARITY: ("popularity", "√(the share of the decided arcs that lead here)."),
            state.PRECEDENT: (
                "precedent",
                "That share, among arcs with the input and output of the arc to the frontier.",
            ),
        },
    ),
}


def _layout(dynamics: Dynamics) -> Layout:
    choices = [
        Action("keep", 1, "Keeps the frontier state, while fewer than `max_kept` are kept."),
        Action("merge", dynamics.mask.shape[1] - 1, "Action 1 + i merges it into kept state i."),
    ]
    return Layout("A merge with conflicts is legal.", choices, NUMBERING, _KEYS)


TABLES = Tables(
    _layout,
    rewards={
        "default": EXACT_MERGING,
        "Easy": EXACT_MERGING,
        "Medium": EXACT_MERGING,
        "Hard": SCORE_ALONE,
    },
    metrics={
        "is_success": "With a budget of 0: the result is exact and smallest. With another: half of "
        "the states are saved. For traces: 95% of the held-out traces are exactly right.",
        "states": "The states of the result.",
        "compression": "The share of states saved, or 0 over budget.",
        "accuracy": "For traces, the share of the held-out ones that are exactly right.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "ρ.",
        "score": "`is_success` for an unfolded machine, `compression` under a "
        f"budget, and 1 − ρ for your own traces. For endless traces, {AGREEMENT}",
    },
    arguments={
        **ARGUMENTS,
        "task": "`unfolded`: a random machine with copies of its states. `lossy`: the same with a "
        "tenth of its outputs redrawn, and a budget. `traces`: the tree of its traces. `mixed`: a "
        "third of each. `endless-unfolded` and `endless-traces` make a new one for each problem. "
        "Or a machine, the same in every split; or pairs, divided 8 : 1 : 1; or a file of either.",
        "beta": "The β of Err_β. The higher it is, the less deep states weigh.",
        "error_price": "What the error costs, beside the states saved.",
        "max_error": "The budget for ρ. By default `lossy` draws it from 0.05 to 0.4.",
        "order": "The frontier state is the most visited one, or with `breadth` the nearest.",
        "max_kept": "The most states in a result. The default is 2 more than the largest of "
        "`states` for an endless task, and 32 for another.",
        "copies": "The most copies of a state in an unfolded machine.",
    },
)
