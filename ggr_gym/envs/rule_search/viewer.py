"""A rule-search episode in words."""

from collections.abc import Sequence

from ggr_gym.compiled import Record
from ggr_gym.envs.rule_search.actions import CALL, END, EXTEND, KEEP, PHRASE, WORD
from ggr_gym.rules.encoding import flip
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import TokenClass, variable_name
from ggr_gym.rules.syntax import write_token
from ggr_gym.rules.table import Table
from ggr_gym.text import Tokens


def show(episode: Record, table: Table, rule: Rule) -> str:
    text, output = table.pairs[episode.focus]
    written = str(rule)
    if unread := text[episode.read :]:
        written = f"{written.removesuffix(') =')} ▸ {_spell(unread)})"
    elif episode.call_symbols:
        written = f"{written[:-1]} …"
    return f"input   {_spell(text)}\noutput  {_spell(output)}\nrule    {written}"


def describe(
    episode: Record, table: Table, classes: Sequence[TokenClass], verb: int, index: int
) -> str:
    if verb == END:
        return "finish the rule"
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
