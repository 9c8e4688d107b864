"""Machines as AT&T text, the format of OpenFst, HFST and foma."""

import math
import re
from collections.abc import Iterator
from itertools import count

from ggr_gym.errors import InputError
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, Transducer

_EMPTY = ("<eps>", "@0@", "@_EPSILON_SYMBOL_@", "<epsilon>")
_NAMED = {"@_SPACE_@": " ", "@_TAB_@": "\t"}
_CODED = re.compile(r"@_U([0-9A-F]{4})_@")


def parse_att(text: str, source: str) -> list[Transducer]:
    """The machines between `--` lines. Weights are dropped, and an infinite one drops its line."""
    groups: list[list[tuple[int, list[str]]]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() == "--":
            groups.append([])
        elif line.strip() and not line.startswith("#"):
            by_tabs = [field.strip() or field for field in line.rstrip("\t").split("\t")]
            groups[-1].append((number, by_tabs if line.count("\t") > 1 else line.split()))
    if not any(groups):
        raise InputError(f"{source} holds no machine; write an arc a line: from to input output")
    return [_machine(lines, source) for lines in groups if lines]


def _machine(lines: list[tuple[int, list[str]]], source: str) -> Transducer:
    arcs, halting = [], []
    for number, fields in lines:
        states, weight = (fields[:1], fields[1:]) if len(fields) < 3 else (fields[:2], fields[4:])
        try:
            (cost,) = map(float, weight or ["0"])
            ends = [int(state) for state in states]
        except ValueError:
            raise InputError(
                f"{source}, line {number}: expected 'from to input output [weight]' or "
                "'state [weight]', with numbers for states and weights"
            ) from None
        if cost < math.inf and len(ends) == 1:
            halting += ends
        elif cost < math.inf:
            token, output = _symbol(fields[2]), _symbol(fields[:4][-1])
            arcs.append(Arc(ends[0], token, () if output is None else (output,), ends[1]))
    return Transducer(arcs, int(lines[0][1][0]), halting)


def _symbol(field: str) -> str | None:
    if field in _EMPTY:
        return None
    for name, character in _NAMED.items():
        field = field.replace(name, character)
    return _CODED.sub(lambda coded: chr(int(coded[1], 16)), field)


def _field(token: str | None) -> str:
    if token == "":
        raise InputError("AT&T text cannot hold an empty token; remove it from the machine")
    if token is None:
        return _EMPTY[0]
    names = {character: name for name, character in _NAMED.items()}
    unsafe = r"^." if token in _EMPTY else r"[\s\x00-\x1f\u0300-\u036f]|@(?=_)"
    return re.sub(unsafe, lambda c: names.get(c.group(), f"@_U{ord(c.group()):04X}_@"), token)


def format_att(machine: Transducer) -> tuple[str, str]:
    """The text, and the symbol table that `fstcompile` needs for both sides.

    An arc writes one token at most, so a longer output becomes a chain of arcs that read nothing.
    """
    fresh = count(bool(machine.initial))
    number = {state: next(fresh) for state in machine.states}

    def chain(source: int, token: str | None, output: Tokens, target: int) -> Iterator[list[str]]:
        for index, written in enumerate(output or [None], 1):
            step = target if index >= len(output) else next(fresh)
            yield [str(source), str(step), _field(token), _field(written)]
            source, token = step, None

    rows = list(chain(0, None, machine.initial, 1)) if machine.initial else []
    for state, index in number.items():
        for arc in machine.leaving[state]:
            rows += chain(index, arc.input, arc.output, number[arc.target])
        if final := machine.halting.get(state):
            rows += [*chain(index, None, final, end := next(fresh)), [str(end)]]
        elif state in machine.halting:
            rows.append([str(index)])
        elif not rows:
            rows.append([str(index), "Infinity"])  # the first line names the start
    symbols = dict.fromkeys([_EMPTY[0], *(field for row in rows for field in row[2:])])
    table = "".join(f"{symbol}\t{index}\n" for index, symbol in enumerate(symbols))
    return "".join("\t".join(row) + "\n" for row in rows), table
