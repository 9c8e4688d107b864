"""Import paths of earlier releases, which keep working."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MODULES = {
    f"ggr_agents.{old}": f"ggr_agents.{new}"
    for old, new in {
        "actors": "acting.actors",
        "catalogue": "records.catalogue",
        "config": "records.config",
        "demonstrations": "acting.demonstrations",
        "discovery.enumeration": "baselines.enumeration",
        "discovery.greedy": "baselines.greedy",
        "evaluation": "acting.evaluation",
        "manual": "acting.manual",
        "merging.baselines": "baselines.merging",
        "merging.gradient": "baselines.gradient",
        "policy": "networks.policy",
        "provenance": "records.provenance",
        "proving.selectors": "baselines.selectors",
        "storage": "records.storage",
        "templating": "templates",
        "user_code": "acting.user_code",
    }.items()
}


class OldPaths(MetaPathFinder, Loader):
    """Imports a moved module only when its old name is asked for, since several need torch."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])
