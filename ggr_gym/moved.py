"""Import paths of earlier releases, which keep working."""

import sys
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


def _within(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}.{name}": f"{new}.{name}" for name in names.split()}


_IN_RULES = {
    **_within("rules", "rules.error", "assignments tail tally trial"),
    **_within("rules", "rules.uses", "audit augmentation instances symmetry"),
    **_within("rules", "rules.engine", "encoding levenshtein matching table"),
    "rules.derivation": "rules.engine.deriver",
}
_IN_ENVS = {
    "endless_machines": "machines.endless",
    "folded_view": "machines.folded_view",
    "folding": "machines.folding",
    "machine_expert": "machines.expert",
    "machine_viewer": "machines.viewer",
    "own_generator": "sources.own",
    "grammar_induction.dynamics": "classic.rule_arguments",
    "grammar_induction.growing": "rules.growing",
    "grammar_induction.problems": "rules.induction_problems",
    **_within("grammar_text", "text", "env prompts reasoning"),
    "grammar_text.judging": "text.grammars",
    "premise_selection.dynamics": "classic.premise_arguments",
    **_within("premise_selection", "premises", "endless endless_trees evidence moves problems"),
    **_within("premise_selection", "premises", "state trees viewer walks"),
    "quotient.dynamics": "classic.machine_arguments",
    **_within("quotient", "machines.merging", "judging moves observing problems state"),
    "rule_search.dynamics": "classic.rule_arguments",
    **_within("rule_search", "classic.spans", "actions hints moves observing plans"),
    **_within("rule_search", "rules", "cursor endless evidence expert grading items pairs picture"),
    **_within("rule_search", "rules", "problems random_phrases random_rules reward state viewer"),
    "rule_search.writing": "rules.writing",
    **_within("theorem_premises", "theorems", "dynamics observing problems"),
    "transducer_edges.dynamics": "classic.machine_arguments",
    **_within("transducer_edges", "machines.edges", "judging moves problems viewer"),
}
MODULES = {
    **{f"ggr_gym.{old}": f"ggr_gym.{new}" for old, new in _IN_RULES.items()},
    **{f"ggr_gym.envs.{old}": f"ggr_gym.envs.{new}" for old, new in _IN_ENVS.items()},
}
_KEPT_PACKAGES = {"ggr_gym.rules", "ggr_gym.envs"}
_GONE_PACKAGES = {old.rpartition(".")[0] for old in MODULES} - _KEPT_PACKAGES


class _OldPaths(MetaPathFinder, Loader):
    """Imports a moved module only when its old name is asked for."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name in MODULES or name in _GONE_PACKAGES:
            return ModuleSpec(name, self, is_package=name in _GONE_PACKAGES)
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in MODULES:
            sys.modules[module.__name__] = import_module(MODULES[module.__name__])


def keep_paths() -> None:
    sys.meta_path.append(_OldPaths())
    for package in _KEPT_PACKAGES:
        vars(import_module(package))["__getattr__"] = partial(_old_attribute, package)


def _old_attribute(package: str, name: str) -> ModuleType:
    path = f"{package}.{name}"
    if path not in MODULES and path not in _GONE_PACKAGES:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(path)
