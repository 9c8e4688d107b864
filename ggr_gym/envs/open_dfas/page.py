"""The tables of the reference page. Its prose is the docstring of `OpenDFAs`."""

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
from ggr_gym.envs.open_dfas import state


def _layout(dynamics: Any) -> Layout:
    choices = dynamics.source.most_states + 1
    actions = [
        Action("keep", 1, "The heaviest frontier state becomes a state of the DFA."),
        Action("merge", choices - 1, "It is merged into kept state i."),
        Action(
            "others",
            (state.OFFERED - 1) * choices,
            "The same, for each further row of `frontier`.",
        ),
    ]
    arcs = numbered(
        ("a", "The kept state that the first letter leads to; −2 for a frontier state; or −1."),
        ("b", "The same for the second letter."),
        ("label", "1 accepts, 0 rejects, and −1 is unknown."),
    )
    status = numbered(
        ("steps", "Actions so far."),
        ("kept", "States so far."),
        ("merged", "Strings that have been merged with another."),
        ("accepted", "Strings with the label 1."),
    )
    hints = numbered(
        LEGAL_COLUMN,
        ("keeps", "1 if it keeps."),
        ("accepts", "Accepted strings that the merge joins with another."),
        ("rejects", "Rejected strings that it joins."),
        ("overlap", "Nodes that it joins."),
        ("weight", "Strings that pass through the frontier state."),
        ("choices", "That state's legal merges."),
        ("lead", "`accepts` + `rejects`, less that of the state's best other merge."),
        ("arrivals", "Arcs that already lead to the kept state."),
    )
    frontier = numbered(("state", "The kept state before it, or −1."), ("letter", "0 or 1."))
    keys = {
        "strings": Key("A row for each. The letters are 1 and 2, and 0 pads."),
        "labels": Key("1 for each string that is accepted."),
        "arcs": Key("A row for each kept state. The start is state 0.", arcs),
        "frontier": Key(
            "The frontier states that most strings pass through, heaviest first.", frontier
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    return Layout("A merge that joins two different labels is masked.", actions, "", keys)


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "The accuracy is at least 99%.",
        "accuracy": "On 1,800 new strings.",
        "states": "Those that were kept.",
        "score": "The accuracy, scaled so that the commoner label, or anything worse, gets 0.",
    },
    arguments={
        "states": f"The size n, from 4 to 128. {ABOUT_RANGES} "
        "The strings are then those of the largest.",
        "strings": "Fewer are harder. The default follows the size: 607 for 32, and for 64 the "
        "1,521 of Abbadingo's sparsest sample.",
        "early_stop": "End as soon as 5n/4 states are kept.",
    },
)
