"""The tables of the reference page. Its prose is the docstring of `RuleSearch`."""

from ggr_gym.envs.core.page_layout import Tables
from ggr_gym.envs.rule_writing.page import ARGUMENTS, GUIDANCE, TASK, layout

_FINISHED = (
    "A finished rule earns more the more pairs it explains, and the fewer mistakes it makes."
)
_GUIDED = f"{_FINISHED} {GUIDANCE}"

TABLES = Tables(
    layout,
    rewards={
        "default": _GUIDED,
        "Easy": _GUIDED,
        "Medium": _FINISHED,
        "Hard": f"{_FINISHED} The withheld pairs count too.",
    },
    metrics={
        "is_success": "The rule is right on the target example, and on at least one other pair. If "
        "the target's input is a single token, the target alone is enough.",
        "err": "The rule's Err_β. A failed rule gets a value that is higher than that of any "
        "finished rule.",
        "relative_err": "The rule's relative error ρ.",
        "confirmed": "The number of inputs that the rule gets right.",
        "score": "The rule's quality, divided by that of the true rule, and at most 1. The quality "
        "is the number of other inputs that it gets right, times (1 − ρ)⁴. If the true rule fits "
        "no other input, any rule for the target scores 1. Your own data has no true rule, so the "
        "best that the expert finds among 400 patterns stands in for it.",
    },
    arguments={
        **ARGUMENTS,
        "task": f"{TASK} A function is called once on each of its 5,000 shortest inputs.",
        "split": "`train`, `validation` or `test`. Random grammars differ by split. With a single "
        "data set, the target examples are divided 8 : 1 : 1 among the splits, and its held-out "
        "pairs are never used.",
        "reward": "`generality`, `err` or `relative`, as described above.",
        "beta": "The β of Err_β. The higher it is, the less long instances weigh.",
        "equal_length": "Whether a call may have as many symbols as the pattern. By default it "
        "must have fewer.",
        "grammars": "The number of grammars in the pool of the task `random`.",
        "examples": "The number of training pairs of an endless grammar, from 30 to 2,000.",
    },
)
