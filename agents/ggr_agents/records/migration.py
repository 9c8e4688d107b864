"""The one place that reads what earlier releases stored. In format 1, five ids were other MDPs.

Configs, runs, weights, suites and results all name an environment and its arguments, and so all of
them pass through `environment_of_format_1`.
"""

from collections.abc import Mapping
from typing import Any

FORMAT = 2
_POOLS = ("random", "mixed", "unfolded", "lossy", "traces", "implications", "syllogisms")
_POOL_SIZES = ("grammars", "machines", "questions")
_RENAMED_WEIGHTS = {
    "rule-search": "rule-search-spans",
    "quotient": "quotient-command",
    "premise-selection": "prove-command",
}


def environment_of_format_1(
    env_id: str, arguments: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """Today's id and arguments for the same MDP."""
    from ggr_gym.envs import legacy  # which registers its ids

    return legacy.RENAMED.get(env_id, env_id), {**legacy.PINNED.get(env_id, {}), **arguments}


def was_taken_for_format_1(arguments: Mapping[str, Any]) -> bool:
    """Whether version 0.2 played a task with these arguments on an old MDP, where its suite file
    stated no format. Results of format 2 rest on that."""
    if {"cursor", "folded", "scaled"} & arguments.keys():
        return False
    names_a_pool = arguments.get("task") in _POOLS or any(key in arguments for key in _POOL_SIZES)
    return names_a_pool or arguments.get("hints") is False


def current_config(settings: dict[str, Any]) -> dict[str, Any]:
    """The keys of a config of any format, as today's. Bad values are left for the schema."""
    if settings.get("format") != 1:
        return settings
    current: dict[str, Any] = _with_current_id(
        {"env": "GGRRuleSearch-v0", **settings, "format": FORMAT}
    )
    if isinstance(lessons := settings.get("curriculum"), list):
        current["curriculum"] = [_with_current_id(lesson) for lesson in lessons]
    if isinstance(start := settings.get("start"), str):
        current["start"] = _RENAMED_WEIGHTS.get(start, start)
    return current


def _with_current_id(section: Any) -> Any:
    if not (isinstance(section, dict) and isinstance(section.get("env"), str)):
        return section
    given = section.get("env_args") or {}
    if not isinstance(given, dict):
        return section
    env_id, arguments = environment_of_format_1(section["env"], given)
    if given.keys() & {"states", "task"}:  # or else today's defaults train alike
        return {**section, "env": env_id, "env_args": arguments}
    return {**section, "env": env_id}


def current_agent(name: str) -> str:
    """Results of suites 1 to 3 have another name for one baseline."""
    return "search" if name == "classical" else name


def has_another_reward(family: str, arguments: Mapping[str, Any]) -> bool:
    """Whether a result of format 1 or 2 on this environment was paid otherwise than it is today.

    Those releases let an episode keep its shaping rewards where it failed. `arguments` are all of
    the environment's.
    """
    if family == "GGRPremiseSelection-v0":
        return arguments["reward"] == "progress" or bool(arguments["progress_reward"])
    if family in ("GGRRuleSearch-v0", "GGRGrammarInduction-v0") and arguments["cursor"]:
        is_hinted = arguments["hints"] and arguments["hint_reward"] != 0
        return bool(is_hinted or arguments["progress_reward"])
    return False
