"""The tables of the reference page. Its prose is the docstring of `RuleSearch`."""

from ggr_gym.envs.core.page_layout import Tables
from ggr_gym.envs.rule_writing.page import ARGUMENTS, TASK, layout

_FINISHED = (
    "A finished rule earns more the more pairs it explains, and the fewer mistakes it makes."
)
_GUIDED = f"{_FINISHED} On the way, an action also earns something for following the hints."

TABLES = Tables(
    layout,
    rewards={
        "default": _GUIDED,
        "Easy": _GUIDED,
        "Medium": _FINISHED,
        "Hard": f"{_FINISHED} The withheld pairs count too.",
    },
    metrics={
        "is_success": "The rule gives the target example and, unless that is one token, another "
        "pair too.",
        "err": "Err_β. A failed rule has none, and gets a bound that no rule reaches.",
        "relative_err": "ρ.",
        "confirmed": "The inputs that the rule gets right.",
        "score": "The rule's quality over that of the true rule, at most 1. Quality is the inputs "
        "confirmed besides the target example, times (1 − ρ)⁴. Where the true rule confirms no "
        "other, any rule for it scores 1. On your own data, the expert's best of 400 patterns "
        "stands in for the true rule.",
    },
    arguments={
        **ARGUMENTS,
        "task": f"{TASK} A function is tabulated once, on its 5,000 shortest inputs.",
        "split": "`train`, `validation` or `test`. Random grammars differ by split. One task's "
        "target examples are divided 8 : 1 : 1, and its held-out pairs are never used.",
        "reward": "`generality`, `err` or `relative`.",
        "beta": "The β of Err_β. The higher it is, the less long instances weigh.",
        "equal_length": "A call may have as many symbols as the pattern, and not only fewer.",
        "grammars": "The size of the `random` pool.",
        "examples": "The pairs of an endless grammar, from 30 to 2,000.",
    },
)
