"""The tables that the reference pages of the two machine environments share."""

from ggr_gym.envs.core.page_layout import Key
from ggr_gym.envs.machines import folding

NUMBERING = "Inputs are numbered from 0, each input numbers its own outputs, and −1 pads."
TRIAL = "A row for each action, found by trying its merge. An amount x is shown as log(1 + x) / 2."
EVIDENCE_COLUMNS = {
    folding.IS_CLEAN: ("is_clean", "No two arcs that it joins write different outputs."),
    folding.AGREEMENTS: ("agreements", "The amount of joined arcs that agree."),
    folding.SURPRISE: ("surprise", "How unlikely those agreements are by chance, as an amount."),
    folding.CONFLICTS: ("conflicts", "The amount of joined arcs that disagree."),
    folding.COST: ("cost", "The amount of weight that they get wrong."),
    folding.WORST: ("worst", "The same, for the worst of them."),
    folding.COST_SHARE: ("cost_share", "√(the wrong weight / all joined weight)."),
}
FOLDED_KEYS = {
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


ARGUMENTS = {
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
AGREEMENT = (
    "1 − the result's wrong outputs over those of the best one-state machine, at least 0. Both "
    "are exact, against the hidden machine, over all inputs twice as long as the traces."
)
EXACT_MERGING = "An episode earns the share of the states that it saves, less a price for errors."
SCORE_ALONE = "Only the last step pays. It gives the score, the agreement with the hidden machine."
