"""A rule in the making, in words."""

from collections.abc import Sequence

from ggr_gym.envs.rule_writing import items
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import TokenClass, variable_name
from ggr_gym.rules.syntax import write_token
from ggr_gym.text import Tokens


def show(episode: Episode, table: Table, rule: Rule) -> str:
    text, output = table.pairs[episode.target]
    written = rule_so_far(episode, table, rule)
    return f"input   {spell(text)}\noutput  {spell(output)}\nrule    {written}"


def rule_so_far(episode: Episode, table: Table, rule: Rule) -> str:
    if unread := table.pairs[episode.target][0][episode.read :]:
        return f"{str(rule).removesuffix(') =')} ▸ {spell(unread)})"
    if episode.call_symbols:
        return f"{str(rule)[:-1]} …"
    return f"{rule}   failed" if episode.failed else str(rule)


def show_pairs(pairs: Sequence[tuple[Tokens, Tokens]]) -> list[str]:
    return [
        f"pair {n:<2} {spell(text)} ↦ {spell(output)}" for n, (text, output) in enumerate(pairs)
    ]


def describe(
    episode: Episode, table: Table, classes: Sequence[TokenClass], verb: int, index: int
) -> str:
    if verb == items.CALL_PAIR:
        return f"call pair {index}, {spell(table.pairs[episode.shown[index]][0])}"
    if verb in (items.CALL, items.COPY):
        return f"write {'T({})' if verb == items.CALL else '{}'}".format(f"${variable_name(index)}")
    text, output = table.pairs[episode.target]
    if verb == items.WRITE:
        return f"write {write_token(output[episode.written])}"
    if verb == items.GROW:
        return (
            f"add {write_token(text[episode.read])} to ${variable_name(episode.variable_count - 1)}"
        )
    token = write_token(text[episode.read])
    if verb == items.KEEP:
        return f"keep {token}"
    of_class = f":{classes[index].name}" if verb == items.WORD else ""
    return f"make ${variable_name(episode.variable_count)}{of_class} of {token}"


def spell(tokens: Tokens) -> str:
    return " ".join(map(write_token, tokens))
