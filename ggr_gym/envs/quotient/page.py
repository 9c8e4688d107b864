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
        "A row for each original state. Column 2i is the state that input i leads to, and "
        "column 2i + 1 is its output. If the machine lacks some arcs, or does not halt "
        "everywhere, there is one more input for the end of a string."
    ),
    "weights": Key(
        "The weight of each of those arcs. That is its share of Err_β, or the number of traces "
        "that take it."
    ),
    "classes": Key("For each original state, the state that it is now part of."),
    "candidates": Key(
        "A row for each action. It has the state that the action concerns, and then that "
        "state's output on each input."
    ),
    "status": Key(
        "The episode so far.",
        {
            state.IS_SAMPLE: ("is_sample", "1 for a tree of traces, and 0 for a machine."),
            state.NOISE: (
                "noise",
                "5 times the square root of the share of the traces' outputs that are wrong.",
            ),
            state.BUDGET: ("budget", "The relative error that is allowed, at most 1."),
            state.BUDGET_LEFT: ("budget_left", "The share of that budget that is left."),
            state.WEIGHT: ("weight", "How often the frontier state is visited."),
            state.KEPT: ("kept", "The number of kept states."),
            state.KEPT_SHARE: (
                "kept_share",
                "The kept states' share of all the states that are left.",
            ),
        },
    ),
    "hints": Key(
        TRIAL,
        {
            **EVIDENCE_COLUMNS,
            state.IS_KEEP: ("is_keep", "1 for action 0."),
            state.AFFORDABLE: ("affordable", "1 if the merge stays within the budget for errors."),
            state.PRICE: (
                "price",
                "The square root of the share of the remaining budget that it uses.",
            ),
            state.SAVED: ("saved", "The square root of the share of the states that it saves."),
            state.LEAD: (
                "lead",
                "Its surprise, less a price for each conflict, as a share of that of the best "
                "merge.",
            ),
            state.IS_PARENT: (
                "is_parent",
                "1 if the frontier state was reached from this kept state.",
            ),
            state.POPULARITY: (
                "popularity",
                "The square root of the share of the decided arcs that lead to this kept state.",
            ),
            state.PRECEDENT: (
                "precedent",
                "The share of similar arcs that lead to this kept state. An arc is similar "
                "if it has the same input and output as the one into the frontier state.",
            ),
        },
    ),
}


def _layout(dynamics: Dynamics) -> Layout:
    choices = [
        Action(
            "keep",
            1,
            "Keeps the frontier state. It is legal while fewer than `max_kept` states are kept.",
        ),
        Action(
            "merge",
            dynamics.mask.shape[1] - 1,
            "Action 1 + i merges the frontier state into kept state i.",
        ),
    ]
    return Layout("A merge is legal even if it has conflicts.", choices, NUMBERING, _KEYS)


TABLES = Tables(
    _layout,
    rewards={
        "default": EXACT_MERGING,
        "Easy": EXACT_MERGING,
        "Medium": EXACT_MERGING,
        "Hard": SCORE_ALONE,
    },
    metrics={
        "is_success": "With no budget for errors, the result must be exact and as small as "
        "possible. With a budget, it must save half of the states. For traces, it must get 95% of "
        "the held-out traces exactly right.",
        "states": "The number of states in the result.",
        "compression": "The share of the states that the result saves, or 0 if its error is over "
        "the budget.",
        "accuracy": "For traces, the share of the held-out ones that are exactly right.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "The result's relative error ρ.",
        "score": "For an exact minimisation it is `is_success`, and under a budget for errors it "
        "is `compression`. For your own traces it is 1 − ρ. Endless traces come from a hidden "
        f"machine. {AGREEMENT}",
    },
    arguments={
        **ARGUMENTS,
        "task": "`unfolded` is a pool of random machines, in which each state has been split into "
        "copies. In `lossy`, a tenth of their outputs are also redrawn, and there is a budget for "
        "errors. `traces` gives the tree of a random machine's traces, and `mixed` has a third of "
        "each kind. `endless-unfolded` and `endless-traces` make a new machine for each problem. "
        "You can also give a machine, which is the same in every split, or pairs, which are "
        "divided 8 : 1 : 1, or a file of either.",
        "beta": "The β of Err_β. The higher it is, the less deep states weigh.",
        "error_price": "How much the relative error counts in the reward, against the share of the "
        "states saved.",
        "max_error": "The budget for errors, which is the most that ρ may be. By default, `lossy` "
        "draws it from 0.05 to 0.4.",
        "order": "Which state is decided next. By default it is the one that is visited most, and "
        "with `breadth` it is the one nearest to the start.",
        "max_kept": "The most states in a result. The default is 2 more than the largest of "
        "`states` for an endless task, and 32 for another.",
        "copies": "The most copies of a state in an unfolded machine.",
    },
)
