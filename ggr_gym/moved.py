"""Import paths of earlier releases, which keep working."""

import sys
from collections.abc import Mapping
from importlib import import_module

MODULES = {
    f"ggr_gym.rules.{old}": f"ggr_gym.rules.{new}"
    for old, new in {
        "assignments": "error.assignments",
        "audit": "uses.audit",
        "augmentation": "uses.augmentation",
        "derivation": "engine.deriver",
        "encoding": "engine.encoding",
        "instances": "uses.instances",
        "levenshtein": "engine.levenshtein",
        "matching": "engine.matching",
        "symmetry": "uses.symmetry",
        "table": "engine.table",
        "tail": "error.tail",
        "tally": "error.tally",
        "trial": "error.trial",
    }.items()
}


def keep_paths(modules: Mapping[str, str]) -> None:
    for old, new in modules.items():
        package, _, name = old.rpartition(".")
        sys.modules[old] = import_module(new)
        setattr(sys.modules[package], name, sys.modules[old])
