"""The tables of the reference page. Its prose is the docstring of `GrammarInduction`."""

from ggr_gym.envs.core.page_layout import Key, Layout, Tables
from ggr_gym.envs.grammar_induction import state
from ggr_gym.envs.rule_writing.base import RuleWriting
from ggr_gym.envs.rule_writing.page import ARGUMENTS, TASK, layout

_FINISHED = "Each finished rule earns ten times the amount by which it lowers the grammar's error."
_GUIDED = f"{_FINISHED} On the way, an action also earns something for following the hints."
_PROGRESS = Key(
    "The grammar so far.",
    {
        state.ERROR: ("error", "Its error on the training pairs."),
        state.ATTEMPTS_LEFT: ("attempts_left", "The share of the attempts that is left."),
    },
)


def _layout(dynamics: RuleWriting) -> Layout:
    shared = layout(dynamics)
    return shared._replace(keys={**shared.keys, "progress": _PROGRESS})


TABLES = Tables(
    _layout,
    rewards={
        "default": _GUIDED,
        "Easy": _GUIDED,
        "Medium": _FINISHED,
        "Hard": f"{_FINISHED} The withheld pairs count too.",
    },
    metrics={
        "is_success": "Every training pair is derived rightly.",
        "train_accuracy": "The share that is.",
        "held_out_accuracy": "The same for 50 pairs that no observation or reward depends on, or 0 "
        "if the task has none to spare. An endless problem has 10 to 20, up to thrice as long.",
        "score": "`held_out_accuracy`.",
        "relative_err": "The error.",
        "rules": "The rules that were kept.",
    },
    arguments={
        **ARGUMENTS,
        "task": f"{TASK} One task's problems are samples of its pairs, with a like share of each "
        "length.",
        "split": "`train`, `validation` or `test`. Samples of one task may overlap between splits, "
        "but a built-in language's `test` split is scored on its held-out pairs.",
        "attempts": "Rules that an episode may write; at most 256. The default is 16 for an "
        "endless task, and 32 for another.",
        "grammars": "The number of problems, unless the task is endless.",
        "examples": "Training pairs in each problem; at most 100,000. The default is 60 for an "
        "endless task, and 200 for another.",
        "sub_phrases": "Whether a random grammar's pairs include the phrases that they call.",
        "words_given": "An endless grammar starts with the rules for its words. They are then "
        "never a target example, so an agent with a memory cannot fill in what `withheld` hides.",
        "nested": "With `cursor=False`, adds actions that keep a variable to a class and nest "
        "calls. `examples/play_pcfg_set.py` writes PCFG SET's grammar with them.",
    },
)
