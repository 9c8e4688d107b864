"""The tables that the reference pages of rule search and grammar induction share."""

import numpy as np

from ggr_gym.envs.core.page_layout import ABOUT_INDICES, Action, Key, Layout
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
    actions.EXTEND: (
        "extend",
        "Adds variable or input word i to a call of T, and leaves the call open for more symbols.",
    ),
    actions.WRITE: ("write", "Writes variable or output token i, outside any call."),
    actions.NARROW: ("narrow", "Restricts the last variable to the tokens of class i + 1."),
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
        "Writes T of variable i. The cursor moves past the output that the data gives for "
        "that variable's value, whether or not the agent is shown that pair.",
    ),
    items.COPY: (
        "copy",
        "Writes variable i itself. It is legal if the task's inputs and outputs share a token.",
    ),
    items.CALL_PAIR: (
        "call pair",
        "Writes a call of several symbols, such as `T($x $y)`. The call is made from the "
        "input of shown pair i, by putting in the longest variable that fits at each "
        "place. It must hold a variable, be shorter than the pattern, and not be a span of "
        "the target example.",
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
        "The rule so far, with the pattern first and then the right side. Variable n is −3 "
        "− n. The code −1 opens a call, and −2 closes it."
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
        "A row for each legal action. While the pattern is made, an action concerns a span "
        "of the input. After that it concerns an item of the right side. Most columns have "
        "one meaning for each case.",
        {
            hints.KNOWN: ("known", "1 if the data has the output of the span or the item."),
            hints.FITS: (
                "fits",
                "For a span, 1 if its output occurs in the target's output. For an item, 1 "
                "if its output comes next there. For `end`, 1 if the target's output is "
                "complete.",
            ),
            hints.SHARE: (
                "share",
                "For a span, the share of the target's output that it explains. For an "
                "item, its share of the output that is left.",
            ),
            hints.SIZE: (
                "size",
                "For a span, its share of the input. For an item that writes n tokens, 1 − 1/√n.",
            ),
            hints.MAXIMAL: (
                "maximal_or_general",
                "For a span, 1 if no longer span around it fits. For an item, how much of "
                "it is variables.",
            ),
            hints.IN_PIECE: (
                "in_piece_or_unused",
                "For a span, the best `share` of a longer known input that holds it. For "
                "an item, 1 if it is a variable that the right side has not used yet.",
            ),
            hints.COPIED: (
                "copied_or_in_pattern",
                "For a span, the share of the output that is a copy of it. For an item, 1 "
                "if it occurs in the pattern.",
            ),
            hints.SWAPS: (
                "swaps_or_brief",
                "For `keep`, it is 1 − 1/n, where n known inputs equal the target's input "
                "if this token may be any. For an item, it is 1 divided by the number of "
                "symbols in its call.",
            ),
            hints.NEXT_FITS: (
                "next_fits",
                "For a span, 1 if a span that starts right after it fits.",
            ),
        },
    ),
}
_CURSOR_KEYS = {
    "inputs": Key(
        "Row 0 is the target example's input. The other rows are the inputs of related "
        "pairs. Spans of the target's input come first, then inputs that it holds with "
        "gaps, and then inputs that share its tokens. Their outputs play no part in that "
        "choice."
    ),
    "outputs": _OUTPUTS,
    "roles": Key(
        "What has become of each input token. It is 0 ahead of the cursor, 1 if the token "
        "stays in the pattern, and 3 + k if it is part of variable k."
    ),
    "sources": Key(
        "What has written each output token. It is 0 ahead of the cursor, 1 for `write`, 2 "
        "for `call pair`, and 3 + k for a call or a copy of variable k."
    ),
    "spans": Key(
        "A row for each variable.",
        {
            0: ("start", "Its place in the input."),
            1: ("length", "Its number of tokens, or 0 if it is unused."),
        },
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
            cursor.IS_LEGAL: ("is_legal", "1 if the action is legal."),
            cursor.FITS: ("fits", "1 if `share` is above 0."),
            cursor.SHARE: (
                "share",
                "The share of the target's output that the action could explain. For an "
                "action on the input, take each span that the variable could become, and "
                "whose output the data has. The hint is the most that copies of such an "
                "output cover. For a call or a copy, it is the share of the remaining "
                "output that the action writes.",
            ),
        },
    ),
}


def layout(dynamics: RuleWriting) -> Layout:
    if "cursor" in dynamics.observation:
        verbs, keys = _CURSOR_VERBS, _CURSOR_KEYS
        about = (
            "A cursor moves along the target example's input, while the pattern is made, "
            "and then along its output, while the right side is written. The rule is "
            "finished when the cursor reaches the end of the output. If an action writes "
            "something other than the next output tokens, the rule fails."
        )
    else:
        verbs, keys = _SPAN_VERBS, _SPAN_KEYS
        about = (
            "The first three kinds of action read the target example's input from the "
            "left, and make the pattern. The others write the right side. Within each "
            "kind, the variables come before the words."
        )
    counts = np.bincount(dynamics.actions[:, 0], minlength=len(verbs))
    return Layout(
        f"{about} {ABOUT_INDICES}",
        [Action(name, counts[v], text) for v, (name, text) in verbs.items() if counts[v]],
        "Tokens are numbered from 1 in the order in which they first appear, and 0 is padding.",
        keys,
    )


ARGUMENTS = {
    "tokens": "How the text of a file is split into tokens: `words`, `characters`, or one for each "
    "side, as in `characters:words`.",
    "classes": 'Classes of tokens that a variable may be restricted to, such as `{"side": ["left", '
    '"right"]}`.',
    "noise": "The share of a random grammar's training outputs that get one wrong token.",
    "max_input": "The most tokens in a target example's input, up to 64. The default is 10 for an "
    "endless task, and 12 for any other. Longer pairs are never the target, but they still count "
    "in the reward.",
    "max_output": "The most tokens in a target example's output, up to 512. The default is 20 for "
    "an endless task, and 48 for any other.",
    "max_variables": "The most variables in a rule, up to 8.",
    "max_symbols": "The most symbols on a rule's right side, up to 256.",
    "max_words": "The most different words in a target example's input, up to 128. The span "
    "actions have one action for each.",
    "max_literals": "The most different tokens in a target example's output, up to 128.",
    "pairs": "How many pairs are shown beside the target example, up to 16. The default is 3 with "
    "both the cursor and hints, and otherwise 8.",
    "cursor": "With `False`, the agent has the span actions in place of the cursor, and the "
    "default task is `random`. The arguments `withheld`, `hint_reward` and `progress_reward` need "
    "the cursor.",
    "progress_reward": "Each call or copy earns this much, times the share of the target's output "
    "that it explains. It needs no hints. Rule search takes this reward back if the rule comes to "
    "nothing, and grammar induction takes it back at the end of every rule.",
    "withheld": "The chance that a pair is hidden from the agent, if its input is a span of the "
    "target example.",
    "hint_reward": "Each action earns this much, times its hint `share`. The section on the reward "
    "says how that is settled when the rule ends. Without it, agents that ignore masks learn only "
    "variables of one word. With hints and the cursor, the default is 0.2 for rule search under "
    "the `generality` reward, and 0.5 for grammars. Otherwise it is 0.",
    "primitives": "How many words of an endless grammar have an output of their own, as `walk` "
    "does. Give a number from 3 to 8, or a list of such numbers to draw from.",
    "operators": "How many of its words change or combine phrases, as `twice` and `and` do. Give a "
    "number from 1 to 6, or a list of such numbers.",
    "modifiers": "The chance that an endless grammar has words like SCAN's `left` and `around`.",
    "idioms": "The chance that an endless grammar has an idiom, which is two words with one output "
    "of their own.",
}
TASK = (
    "The default, `endless`, makes a new random grammar for each problem, and `random` is "
    "a fixed pool of larger grammars. You can also give a built-in language, a file of "
    "pairs or of a machine, a `Transduction` or a `Transducer`."
)
GUIDANCE = (
    "On the way, an action also earns something for following the hints. That is settled when the "
    "rule ends, so the reward of a single step can be negative even under good play."
)
