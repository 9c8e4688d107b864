"""The tables of the reference page. Its prose is the docstring of `OpenGrammars`."""

from typing import Any

from ggr_gym.envs.core.page_layout import (
    ABOUT_RANGES,
    LEGAL_COLUMN,
    Action,
    Key,
    Layout,
    Tables,
    numbered,
)
from ggr_gym.envs.open_grammars import state
from ggr_gym.rules.grammar_tables import table


def _layout(dynamics: Any) -> Layout:
    rows = dynamics.state.grammars.shape[1]
    actions = [
        Action("wait", 1, "Changes nothing."),
        Action("stop", 1, "Ends the episode. It is legal when every pair fits."),
        Action("accept", state.OFFERED, "Proposal i becomes the grammar."),
        Action("empty", 1, "Empties the right side of the selected row."),
        Action("promote", 1, "The selected operator is tried before all others."),
        Action("toggle", 1, "The selected word joins the class, or leaves it."),
        Action(
            "reshape",
            table.OPERATOR_SHAPES,
            "The selected operator gets shape i, which is a kind of pattern. If the "
            "operator is new, it is tried after the others. It then starts by writing the "
            "outputs of its variables and of its word, in the pattern's order.",
        ),
        Action("select", rows, "Selects row i."),
        Action(
            "append",
            table.SYMBOLS + dynamics.source.symbols,
            "Appends item i to the selected right side.",
        ),
    ]
    shapes = ", ".join(f"{n} `{each}`" for n, each in enumerate(table.PATTERNS) if each)
    items = (
        "The first item of the right side. It is 0 for `T($x)`, 1 for `T($y)`, 2 for `$x`, 3 "
        "for `$y`, and 4 + s for the symbol s."
    )
    rule = numbered(
        (
            "shape",
            f"The rule's pattern: 0 if the row is unused, {shapes}. Here w is the row's word, "
            "x and y are any phrases, and a capital letter is one word of the class.",
        ),
        (
            "rank",
            "The rule's place in the order in which operators are tried. The last row comes "
            "after them all.",
        ),
        ("in_class", "For a word alone, 1 if it is in the class."),
        ("size", "The number of items on the right side."),
        *((f"item_{n}", "The next item." if n else items) for n in range(table.MOST_ITEMS)),
    )
    status = numbered(
        ("left", "Steps that are left."),
        ("selected", "The row that edits by hand apply to."),
        ("wrong", "Pairs that do not fit."),
        ("error", "What the wrong pairs add to the description length."),
        ("size", "The number of symbols in the grammar."),
    )
    hints = numbered(
        LEGAL_COLUMN,
        ("waits", "1 for `wait`."),
        ("stops", "1 for `stop`."),
        ("by_hand", "1 for the actions after `accept`, which have no further hints."),
        ("change", "What a proposal adds to the description length."),
        ("growth", "What it adds to `size`."),
        ("mended", "Pairs that it makes right."),
        ("spoilt", "Pairs that it makes wrong."),
        ("new_rules", "Operators that it adds."),
    )
    keys = {
        "inputs": Key("The input of each pair."),
        "outputs": Key("The output of each pair."),
        "grammar": Key(
            "The grammar, as a table with one rule in each row. Each word has three rows: "
            "one for the word alone, and two for its uses as an operator. The last row is "
            "the rule for `T($x $y)`. At the start, no word writes anything.",
            rule,
        ),
        "proposals": Key(
            "The revised grammars that are on offer, as such tables, one below the other. "
            "At each step the environment draws up to 32 random revisions, and offers "
            "those that are not far worse than the present grammar."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = "Words are numbered from 0, and the other output symbols follow them. −1 is padding."
    return Layout(
        "The actions after `accept` edit the grammar by hand, one row of its table at a time. "
        "They can reach any grammar.",
        actions,
        about,
        keys,
    )


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "Every pair fits.",
        "score": "The share of 32 new inputs whose output is exactly right. Each has two more "
        "operators than the training inputs.",
    },
    arguments={
        "split": "`train`, `validation`, `test` or `novel`.",
        "words": "The most words that have an output of their own, and also the most operator "
        "words, from 3 to 32. A grammar has at least two thirds of that number of each kind. "
        f"{ABOUT_RANGES}",
        "pairs": "The number of pairs, from twice `words` up to 256. If you set only `words`, "
        "there are at least four times as many pairs.",
        "depth": "An input has this many operators, or one more. It may be up to 16, and more is "
        "harder.",
        "steps": "The most steps in an episode.",
    },
)
