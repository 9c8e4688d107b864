"""Machines as AT&T text, the format of OpenFst, HFST, foma and lttoolbox."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import count
from typing import Literal, get_args
from unicodedata import is_normalized

from ggr_gym.errors import InputError, notify, require_choice
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, Form, Transducer, is_special

_EMPTY = ("<eps>", "@0@", "@_EPSILON_SYMBOL_@", "<epsilon>", "")
_GREEK_EMPTY = "ε"  # lttoolbox's
_GREEK = re.compile("[Ͱ-δζ-Ͽ]")
_NAMED = {"@_SPACE_@": " ", "@_TAB_@": "\t"}
_CODED = re.compile(r"@_U([0-9A-F]{4})_@")
_NUMBER = re.compile(r"-?\d+(\.\d+|,\d{6})?(e[-+]?\d+)?|Infinity")  # printf's, in any locale
_Lines = list[tuple[int, list[str]]]
Epsilon = Literal["auto", "empty", "letter"]
"""What `ε` stands for."""


def parse_att(text: str, source: str, epsilon: Epsilon = "auto") -> list[Transducer]:
    """The machines between `--` lines. Weights are dropped, and an infinite one drops its line."""
    require_choice("epsilon", epsilon, get_args(Epsilon))
    groups: list[_Lines] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() == "--":
            groups.append([])
        elif line.strip() and not line.startswith("#"):
            by_tabs = [field.strip() or field for field in line.split("\t")]
            while len(by_tabs) > 4 and not by_tabs[-1]:
                by_tabs.pop()
            is_arc = line.rstrip("\t").count("\t") > 1
            groups[-1].append((number, by_tabs if is_arc else line.split()))
    if not any(groups):
        raise InputError(f"{source} holds no machine; write an arc a line: from to input output")
    return [_machine(lines, source, epsilon) for lines in groups if lines]


def _machine(lines: _Lines, source: str, epsilon: Epsilon) -> Transducer:
    rows = [fields for _, fields in lines if len(fields) > 2]
    last = 3 if _is_acceptor(rows) else 4
    symbols = {field for fields in rows for field in fields[2:last]}
    empties = [each for each in _EMPTY if each in symbols]
    if _GREEK_EMPTY in symbols and _is_greek_empty(symbols, source, epsilon):
        empties.append(_GREEK_EMPTY)
    arcs = []
    halting = []
    weighted = []
    for number, fields in lines:
        states, weight = (
            (fields[:1], fields[1:]) if len(fields) < 3 else (fields[:2], fields[last:])
        )
        try:
            (cost,) = (float(each.replace(",", ".")) for each in weight or ["0"])
            ends = [int(state) for state in states]
        except ValueError:
            raise InputError(
                f"{source}, line {number}: expected 'from to input output [weight]' or "
                "'state [weight]', with numbers for states and weights"
            ) from None
        if cost not in (0, math.inf):
            weighted.append(number)
        if cost != math.inf and len(ends) == 1:
            halting += ends
        elif cost != math.inf:
            token, output = (
                None if f in empties else _symbol(f) for f in (fields[2], fields[:last][-1])
            )
            arcs.append(Arc(ends[0], token, () if output is None else (output,), ends[1]))
    if weighted:
        column = "fourth" if last == 3 else "last"
        notify(
            f"{source}, line {weighted[0]}: the {column} column is a weight; weights are dropped"
        )
    machine = Transducer(arcs, int(lines[0][1][0]), halting)
    # Every tool but OpenFst knows `@0@`, and OpenFst is told by the symbol table.
    empty = next(filter(None, empties), "@0@")
    machine.form = Form(
        "copying" if last == 3 else "mealy", empty=empty, has_bare_spaces=" " in symbols
    )
    return machine


def _is_acceptor(rows: list[list[str]]) -> bool:
    """Its arcs have one symbol, and then a weight or nothing. Whole numbers alone are outputs."""
    fourth = [fields[3] for fields in rows if len(fields) > 3]
    if not rows or max(map(len, rows)) > 4 or not all(map(_NUMBER.fullmatch, fourth)):
        return False
    return len(fourth) < len(rows) or not all(field.lstrip("-").isdigit() for field in fourth)


def _is_greek_empty(symbols: Collection[str], source: str, epsilon: Epsilon) -> bool:
    if epsilon != "auto":
        return epsilon == "empty"
    is_empty = _is_ltt(symbols)
    if is_empty:
        notify(f"{source}: ε is read as the empty string; --epsilon letter makes it a letter")
    elif not any(each in symbols for each in _EMPTY):
        notify(
            f"{source}: ε is read as a letter, like the other Greek ones; if it is lttoolbox's "
            "empty string, add --epsilon empty"
        )
    return is_empty


def _is_ltt(symbols: Collection[str]) -> bool:
    """Whether ε is no letter here: nothing else stands for the empty string, or is Greek."""
    is_alone = not any(each in _EMPTY or _GREEK.search(each) for each in symbols)
    return _GREEK_EMPTY in symbols and is_alone


def _symbol(field: str) -> str:
    named = "|".join(_NAMED)
    return re.sub(
        f"{named}|{_CODED.pattern}", lambda m: _NAMED.get(m[0]) or chr(int(m[1], 16)), field
    )


def _field(token: str | None, form: Form, reserved: Collection[str]) -> str:
    """Only what would be read back as something else is escaped."""
    if token == "":
        raise InputError("AT&T text cannot hold an empty token; remove it from the machine")
    if token is None or (token == " " and form.has_bare_spaces):
        return token or form.empty
    names = {character: name for name, character in _NAMED.items()}
    unsafe = r"[\s\x00-\x1f\ufeff]|@(?=_(SPACE|TAB|U[0-9A-F]{4})_)"
    if token in reserved:
        unsafe = "^."
    elif not is_normalized("NFC", token):
        unsafe += r"|[^\x00-\x7f\U00010000-\U0010ffff]"
    return re.sub(unsafe, lambda c: names.get(c.group(), f"@_U{ord(c.group()):04X}_@"), token)


def format_att(machine: Transducer) -> tuple[str, str]:
    """The text, and the symbol table that `fstcompile` needs for both sides.

    An arc writes one token at most, so a longer output becomes a chain of arcs that read nothing.
    Chains that end alike share their states.
    """
    form = machine.form
    fresh = count(bool(machine.initial))
    number = {state: next(fresh) for state in machine.states}
    written = [machine.initial, *machine.halting.values(), *(arc.output for arc in machine.arcs)]
    tokens = {*machine.alphabet, *(token for string in written for token in string)}
    is_misread = form.empty == _GREEK_EMPTY or _is_ltt(tokens - set(_EMPTY))
    reserved = [*_EMPTY, _GREEK_EMPTY] if is_misread else _EMPTY
    tails: dict[tuple[Tokens, int], int] = {}  # the state from which a string leads to a target

    def chain(source: int, token: str | None, output: Tokens, target: int) -> Iterator[list[str]]:
        # A symbol that stands for "the same as was read" must stay on the arc that reads it.
        reading = output.index(token) if token in output and is_special(token) else 0
        for index, each in enumerate(output or [None]):
            tail = output[index + 1 :], target
            is_written = tail in tails and index >= reading
            if is_written:
                step = tails[tail]
            elif index + 1 < len(output):
                step = next(fresh)
            else:
                step = target
            if index >= reading:
                tails[tail] = step
            sides = token if index == reading else None, each
            yield [str(source), str(step), *(_field(side, form, reserved) for side in sides)]
            if is_written:
                return
            source = step

    rows = list(chain(0, None, machine.initial, 1)) if machine.initial else []
    ends = [number[s] for s, final in machine.halting.items() if not (final or machine.leaving[s])]
    for state, index in number.items():
        for arc in machine.leaving[state]:
            rows += chain(index, arc.input, arc.output, number[arc.target])
        final = machine.halting.get(state)
        if final and ends:
            rows += chain(index, None, final, ends[0])
        elif final:
            ends.append(next(fresh))
            rows += [*chain(index, None, final, ends[0]), [str(ends[0])]]
        elif state in machine.halting:
            rows.append([str(index)])
        elif not rows:  # the first line names the start
            rows += chain(index, None, (), index) if form.empty == "@0@" else [["0", "Infinity"]]
    arcs = [row for row in rows if len(row) > 2]
    if form.kind == "copying" and all(row[2] == row[3] for row in arcs):
        rows = [row[:3] for row in rows]
    elif _is_acceptor(arcs):  # its outputs would pass for weights
        rows = [[*row, "0"] if len(row) > 2 else row for row in rows]
    symbols = dict.fromkeys([form.empty, *(field for row in arcs for field in row[2:])])
    table = "".join(f"{symbol}\t{index}\n" for index, symbol in enumerate(symbols))
    return "".join("\t".join(row) + "\n" for row in rows), table
