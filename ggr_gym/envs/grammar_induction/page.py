"""The tables of the reference page. Its prose is the docstring of `GrammarInduction`."""

from ggr_gym.envs.core.page_layout import Key, Layout, Tables
from ggr_gym.envs.grammar_induction import state
from ggr_gym.envs.rule_writing.base import RuleWriting
from ggr_gym.envs.rule_writing.page import ARGUMENTS, GUIDANCE, TASK, layout

_FINISHED = "Each finished rule earns ten times the amount by which it lowers the grammar's error."
_GUIDED = f"{_FINISHED} {GUIDANCE}"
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
        "is_success": "The grammar gets every training pair right.",
        "train_accuracy": "The share of the training pairs that it gets right.",
        "held_out_accuracy": "The share of the held-out pairs that it gets right. No observation "
        "or reward depends on those. An endless problem has 10 to 20 of them, up to three times as "
        "long as its training pairs. Another task has 50, and the value is 0 if it has none to "
        "spare.",
        "score": "The same as `held_out_accuracy`.",
        "relative_err": "The grammar's error on the training pairs, as defined above.",
        "rules": "The number of rules in the grammar.",
    },
    arguments={
        **ARGUMENTS,
        "task": f"{TASK} With one data set, each problem is a sample of its pairs, in which "
        "every length has a like share.",
        "split": "`train`, `validation` or `test`. The samples of one data set may overlap between "
        "splits. But the `test` split of a built-in language is scored on that language's own "
        "held-out pairs.",
        "attempts": "How many rules an episode may write, up to 256. The default is 16 for an "
        "endless task, and 32 for any other.",
        "grammars": "The number of problems, unless the task is endless.",
        "examples": "The number of training pairs in each problem, up to 100,000. The default is "
        "60 for an endless task, and 200 for any other.",
        "sub_phrases": "Whether the pairs of a random grammar also show the phrases that its "
        "inputs are built from.",
        "words_given": "Whether an episode of an endless task starts with the rules for single "
        "words already written. Those words are then never a target example, so an agent with a "
        "memory cannot use them to fill in what `withheld` hides.",
        "nested": "With `cursor=False`, this adds actions that restrict a variable to a class, and "
        "that nest calls. `examples/play_pcfg_set.py` uses them to write the grammar of PCFG SET.",
    },
)
