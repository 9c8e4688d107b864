"""The tables of the reference page. Its prose is the docstring of `OpenCascades`."""

from typing import Any

from ggr_gym.envs.core.page_layout import ABOUT_RANGES, Action, Key, Layout, Tables, numbered
from ggr_gym.envs.open_cascades import state


def _layout(dynamics: Any) -> Layout:
    actions = [
        Action("apply", state.OFFERED, "Adds proposal i to the cascade."),
        Action(
            "end", 1, "Ends the side that is being spelled. After the second, the rule is added."
        ),
        Action(
            "spell",
            dynamics.source.problems.letters,
            "Adds letter i + 1 to that side. A third letter ends it.",
        ),
    ]
    rule = "Three letters to replace, and three to put in their place."
    status = numbered(
        ("used", "Rules so far."),
        ("left", "Rules that may still be added."),
        ("side", "1 while a rule's second side is being spelled."),
        ("edits", "The sum of the words' edit distances from their outputs."),
        ("wrong", "Words that are not yet their output."),
        ("runs", "Unbroken runs of those edits."),
    )
    hints = numbered(
        ("is_legal", "The mask."),
        ("spells", "1 for `end` and `spell`, which have no further hints."),
        ("source_size", "Letters that the proposal replaces."),
        ("target_size", "Letters that it writes."),
        ("changed", "Words that it changes."),
        ("worsened", "Those that it takes further from their output."),
        ("edits", "What it adds to `edits` of `status`."),
        ("wrong", "What it adds to `wrong`."),
        ("runs", "What it adds to `runs`."),
    )
    keys = {
        "inputs": Key("A row for each pair."),
        "outputs": Key("What each should become."),
        "words": Key("What each has become so far."),
        "rules": Key(f"The cascade so far, and the rule that is being spelled. {rule}"),
        "proposals": Key(
            "Rules that bring some word nearer to its output, in the order of their finding. If "
            "there are too many, those that lower `edits` + `wrong` + `runs` most."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = "Any rule can be spelled. One that would make a word pass `width` does nothing."
    return Layout(about, actions, "Letters are numbered from 1, and 0 pads.", keys)


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "Every pair fits.",
        "score": "1 if every pair fits, and otherwise 0.",
        "held_out_accuracy": "The share of 100 new words that come out as the hidden rules say.",
    },
    arguments={
        "task": "`endless`, or a list of your own problems, each a list of pairs of strings. Those "
        "are the same in every split, and have no expert and no held-out words.",
        "width": "The most letters of a word, at any point; at most 64.",
        "pairs": "At most 200. An input has 2 to 6 letters.",
        "rules": "Those of the hidden cascade, and those allowed; at most 50. More are harder. "
        f"{ABOUT_RANGES}",
        "letters": "The size of the alphabet, from 3 to 52. With fewer, rules interact more.",
    },
)
