"""The tables that the reference pages of the two machine environments share."""

from ggr_gym.envs.core.page_layout import Key
from ggr_gym.envs.machines import folding

NUMBERING = "Inputs are numbered from 0, and so are the outputs of each input. −1 is padding."
TRIAL = (
    "A row for each action, which says what its merge would do. A merge joins pairs of arcs, "
    "which agree if they write the same output. Each count or sum x is given as log(1 + x) / "
    "2."
)
EVIDENCE_COLUMNS = {
    folding.IS_CLEAN: ("is_clean", "1 if all the joined arcs agree."),
    folding.AGREEMENTS: ("agreements", "The count of the pairs of arcs that agree."),
    folding.SURPRISE: (
        "surprise",
        "The sum of how unlikely each agreement is by chance, as −log of its probability.",
    ),
    folding.CONFLICTS: ("conflicts", "The count of the pairs of arcs that disagree."),
    folding.COST: ("cost", "The sum of the weights of the outputs that would be overruled."),
    folding.WORST: ("worst", "The largest weight that would be overruled in one pair."),
    folding.COST_SHARE: (
        "cost_share",
        "The square root of the overruled weight's share of all the joined weight.",
    ),
}
FOLDED_KEYS = {
    "targets": Key(
        "The machine as it now stands, with a row for each state and a column for each "
        "input. A cell gives the row of the state that this input leads to. The first K "
        "rows are the kept states, where K is the length of `kept`. Row K is the frontier "
        "state, and the undecided states follow in breadth-first order."
    ),
    "votes": Key(
        "The weight of each output, with the same rows as `targets`. For traces, a weight "
        "counts the traces that gave this output. With O outputs, column i · O + o is for "
        "output o on input i."
    ),
    "kept": Key("Whether each of the first K rows holds a state."),
}


ARGUMENTS = {
    "folded": "With `False`, the observation shows the problem as it was at the start, and not as "
    "it stands after the merges so far.",
    "reward": "`progress` pays at each step, as described above. `score` pays only the final "
    "score, and `err` pays −Err_β.",
    "progress_reward": "Each step also earns this much, times what `reward='progress'` would pay.",
    "machines": "The number of problems, unless the task is endless.",
    "states": "The number of states of a random machine, up to 200, or 62 in an endless task. Give "
    "a number, or a list from which each problem draws one.",
    "inputs": "The number of its input symbols, up to 64. This may be a list too.",
    "outputs": "The number of its output symbols, up to 64. States × inputs × outputs may be at "
    "most 100 million.",
    "traces": "The number of traces in a problem.",
    "max_length": "The most tokens in a trace.",
    "noise": "The chance that an output token of a trace is wrong.",
}
AGREEMENT = (
    "The score is the agreement with the hidden machine. Count the result's wrong outputs "
    "on all inputs that are twice as long as the traces, and divide by the same count for "
    "the best machine with one state. The agreement is 1 minus that ratio, and at least 0."
)
EXACT_MERGING = "An episode earns the share of the states that it saves, less a price for errors."
SCORE_ALONE = (
    "Only the last step earns a reward. It is the score, which says how well the result agrees "
    "with the hidden machine."
)
