"""The tables of the reference page. Its prose is the docstring of `OpenCascades`."""

from typing import Any

from ggr_gym.envs.core.page_layout import ABOUT_RANGES, Action, Key, Layout, Tables, numbered
from ggr_gym.envs.open_cascades import state


def _layout(dynamics: Any) -> Layout:
    actions = [
        Action("apply", state.OFFERED, "Adds proposal i to the cascade."),
        Action(
            "end",
            1,
            "Ends the side of the rule that is being spelled. After the second side, the "
            "rule is added.",
        ),
        Action(
            "spell",
            dynamics.source.problems.letters,
            "Adds letter i + 1 to the side that is being spelled. A side ends by itself at "
            "its third letter.",
        ),
    ]
    rule = (
        "Each rule has three places for the letters that it replaces, and three for those that "
        "it writes."
    )
    status = numbered(
        ("used", "Rules so far."),
        ("left", "Rules that may still be added."),
        ("side", "1 while a rule's second side is being spelled."),
        ("edits", "The sum of the words' edit distances from their outputs."),
        ("wrong", "Words that are not yet their output."),
        ("runs", "The number of unbroken runs of those edits."),
    )
    hints = numbered(
        ("is_legal", "1 if the action is legal."),
        ("spells", "1 for `end` and `spell`, which have no further hints."),
        ("source_size", "Letters that the proposal replaces."),
        ("target_size", "Letters that it writes."),
        ("changed", "Words that it changes."),
        ("worsened", "Words that it takes further from their outputs."),
        ("edits", "What it adds to `edits` of `status`."),
        ("wrong", "What it adds to `wrong`."),
        ("runs", "What it adds to `runs`."),
    )
    keys = {
        "inputs": Key("The input word of each pair."),
        "outputs": Key("What each word should become."),
        "words": Key("What each word has become so far."),
        "rules": Key(f"The cascade so far, and the rule that is being spelled. {rule}"),
        "proposals": Key(
            "Rules that would bring some word nearer to its output, in the order in which "
            "they were found. If there are too many, it has those that most lower the sum "
            "of `edits`, `wrong` and `runs`."
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    about = (
        "The agent can also spell out any rule that is not proposed. A rule does nothing if it "
        "would make a word longer than `width`."
    )
    return Layout(about, actions, "Letters are numbered from 1, and 0 is padding.", keys)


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
        "width": "The most letters that a word may have at any point, up to 64.",
        "pairs": "The number of pairs, up to 200. An input has 2 to 6 letters.",
        "rules": "The number of rules in the hidden cascade, up to 50. The agent may use as many. "
        "More rules are harder. "
        f"{ABOUT_RANGES}",
        "letters": "The size of the alphabet, from 3 to 52. With fewer, rules interact more.",
    },
)
