"""A rule-search episode in words."""

from collections.abc import Sequence

from ggr_gym.compiled import Record
from ggr_gym.envs.rule_search import items
from ggr_gym.envs.rule_search.actions import (
    CALL,
    END,
    EXTEND,
    KEEP,
    NARROW,
    NEST,
    PHRASE,
    SHUT,
    WORD,
)
from ggr_gym.rules.engine.encoding import flip
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import TokenClass, variable_name
from ggr_gym.rules.syntax import write_token
from ggr_gym.text import Tokens


def show(episode: Record, table: Table, rule: Rule) -> str:
    text, output = table.pairs[episode.focus]
    written = rule_so_far(episode, table, rule)
    return f"input   {_spell(text)}\noutput  {_spell(output)}\nrule    {written}"


def rule_so_far(episode: Record, table: Table, rule: Rule) -> str:
    if unread := table.pairs[episode.focus][0][episode.read :]:
        return f"{str(rule).removesuffix(') =')} ▸ {_spell(unread)})"
    return (
        f"{str(rule)[:-1]} …"
        if episode.call_symbols
        else f"{rule}{'   failed' * int(episode.failed)}"
    )


def show_pairs(pairs: Sequence[tuple[Tokens, Tokens]]) -> list[str]:
    return [
        f"pair {n:<2} {_spell(text)} ↦ {_spell(output)}" for n, (text, output) in enumerate(pairs)
    ]


def describe_cursor(
    episode: Record, table: Table, classes: Sequence[TokenClass], verb: int, index: int
) -> str:
    if verb == items.CALL_PAIR:
        return f"call pair {index}, {_spell(table.pairs[episode.shown[index]][0])}"
    if verb in (items.CALL, items.COPY):
        return f"write {'T({})' if verb == items.CALL else '{}'}".format(f"${variable_name(index)}")
    text, output = table.pairs[episode.focus]
    if verb == items.WRITE:
        return f"write {write_token(output[episode.written])}"
    if verb == items.GROW:
        return (
            f"add {write_token(text[episode.read])} to ${variable_name(episode.variable_count - 1)}"
        )
    spans = {items.KEEP: (KEEP, 0), items.START: (PHRASE, 1), items.WORD: (WORD, index)}
    return describe(episode, table, classes, *spans[verb])


def describe(
    episode: Record, table: Table, classes: Sequence[TokenClass], verb: int, index: int
) -> str:
    if verb == END:
        return "finish the rule"
    if verb == NARROW:
        return f"keep ${variable_name(episode.variable_count - 1)} to {classes[index].name}"
    if verb in (NEST, SHUT):
        return f"write T(${variable_name(index)}) in a call" if verb == NEST else "close the call"
    if verb <= PHRASE:
        unread = table.pairs[episode.focus][0][episode.read :]
        span = _spell(unread[: index if verb == PHRASE else 1])
        of_class = f":{classes[index].name}" if verb == WORD else ""
        variable = f"${variable_name(episode.variable_count)}{of_class}"
        return f"keep {span}" if verb == KEEP else f"make {variable} of {span}"
    code = episode.slots[index]
    symbol = write_token(table.vocabulary[code]) if code >= 0 else f"${variable_name(flip(code))}"
    if verb in (CALL, EXTEND):
        return (
            f"write {'… ' if episode.call_symbols else 'T('}{symbol}{')' if verb == CALL else ' …'}"
        )
    return f"write {symbol}"


def _spell(tokens: Tokens) -> str:
    return " ".join(map(write_token, tokens))
