"""The pages of rule search and grammar induction."""

import numpy as np

from ggr_gym.envs.core.page_layout import Action, Family, Key, Layout
from ggr_gym.envs.grammar_induction import moves as growing
from ggr_gym.envs.rule_writing import cursor, items
from ggr_gym.envs.rule_writing.base import RuleWriting
from ggr_gym.envs.rule_writing.spans import actions, hints
from ggr_gym.envs.rule_writing.spans import observation as observing

_SPAN_VERBS = {
    actions.KEEP: ("keep", "The next input token stays in the pattern."),
    actions.WORD: (
        "word",
        "The next token becomes a variable of class i. Class 0 has every token.",
    ),
    actions.PHRASE: ("phrase", "The next i + 1 tokens become one variable."),
    actions.CALL: ("call", "Adds variable or input word i to a call of T, and closes the call."),
    actions.EXTEND: ("extend", "The same, but the call stays open for more symbols."),
    actions.WRITE: ("write", "Writes variable or output token i, outside any call."),
    actions.NARROW: ("narrow", "Keeps the last variable to tokens of class i + 1."),
    actions.NEST: ("nest", "Adds T of variable i to a call, which stays open."),
    actions.SHUT: ("shut", "Closes a call that ends in a nested one."),
    actions.END: ("end", "Finishes the rule."),
}
_CURSOR_VERBS = {
    items.KEEP: ("keep", "The input token at the cursor stays in the pattern."),
    items.START: ("start", "The input token starts a new variable."),
    items.GROW: ("grow", "The input token joins the variable just before it."),
    items.WRITE: ("write", "Writes the output token at the cursor as it is."),
    items.CALL: (
        "call",
        "Writes T of variable i. The cursor moves over what the data gives for that variable's "
        "value, whether or not that pair is shown.",
    ),
    items.COPY: (
        "copy",
        "Writes variable i itself. It is legal if the task's inputs and outputs share a token.",
    ),
    items.CALL_PAIR: (
        "call pair",
        "Writes a call of several symbols, such as `T($x $y)`: the input of shown pair i, with "
        "the longest variable that fits at each place. It must hold a variable, be shorter than "
        "the pattern, and be no span of the target example.",
    ),
    items.WORD: ("word", "The input token becomes a variable of class i. Class 0 has every token."),
}
_OUTPUTS = Key("The output of each of those pairs.")
_PROGRESS = Key(
    "The grammar so far.",
    {
        growing.ERROR: ("error", "Its error on the training pairs."),
        growing.ATTEMPTS_LEFT: ("attempts_left", "The share of the attempts that is left."),
    },
)
_SPAN_KEYS = {
    "inputs": Key(
        "Row 0 is the target example's input, and the others are those of other training pairs."
    ),
    "outputs": _OUTPUTS,
    "rule": Key(
        "The pattern and then the right side, so far. Variable n is −3 − n. −1 opens a call, and "
        "−2 closes it."
    ),
    "actions": Key(
        "A row for each action.",
        {
            0: ("verb", "0 keep, 1 word, 2 phrase, 3 call, 4 extend, 5 write, 6 end."),
            1: ("operand", "Its class or length, or its symbol as `rule` numbers it."),
        },
    ),
    "status": Key(
        "The rule so far.",
        {
            observing.UNREAD: ("unread", "Input tokens that are not yet in the pattern."),
            observing.VARIABLES: ("variables", "Variables in the pattern."),
            observing.SYMBOLS: ("symbols", "Symbols on the right side."),
            observing.CALL_SYMBOLS: ("call_symbols", "Symbols in the open call."),
            observing.ENDS_IN_VARIABLE: ("ends_in_variable", "1 if the last symbol is a variable."),
        },
    ),
    "hints": Key(
        "A row for each legal action. A column means one thing for a span of the input, while the "
        "pattern is made, and another for an item of the right side.",
        {
            hints.KNOWN: ("known", "Span or item: the data has its output."),
            hints.FITS: (
                "fits",
                "Span: its output occurs in the target example's. Item: its output comes next "
                "there. For `end`: the target example's output is complete.",
            ),
            hints.SHARE: (
                "share",
                "Span: the share of the target example's output that it explains. Item: its share "
                "of the rest of that output.",
            ),
            hints.SIZE: ("size", "Span: its share of the input. Item: 1 − 1/√(tokens written)."),
            hints.MAXIMAL: (
                "maximal_or_general",
                "Span: no longer span around it fits. Item: how much of it is variables.",
            ),
            hints.IN_PIECE: (
                "in_piece_or_unused",
                "Span: the best share of a longer known input that holds it. Item: it is a "
                "variable that the right side has not used.",
            ),
            hints.COPIED: (
                "copied_or_in_pattern",
                "Span: the share of the output that is a copy of it. Item: it is in the pattern.",
            ),
            hints.SWAPS: (
                "swaps_or_brief",
                "For `keep`: 1 − 1/n, where n known inputs are the target example with any token "
                "in this place. Item: 1 over the symbols of its call.",
            ),
            hints.NEXT_FITS: ("next_fits", "Span: one that starts right after it fits."),
        },
    ),
    "progress": _PROGRESS,
}
_CURSOR_KEYS = {
    "inputs": Key(
        "Row 0 is the target example's input. The other rows are pairs chosen by their inputs "
        "alone: spans of the target example, then inputs that it holds with gaps, then inputs "
        "that share its tokens."
    ),
    "outputs": _OUTPUTS,
    "roles": Key("For each input token: 0 ahead of the cursor, 1 kept, 3 + k in variable k."),
    "sources": Key(
        "For each output token: 0 ahead of the cursor, 1 written, 2 from a pair, 3 + k from "
        "variable k."
    ),
    "spans": Key(
        "A row for each variable.",
        {0: ("start", "Its place in the input."), 1: ("length", "Its tokens; 0 if it is unused.")},
    ),
    "classes": Key("For each class, whether the input token at the cursor is in it."),
    "cursor": Key(
        "How far the rule has come.",
        {
            cursor.READ: ("read", "Input tokens behind the cursor."),
            cursor.WRITTEN: ("written", "Output tokens behind the cursor."),
            cursor.VARIABLES: ("variables", "Variables in the pattern."),
        },
    ),
    "hints": Key(
        "A row for each action.",
        {
            cursor.IS_LEGAL: ("is_legal", "The mask."),
            cursor.FITS: ("fits", "Whether the next column is above 0."),
            cursor.SHARE: (
                "share",
                "Over the input: the most of the output that a known span of this variable "
                "explains. Over the output: what this item explains of the rest.",
            ),
        },
    ),
    "progress": _PROGRESS,
}


def _layout(dynamics: RuleWriting) -> Layout:
    if "cursor" in dynamics.observation:
        verbs, keys = _CURSOR_VERBS, _CURSOR_KEYS
        about = (
            "A cursor crosses the target example's input, and then its output. The rule is "
            "finished at the output's end. An item that does not give the next output tokens "
            "fails the rule."
        )
    else:
        verbs, keys = _SPAN_VERBS, _SPAN_KEYS
        about = (
            "The first three verbs read the target example's input from the left, and make the "
            "pattern. The others write the right side. Variables come first among a verb's "
            "symbols."
        )
    counts = np.bincount(dynamics.actions[:, 0], minlength=len(verbs))
    return Layout(
        f"{about} i counts from 0 within a range.",
        [Action(name, counts[v], text) for v, (name, text) in verbs.items() if counts[v]],
        "Tokens are numbered from 1 as they first appear, and 0 pads.",
        keys,
    )


_ARGUMENTS = {
    "tokens": "How a file's text is split: `words`, `characters`, or as in `characters:words`.",
    "classes": 'Classes of tokens for variables, such as `{"side": ["left", "right"]}`.',
    "noise": "The share of a random grammar's training outputs that get one wrong token.",
    "max_input": "Tokens in a target example's input; at most 64. The default is 10 for an "
    "endless task, and 12 for another. Longer pairs still count in the reward.",
    "max_output": "Tokens in a target example's output; at most 512. The default is 20, or else "
    "48.",
    "max_variables": "Variables in a rule; at most 8.",
    "max_symbols": "Symbols on a rule's right side; at most 256.",
    "max_words": "Input words on offer; at most 128.",
    "max_literals": "Output tokens on offer; at most 128.",
    "pairs": "Pairs that are shown beside the target example; at most 16. `None` is 3 with the "
    "cursor's hints, and otherwise 8.",
    "cursor": "`False` gives the span actions, and by default the task `random`. The arguments "
    "`withheld`, `hint_reward` and `progress_reward` need the cursor.",
    "progress_reward": "Each call or copy also earns this times the share of the target example's "
    "output that it explains. All of that is taken back if the rule comes to nothing. It needs no "
    "hints.",
    "withheld": "The chance that each span of the target example is left out of the pairs shown.",
    "hint_reward": "Each action also earns this times its `share` hint. Without it, agents that "
    "ignore masks settle on variables of one word. With hints and the cursor, the default is 0.1 "
    "for rule search under the `generality` reward, and 0.5 for grammars. Otherwise it is 0.",
    "primitives": "An endless grammar's words with an output of their own, from 3 to 8: a number, "
    "or a list to draw from.",
    "operators": "Its operators, from 1 to 6, given in the same way.",
    "modifiers": "The chance that it has words like SCAN's `left` and `around`.",
    "idioms": "The chance that one of its primitives has two words.",
}
_TASK = (
    "`endless`, the default: a new random grammar for each problem. `random`: a pool of larger "
    "ones. Or a built-in language, a pairs or machine file, a `Transduction` or a `Transducer`."
)

RULE_SEARCH = Family(
    "An episode builds one rule, such as `T($x twice) = T($x) T($x)`, for a task's training "
    "pairs. It starts from one of them, the *target example*. The agent turns spans of its input "
    "into variables, and then writes the rule's right side.",
    _layout,
    rewards={
        "default": "At the end, g · (1 − ρ)⁴. Each action also earns 0.1 times its `share` hint.",
        "Easy": "At the end, g · (1 − ρ)⁴. Each action also earns 0.1 times its `share` hint.",
        "Medium": "At the end, the `generality` reward: g · (1 − ρ)⁴.",
        "Hard": "At the end, the `generality` reward: g · (1 − ρ)⁴, on the withheld pairs too.",
    },
    reward="""The default reward follows from the paper's Err_β in two steps. Err_β adds up how far
        a rule's output is from the true one, over all its instances, so it is 0 for a rule that
        the data never tests. Dividing it by the error of writing nothing gives ρ, which runs from
        0 for a rule that is always right to 1. The rule then earns (1 − ρ)⁴ times its generality
        g = log(inputs that it gets right) / log(pairs). So the best rule has an Err_β of 0 and
        holds widely. Memorising earns 0, as does a failed rule: if failing cost more, a learner
        would stop trying variables.

        | `reward` | At the end |
        |---|---|
        | `generality` | g · (1 − ρ)⁴ |
        | `err` | −Err_β, with the weights of `beta`. |
        | `relative` | −ρ + g · (1 − ρ)⁴ − 0.002 · symbols, with 1 added to both counts of g. |

        Under the last two, a failed rule earns less than any finished one. The generality counts
        distinct inputs, since a count of assignments would pay for splitting a variable.""",
    end="""An episode ends when the rule is finished or fails. With `forgiving=False` a masked
        action ends it too, and earns 1 less than the worst rule can.""",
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
        **_ARGUMENTS,
        "task": f"{_TASK} A function is tabulated once, on its 5,000 shortest inputs.",
        "split": "`train`, `validation` or `test`. Random grammars differ by split. One task's "
        "target examples are divided 8 : 1 : 1, and its held-out pairs are never used.",
        "reward": "`generality`, `err` or `relative`.",
        "beta": "The β of Err_β. The higher it is, the less long instances weigh.",
        "equal_length": "A call may have as many symbols as the pattern, and not only fewer.",
        "grammars": "The size of the `random` pool.",
        "examples": "The pairs of an endless grammar, from 30 to 2,000.",
    },
)
GRAMMAR_INDUCTION = Family(
    "An episode builds a grammar for a task's training pairs, rule after rule. Each rule is about "
    "one pair, the *target example*: of those that the grammar gets wrong, the least tried, and "
    "of those the shortest. A finished rule goes to the place in the grammar where it leaves the "
    "least error, or in front if it has no variable. It is dropped if it does not derive its "
    "target example, or lowers no error.",
    _layout,
    rewards={
        "default": "Each rule earns 10 · (the fall in the error), and each action 0.5 times its "
        "`share` hint.",
        "Easy": "Each rule earns 10 · (the fall in the error), and each action 0.5 times its "
        "`share` hint.",
        "Medium": "Each rule earns 10 · (the fall in the error).",
        "Hard": "Each rule earns 10 · (the fall in the error), on the withheld pairs too.",
    },
    reward="""Each finished rule earns 10 · (the fall in the error), and a failed rule only uses an
        attempt. With `cursor=False` it earns 100 · (the fall in the error) − 0.01 · symbols.

        The error is a mean over the training pairs. A pair with no derivation has 1, as has one
        that takes over about 5,000 steps. Any other has three times its edit distance over the
        output's length, at most 1. Without that factor, a policy learns to give one constant
        answer. The pairs weigh equally, since with the weights of Err_β, memorising `walk twice`
        would pay more than the whole rule for `and`.""",
    end="""An episode ends when its attempts are used, or no mistake is left that fits the sizes.
        With `forgiving=False` a masked action ends it too, and earns less than any episode can.""",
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
        **_ARGUMENTS,
        "task": f"{_TASK} One task's problems are samples of its pairs, with a like share of each "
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
