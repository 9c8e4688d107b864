"""The pages of the two environments that build machines."""

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Action, Family, Key, Layout
from ggr_gym.envs.machines import folding
from ggr_gym.envs.quotient import observation as merges
from ggr_gym.envs.transducer_edges import moves as edges

_NUMBERING = "Inputs are numbered from 0, each input numbers its own outputs, and −1 pads."
_TRIAL = "A row for each action, found by trying its merge. An amount x is shown as log(1 + x) / 2."
_EVIDENCE = {
    folding.IS_CLEAN: ("is_clean", "No two arcs that it joins write different outputs."),
    folding.AGREEMENTS: ("agreements", "The amount of joined arcs that agree."),
    folding.SURPRISE: ("surprise", "How unlikely those agreements are by chance, as an amount."),
    folding.CONFLICTS: ("conflicts", "The amount of joined arcs that disagree."),
    folding.COST: ("cost", "The amount of weight that they get wrong."),
    folding.WORST: ("worst", "The same, for the worst of them."),
    folding.COST_SHARE: ("cost_share", "√(the wrong weight / all joined weight)."),
}
_FOLDED = {
    "targets": Key(
        "The machine as it now stands: for each state and input, the row that it leads to. The "
        "first K rows are the kept states, where K is the length of `kept`. Row K is the frontier "
        "state, and the undecided states follow breadth first."
    ),
    "votes": Key(
        "For the same rows, the weight of each output. With O outputs, column i · O + o is output "
        "o on input i."
    ),
    "kept": Key("Whether each of the first K rows holds a state."),
}
_QUOTIENT_KEYS = {
    **_FOLDED,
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
            merges.IS_SAMPLE: ("is_sample", "1 for a tree of traces, and 0 for a machine."),
            merges.NOISE: ("noise", "5 · √(the share of the traces' outputs that are wrong)."),
            merges.BUDGET: ("budget", "The relative error that is allowed, at most 1."),
            merges.BUDGET_LEFT: ("budget_left", "The share of it that is left."),
            merges.WEIGHT: ("weight", "How often the frontier state is visited."),
            merges.KEPT: ("kept", "The states that are kept."),
            merges.KEPT_SHARE: ("kept_share", "Their share of the states that are left."),
        },
    ),
    "hints": Key(
        _TRIAL,
        {
            **_EVIDENCE,
            merges.IS_KEEP: ("is_keep", "1 for action 0."),
            merges.AFFORDABLE: ("affordable", "The merge stays within the budget."),
            merges.PRICE: ("price", "√(the share of the remaining budget that it takes)."),
            merges.SAVED: ("saved", "√(the share of the states that it saves)."),
            merges.LEAD: ("lead", "Its surprise less its conflicts, over that of the best merge."),
            merges.IS_PARENT: ("is_parent", "This state's arc leads to the frontier state."),
            merges.POPULARITY: ("popularity", "√(the share of the decided arcs that lead here)."),
            merges.PRECEDENT: (
                "precedent",
                "That share, among arcs with the input and output of the arc to the frontier.",
            ),
        },
    ),
}
_EDGE_KEYS = {
    **_FOLDED,
    "inputs": Key("The sample: a row for each trace."),
    "outputs": Key("The output of each of its steps."),
    "edges": Key(
        "A row for each state. Column 2i is the target of input i, and 2i + 1 its output."
    ),
    "status": Key(
        "The open edge, which is to be decided now.",
        {
            edges.UNUSED: ("unused", "States that no edge leads to yet."),
            edges.WEIGHT: ("weight", "The weight of the traces that reach the edge."),
            edges.SOURCE: ("source", "The state that it leaves."),
            edges.INPUT: ("input", "The input that it reads."),
        },
    ),
    "hints": Key(
        f"{_TRIAL} The merge is of the target and the traces that wait behind the edge.",
        {
            **_EVIDENCE,
            edges.IS_UNUSED: ("is_unused", "No edge leads to the target yet."),
            edges.IS_LOOP: ("is_loop", "The target is the source."),
            edges.OUTPUT_SHARE: ("output_share", "The share of its traces with this output."),
        },
    ),
}


def _quotient(dynamics: Dynamics) -> Layout:
    choices = [
        Action("keep", 1, "Keeps the frontier state, while fewer than `max_kept` are kept."),
        Action("merge", dynamics.mask.shape[1] - 1, "Action 1 + i merges it into kept state i."),
    ]
    return Layout("A merge with conflicts is legal.", choices, _NUMBERING, _QUOTIENT_KEYS)


def _edges(dynamics: Dynamics) -> Layout:
    meaning = "With O outputs, action t · O + o sends the open edge to state t, and writes o."
    choices = [Action("decide", dynamics.mask.shape[1], meaning)]
    return Layout("Targets past the problem's states are masked.", choices, _NUMBERING, _EDGE_KEYS)


_ARGUMENTS = {
    "folded": "`False` shows the problem as it was at the start, and not as it now stands.",
    "reward": "`progress` is as above. `score` pays only the score, and `err` pays −Err_β.",
    "progress_reward": "Each step also earns this times what `reward='progress'` would pay.",
    "machines": "The number of problems, unless the task is endless.",
    "states": "A random machine's states; at most 200, or 62 if it is endless. This and the next "
    "take a number, or a list for each problem to draw from.",
    "inputs": "Its inputs; at most 64.",
    "outputs": "Its outputs; at most 64. States × inputs × outputs may be 100 million.",
    "traces": "The traces in a sample.",
    "max_length": "The steps of the longest trace.",
    "noise": "The chance that an output token of a trace is wrong.",
}
_AGAINST_THE_MACHINE = (
    "1 − the result's wrong outputs over those of the best one-state machine, at least 0. Both "
    "are exact, against the hidden machine, over all inputs twice as long as the traces."
)
_EXACT_MERGING = "In all, the share of states saved − `error_price` · ρ, less 1 for a conflict."
_SCORE_ALONE = "At the end, the score: agreement with the hidden machine. Nothing else is paid."
_UNSEEN = "An arc that no trace takes stays in its state, and writes its input's commonest output."

QUOTIENT = Family(
    "An episode merges the states of a machine, or of the tree of some traces. The start state is "
    "kept. Each step offers one *frontier* state, a successor of a kept one. The agent keeps it "
    "too, or merges it into a kept state. A merge also merges successors, so that the machine "
    "stays deterministic. Where outputs conflict, the heavier wins and the other becomes error.",
    _quotient,
    rewards={
        "default": _EXACT_MERGING,
        "Easy": _EXACT_MERGING,
        "Medium": _EXACT_MERGING,
        "Hard": _SCORE_ALONE,
    },
    reward="""An episode's rewards add up to the share of states saved − `error_price` · ρ, and 1
        less if the budget is passed.

        ρ is the result's Err_β over that of the best one-state machine. For traces it is measured
        on held-out traces, which no observation shows, and counts up to 2. A budget of 0 is passed
        by any conflict, however deep.""",
    end=f"""An episode ends when no frontier state is left. With `forgiving=False` a masked action
        ends it too, and earns less than any episode can.
        {_UNSEEN}""",
    metrics={
        "is_success": "With a budget of 0: the result is exact and smallest. With another: half of "
        "the states are saved. For traces: 95% of the held-out traces are exactly right.",
        "states": "The states of the result.",
        "compression": "The share of states saved, or 0 over budget.",
        "accuracy": "For traces, the share of the held-out ones that are exactly right.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "ρ.",
        "score": "`is_success` for an unfolded machine, `compression` under a "
        f"budget, and 1 − ρ for your own traces. For endless traces, {_AGAINST_THE_MACHINE}",
    },
    arguments={
        **_ARGUMENTS,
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
TRANSDUCER_EDGES = Family(
    "An episode fills in the edges of a Mealy machine with a fixed set of states, to fit a sample "
    "of traces. Each step offers the open edge that most traces reach, and the agent chooses its "
    "target and its output.",
    _edges,
    rewards={
        "default": _SCORE_ALONE,
        "Easy": "In all, −ρ, the relative error on the traces.",
        "Medium": _SCORE_ALONE,
        "Hard": _SCORE_ALONE,
    },
    reward="""With `reward='progress'`, an episode's rewards add up to −ρ, counted up to 4.
        ρ is the error on the sample over that of
        the best one-state machine, where a wrong token at step t weighs exp(−β · t). Each
        step pays for the errors that it makes certain.""",
    end=f"""An episode ends when the sample reaches no open edge. With `forgiving=False` a masked
        action ends it too, and earns −5.
        {_UNSEEN}""",
    metrics={
        "is_success": "The machine makes no error on the sample.",
        "err": "Err_β of the result, on the machine or the traces that were shown.",
        "relative_err": "ρ.",
        "score": f"{_AGAINST_THE_MACHINE} For your own task it is 1 − ρ.",
    },
    arguments={
        **_ARGUMENTS,
        "task": "`endless`: a new random machine for each problem. `random`: a pool of them. "
        "Or a machine, whose traces are drawn; or pairs with an output token for "
        "each input token, divided 8 : 1 : 1; or a file of either.",
        "beta": "With 0, every step of a trace weighs 1.",
        "traces": "The traces in a sample. Of your own this many are shown, and all count.",
    },
)
