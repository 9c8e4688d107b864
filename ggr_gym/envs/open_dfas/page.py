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
        Action("keep", 1, "The first state of `frontier` becomes a state of the DFA."),
        Action("merge", choices - 1, "The first state of `frontier` is merged into kept state i."),
        Action(
            "others",
            (state.OFFERED - 1) * choices,
            "The same two kinds of action follow for each further state of `frontier`.",
        ),
    ]
    arcs = numbered(
        (
            "a",
            "The kept state that the first letter leads to. It is −2 for a frontier state, and "
            "−1 if there is no arc.",
        ),
        ("b", "The same for the second letter."),
        ("label", "It is 1 if the state accepts, 0 if it rejects, and −1 if that is unknown."),
    )
    status = numbered(
        ("steps", "Actions so far."),
        ("kept", "The number of kept states."),
        ("merged", "Strings that now end in the same state as another string."),
        ("accepted", "Strings with the label 1."),
    )
    hints = numbered(
        LEGAL_COLUMN,
        ("keeps", "1 if the action keeps a state."),
        ("accepts", "Accepted strings that the merge brings to the same state as another."),
        ("rejects", "The same for rejected strings."),
        ("overlap", "The pairs of states that it joins."),
        ("weight", "Strings that pass through the frontier state."),
        ("choices", "The number of legal merges of that frontier state."),
        (
            "lead",
            "How far `accepts` + `rejects` is ahead of that of the frontier state's best other "
            "merge.",
        ),
        ("arrivals", "Arcs that already lead to the kept state."),
    )
    frontier = numbered(
        ("state", "The kept state that leads to it, or −1 in an empty row."),
        ("letter", "The letter that leads to it, as 0 or 1."),
    )
    keys = {
        "strings": Key("A row for each string. The letters are 1 and 2, and 0 is padding."),
        "labels": Key("1 for each string that is accepted."),
        "arcs": Key("A row for each kept state. The start is state 0.", arcs),
        "frontier": Key(
            "The frontier states that most strings pass through, which are called the "
            "heaviest, in that order.",
            frontier,
        ),
        "status": Key("How far the episode has come.", status),
        "hints": Key("A row for each action.", hints),
    }
    return Layout("A merge that joins two different labels is masked.", actions, "", keys)


TABLES = Tables(
    _layout,
    metrics={
        "is_success": "The accuracy is at least 99%.",
        "accuracy": "The share of 1,800 new strings that the DFA labels rightly.",
        "states": "The number of kept states.",
        "score": "The accuracy, rescaled so that always giving the commoner label scores 0. So "
        "does anything worse.",
    },
    arguments={
        "states": f"The size n of the hidden DFA, from 4 to 128. {ABOUT_RANGES} "
        "The strings are then as many and as long as for that largest size.",
        "strings": "The number of labelled strings. Fewer are harder. The default depends on "
        "`states`. It is 607 for 32 states, and for 64 it is the 1,521 of Abbadingo's sparsest "
        "sample.",
        "early_stop": "Whether an episode ends as soon as 5n/4 states are kept.",
    },
)
