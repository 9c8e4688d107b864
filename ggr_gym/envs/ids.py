"""One record for each built-in id: where its code is, what it shows, and its relatives."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ggr_gym.envs.core.dynamics import Conventions, Dynamics
from ggr_gym.envs.levels import LEVELS

Arguments = Mapping[str, Any]
DEFAULT_ENV = "GGRRuleSearch-v0"
TEXT_ENV = "GGRGrammarText-v0"
_CONVENTIONS = {"forgiving": True, "scored": True}


@dataclass(frozen=True)
class Environment:
    """What an id stands for."""

    id: str
    family: str
    """The id whose page, networks and baselines it shares."""
    dynamics: str | Callable[..., Dynamics]
    """Makes the MDP from the number of rows and the arguments. `module:name` is imported on use."""
    arguments: Arguments = field(default_factory=dict)
    """Those that the id sets. `task` names its source of problems."""
    level: str = "default"
    """Or `Easy`, `Medium`, `Hard` or `Open`."""
    name: str = ""
    """What the ids of all its levels have in common, such as `RuleSearch`."""
    about: str = ""
    folder: str | None = None
    """Under `ggr_gym/envs`. Its page in the manual is named after it too."""
    view: Callable[[Arguments], str] | None = None
    """The name of the form that its observation has under these arguments."""
    medium: str | None = None
    """The Medium id of its family, which shows the problem as whole numbers and without hints."""
    also_plays: str | None = None
    """Another family whose episodes a policy of this one can play."""
    searchable: bool = False
    """Whether a search may try actions, unless the arguments make them reveal something."""
    agents: Mapping[str, Any] = field(default_factory=dict)
    """A user's own network and heuristic. A built-in family's are in the agents' catalogue."""

    def resolved(self) -> Callable[..., Dynamics]:
        if isinstance(self.dynamics, str):
            return pkgutil.resolve_name(self.dynamics)  # type: ignore[no-any-return]
        return self.dynamics

    def with_defaults(self, given: Arguments | None) -> dict[str, Any]:
        return {**self.defaults(), **(given or {})}

    def defaults(self) -> dict[str, Any]:
        """Every argument that the id takes, with the value that it has if it is left out."""
        _, *parameters = inspect.signature(self.resolved()).parameters.values()
        own = {each.name: each.default for each in parameters}
        return {**own, **Conventions._field_defaults, **self.arguments}


class TextEnvironment(NamedTuple):
    """An id for language models. It has no `Dynamics`, so it is not among `env_ids`."""

    entry_point: str
    about: str


def _rule_view(arguments: Arguments) -> str:
    return "cursor" if arguments["cursor"] else "spans"


def _merging_view(arguments: Arguments) -> str:
    return "merges" if arguments["folded"] else "original-merges"


def _edge_view(arguments: Arguments) -> str:
    return "edges" if arguments["folded"] else "original-edges"


def _premise_view(arguments: Arguments) -> str:
    if arguments["task"] == "endless-trees":
        return "trees"
    if arguments["path_hints"] or arguments["looks"] is not None:
        return "paths"
    return "terms"


def _family(env_id: str, name: str, folder: str, class_name: str, **fields: Any) -> Environment:
    dynamics = f"ggr_gym.envs.{folder}.env:{class_name}"
    return Environment(
        env_id, env_id, dynamics, name=name, folder=folder, searchable=True, **fields
    )


def _with_levels(name: str, folder: str, **fields: Any) -> list[Environment]:
    """The default id, which is set up for stock agents, and then the three levels."""
    ids = {level: f"GGR{name}-{level}-v0" for level in LEVELS[name]}
    fields.update(arguments={**_CONVENTIONS, "scaled": True}, medium=ids["Medium"])
    default = _family(f"GGR{name}-v0", name, folder, name, **fields)
    levels = [
        replace(
            default,
            id=ids[level],
            arguments={**_CONVENTIONS, **row.arguments},
            level=level,
            about=row.about,
            searchable=row.searchable,
        )
        for level, row in LEVELS[name].items()
    ]
    return [default, *levels]


def _open(name: str, folder: str, class_name: str, **fields: Any) -> Environment:
    """An Open id is an MDP of its own."""
    fields.update(arguments=_CONVENTIONS, level="Open")
    return _family(f"GGR{name}-Open-v0", name, folder, class_name, **fields)


BUILT_IN = [
    *_with_levels(
        "RuleSearch",
        "rule_search",
        view=_rule_view,
        about="Build one rule of a grammar, with hints. Start here.",
    ),
    *_with_levels(
        "GrammarInduction",
        "grammar_induction",
        view=_rule_view,
        also_plays=DEFAULT_ENV,  # its policy sees one rule at a time
        about="Build a whole grammar, rule after rule, with hints.",
    ),
    _open(
        "GrammarInduction",
        "open_grammars",
        "OpenGrammars",
        view=lambda arguments: "revisions",
        about="Find a whole grammar from 32 long pairs.",
    ),
    *_with_levels(
        "Quotient",
        "quotient",
        view=_merging_view,
        about="Merge the equivalent states of a machine, with hints.",
    ),
    _open(
        "Quotient",
        "open_dfas",
        "OpenDFAs",
        view=lambda arguments: "frontier",
        about="Learn a DFA of about 32 states from 607 labelled strings.",
    ),
    *_with_levels(
        "TransducerEdges",
        "transducer_edges",
        view=_edge_view,
        about="Fill in a machine's edges to fit its traces, with hints.",
    ),
    *_with_levels(
        "PremiseSelection",
        "premise_selection",
        view=_premise_view,
        about="Pick the premises that prove an implication, with hints.",
    ),
    _family(
        "GGRTheoremPremises-v0",
        "TheoremPremises",
        "theorem_premises",
        "TheoremPremises",
        view=lambda arguments: "theorems",
        about="Pick first-order premises for the E prover.",
    ),
    _open(
        "Cascade",
        "open_cascades",
        "OpenCascades",
        view=lambda arguments: "replacements",
        about="Fit 12 pairs with 14 ordered replacements.",
    ),
]
TEXT_ENVS = {
    TEXT_ENV: TextEnvironment(
        "ggr_gym.envs.text.env:GrammarText", "A language model writes the grammar of some pairs."
    ),
    "GGRCascadeText-v0": TextEnvironment(
        "ggr_gym.envs.text.env:CascadeText",
        "A language model writes replacements that fit some pairs.",
    ),
    "GGRPremiseText-v0": TextEnvironment(
        "ggr_gym.envs.text.env:PremiseText", "A language model picks the premises of a proof."
    ),
}
