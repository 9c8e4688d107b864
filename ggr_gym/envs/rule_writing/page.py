"""The tables that the reference pages of rule search and grammar induction share."""

import numpy as np

from ggr_gym.envs.core.page_layout import Action, Key, Layout
from ggr_gym.envs.rule_writing import cursor, items
from ggr_gym.envs.rule_writing.base import RuleWriting
from ggr_gym.envs.rule_writing.spans import actions, hints, observation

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
            observation.UNREAD: ("unread", "Input tokens that are not yet in the pattern."),
            observation.VARIABLES: ("variables", "Variables in the pattern."),
            observation.SYMBOLS: ("symbols", "Symbols on the right side."),
            observation.CALL_SYMBOLS: ("call_symbols", "Symbols in the open call."),
            observation.ENDS_IN_VARIABLE: (
                "ends_in_variable",
                "1 if the last symbol is a variable.",
            ),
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
}


def layout(dynamics: RuleWriting) -> Layout:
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


ARGUMENTS = {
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
    "progress_reward": "Each call or copy is advanced this times the share of the target example's "
    "output that it explains. It needs no hints. Rule search takes that back if the rule comes to "
    "nothing, and grammar induction at the end of every rule.",
    "withheld": "The chance that each span of the target example is left out of the pairs shown.",
    "hint_reward": "An action earns this times its `share` hint, which is settled when the rule "
    "ends. Without it, agents that ignore masks settle on variables of one word. With hints "
    "and the cursor, the default is 0.2 for rule search under the `generality` reward, and 0.5 for "
    "grammars. Otherwise it is 0.",
    "primitives": "An endless grammar's words with an output of their own, from 3 to 8: a number, "
    "or a list to draw from.",
    "operators": "Its operators, from 1 to 6, given in the same way.",
    "modifiers": "The chance that it has words like SCAN's `left` and `around`.",
    "idioms": "The chance that one of its primitives has two words.",
}
TASK = (
    "`endless`, the default: a new random grammar for each problem. `random`: a pool of larger "
    "ones. Or a built-in language, a pairs or machine file, a `Transduction` or a `Transducer`."
)
