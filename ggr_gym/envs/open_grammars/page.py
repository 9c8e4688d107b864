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
            "The selected operator gets shape i. A new one is tried last, and writes its parts and "
            "its word's output in their order.",
        ),
        Action("select", rows, "Selects row i."),
        Action(
            "append",
            table.SYMBOLS + dynamics.source.symbols,
            "Appends item i to the selected right side.",
        ),
    ]
    shapes = ", ".join(f"{n} `{each}`" for n, each in enumerate(table.PATTERNS) if each)
    items = "0 `T($x)`, 1 `T($y)`, 2 `$x`, 3 `$y`, or 4 + a symbol."
    rule = numbered(
        ("shape", f"0 unused, {shapes}. w is the row's word, and a capital is one of the class."),
        ("rank", "Operators are tried in this order, and then the last row."),
        ("in_class", "For a word alone, 1 if it is in the class."),
        ("size", "The items of the right side."),
        *((f"item_{n}", "The next item." if n else items) for n in range(table.MOST_ITEMS)),
    )
    status = numbered(
        ("left", "Steps that are left."),
        ("selected", "The row that edits by hand apply to."),
        ("wrong", "Pairs that do not fit."),
        ("error", "Their part of the description length."),
        ("size", "The grammar's symbols."),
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
        "inputs": Key("A row for each pair."),
        "outputs": Key("The output of each."),
        "grammar": Key(
            "Three rows for each word: the word alone, and two uses as an operator. The last row "
            "is `T($x $y)`. At first no word writes anything.",
            rule,
        ),
        "proposals": Key(
            "Revised grammars, one below the other. Each step draws up to 32 random revisions, "
            "and offers those that are not far worse."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = "Words are numbered from 0, the other output symbols follow them, and −1 pads."
    return Layout("Edits by hand reach any grammar.", actions, about, keys)


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "Every pair fits.",
        "score": "Exact match on 32 new inputs, with two operators more.",
    },
    arguments={
        "split": "`train`, `validation`, `test` or `novel`.",
        "words": "The most primitives, and the most operator words; from 3 to 32. There are at "
        f"least two thirds as many of each. {ABOUT_RANGES}",
        "pairs": "From twice `words` to 256. "
        "If only `words` is set, there are four times as many or more.",
        "depth": "An input has this many operators or one more; at most 16. More are harder.",
        "steps": "The most in an episode.",
    },
)
