"""Telling an id's view from its observation space, which is all that SB3 gives a policy.

Everything else asks the id's record.
"""

from collections.abc import Mapping
from typing import Any

# The keys that a view has. The first view that fits is taken.
_KEYS = {
    "cursor": {"roles"},
    "spans": {"actions", "status"},
    "original-merges": {"edges", "weights"},
    "edges": {"edges", "kept"},
    "merges": {"kept"},
    "original-edges": {"edges", "status"},
    "trees": {"premises", "conditions"},
    "paths": {"premises"},
    "theorems": {"conjecture"},
    "revisions": {"grammar"},
    "frontier": {"strings"},
    "replacements": {"proposals"},
}


def view_shown(boxes: Mapping[str, Any]) -> str | None:
    view = next((view for view, keys in _KEYS.items() if keys <= boxes.keys()), None)
    if view == "paths" and "hints" in boxes and "status" not in boxes:
        # The hints about paths have a row for each action, and those about terms for each premise.
        is_about_terms = boxes["hints"].shape[0] == boxes["premises"].shape[0]
        return "terms" if is_about_terms else view
    return view


def is_scaled(boxes: Mapping[str, Any]) -> bool:
    raw_keys = boxes.keys() - {"hints", "status"}
    return all(boxes[key].dtype.kind == "f" for key in raw_keys)
