"""Machines as Graphviz files, in the dialects of AALpy and LearnLib. docs/machines.md has them."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ggr_gym.errors import InputError, notify, require_choice
from ggr_gym.formats.dot_syntax import Attributes, Edge, Graph, Html
from ggr_gym.text import Tokens
from ggr_gym.transducers.forms import is_complete, with_trap, without_trap
from ggr_gym.transducers.machine import Arc, Form, State, Transducer

_ENTITY = re.compile(r"&#?\w+;")
_PROBABILITY = re.compile(r"(?:^|:)\s*([01](?:\.\d+)?|\d(?:\.\d+)?e-\d+)\s*$")
_COUNTS = re.compile(r"-?\d+[: ]\s*#\d+(\s|\\n)+(fin|path|\[)")
_BREAK = re.compile(r"<br\b[^>]*>", re.IGNORECASE)
# What would end a label, split it, be trimmed from it, or mislead a reader that works by lines.
_UNSAFE = re.compile(r'["{}]|&(?=#?\w+;)|(?<=-)>|[^\S ]|[\x00-\x1f]|^ | $|[^\x00-\x7f]')


def parse_dot(text: str, source: str) -> Transducer:
    graph = Graph(text, source)
    _refuse_flexfringe(graph, source)
    by_words = graph.attributes.get("outputs") == "words"

    def tokens(text: str) -> Tokens:
        return tuple(map(_unescape, text.split() if by_words else filter(None, [text.strip()])))

    markers = {name for name in graph.nodes if _marks_start(name, graph)}
    entries = [edge for edge in graph.edges if edge.source in markers]
    if len(entries) != 1:
        raise InputError(f"{source}: mark one start state, with an edge such as __start0 -> s0")
    states = {name: node for name, node in graph.nodes.items() if name not in markers}
    edges = [edge for edge in graph.edges if edge.source not in markers]
    moves = [(edge, *move) for edge in edges for move in _moves(edge, graph)]
    has_outputs = any(output is not None for *_, output in moves)
    _refuse_probabilities(moves, graph)
    of_state, is_of_learnlib = _state_outputs(states, source, has_outputs)
    is_moore = bool(of_state) and not has_outputs

    arcs = []
    for edge, token, output in moves:
        if output is None and has_outputs:
            graph.fail('this edge has no output; label it "input/output"', edge.position)
        written = of_state[edge.target] if is_moore else output or ""
        arcs.append(
            Arc(edge.source, _unescape(token.strip()) or None, tokens(written), edge.target)
        )
    marked = [
        s
        for s, n in states.items()
        if n.get("shape") in ("doublecircle", "doubleoctagon") or n.get("peripheries") == "2"
    ]
    is_marked = bool(marked) or graph.attributes.get("halting") == "marked"
    last = {
        s: node.get("final", "" if is_moore else of_state.get(s, "")) for s, node in states.items()
    }
    finals = {state: tokens(last[state]) for state in (marked if is_marked else states)}
    start = entries[0].target
    initial = tokens(graph.attributes.get("initial", ""))
    machine = Transducer(arcs, start, finals, initial=initial, states=states)
    if is_moore or has_outputs or initial or any(finals.values()):
        first = tokens(of_state[start]) if is_moore else ()
        machine.form = Form("moore" if is_moore else "mealy", first, is_of_learnlib)
        return machine
    is_our_own = "halting" in graph.attributes
    if not is_our_own and any("," in token for token in machine.alphabet):
        notify(f"{source}: a label with commas is read as one input; give each input its own edge")
    acceptor = _acceptor(machine, is_marked, states, source)
    acceptor.form = _with_labels(acceptor.form, graph.attributes, source)
    return with_trap(acceptor) if graph.attributes.get("trap") == "hidden" else acceptor


def _with_labels(form: Form, attributes: Attributes, source: str) -> Form:
    rejected = _unescape(attributes.get("rejected", form.labels[0]))
    accepted = _unescape(attributes.get("accepted", form.labels[1]))
    unknown: Any = attributes.get("unknown", form.unknown)
    require_choice(f"value of {source}'s `unknown`:", unknown, ["rejected", "accepted", "ignored"])
    return form._replace(labels=(rejected, accepted), unknown=unknown)


def _acceptor(
    machine: Transducer, is_marked: bool, states: dict[str, Attributes], source: str
) -> Transducer:
    """A complete automaton with no accepting state is a DFA that accepts nothing."""
    labels = (node.get("label", name) for name, node in states.items())
    if not is_marked and not all(re.fullmatch(r"\w?\d+", label) for label in labels):
        notify(f'{source}: the states\' labels are ignored; write an output as label="s0|output"')
    if not is_marked and is_complete(machine):
        notify(f"{source}: no state has shape=doublecircle, so this DFA accepts nothing")
        machine = Transducer(machine.arcs, machine.start, [], states=machine.states)
    elif not is_marked:
        return machine
    machine.form = Form("dfa")
    return machine


def _state_outputs(
    states: dict[str, Attributes], source: str, has_outputs: bool
) -> tuple[dict[str, str], bool]:
    """From labels like AALpy's `s0|out` or LearnLib's `0 / out`, and whether it is the latter."""
    labels = {name: node.get("label", "").strip("{}") for name, node in states.items()}
    for bar in "|/":
        if all(bar in label for label in labels.values()):
            return {name: label.partition(bar)[2] for name, label in labels.items()}, bar == "/"
    if some := [name for name, label in labels.items() if "|" in label or " / " in label]:
        lacking = next((name for name in labels if name not in some), some[0])
        problem = f"{source}: the label of {some[0]} has an output, and that of {lacking} has none"
        if not has_outputs:
            raise InputError(f"{problem}; give every state one, in the same way")
        notify(f"{problem}, so all are ignored")
    return {}, False


def _refuse_flexfringe(graph: Graph, source: str) -> None:
    labels = [node.get("label", "") for node in graph.nodes.values()]
    has_root = "root" in labels and "I" in graph.nodes and not graph.nodes["I"].get("label")
    if has_root or any(map(_COUNTS.match, labels)):
        raise InputError(
            f"{source}: this is FlexFringe's dialect, whose states hold counts, and is not read; "
            "give `ggr quotient` the traces instead"
        )


def _refuse_probabilities(moves: list[tuple[Edge, str, str | None]], graph: Graph) -> None:
    """AALpy's stochastic models end each label in a number, and those of one choice add up to 1."""
    totals: dict[tuple[str, str], float] = defaultdict(float)
    found = [_PROBABILITY.search(token if output is None else output) for _, token, output in moves]
    for (edge, token, _), chance in zip(moves, found, strict=True):
        if not chance:
            return
        totals[edge.source, _PROBABILITY.sub("", token)] += float(chance[1])
    is_fractional = any(chance and "." in chance[1] for chance in found)
    if is_fractional and all(abs(total - 1) < 0.05 for total in totals.values()):
        problem = "the labels hold probabilities, which a transducer cannot keep; remove them"
        graph.fail(problem, moves[0][0].position)


def _marks_start(name: str, graph: Graph) -> bool:
    node = graph.nodes[name]
    is_hidden = node.get("shape") in ("none", "point", "plaintext") or node.get("style") == "invis"
    return name.startswith("__start") or (is_hidden and all(e.target != name for e in graph.edges))


def _moves(edge: Edge, graph: Graph) -> Iterator[tuple[str, str | None]]:
    """The input and the output, if any, of each move that a label holds."""
    label = edge.attributes.get("label", "")
    if not label.strip():
        graph.fail('this edge has no label; add [label="input/output"]', edge.position)
    if isinstance(label, Html) and len(halves := _BREAK.split(label, maxsplit=1)) == 2:
        yield from ((token, halves[1]) for token in halves[0].split(" | "))
        return
    lines = label.replace("\\\\", "&#92;").split("\\n")
    for line in lines if all("/" in line for line in lines) else ["\\n".join(lines)]:
        token, slash, output = line.partition("/")
        yield token, output if slash else None


def _unescape(text: str) -> str:
    def decode(entity: re.Match[str]) -> str:
        number = re.fullmatch(r"&#(\d{1,6});", entity.group())
        return chr(int(number[1])) if number else html.unescape(entity.group())

    if "&" not in text and "\\" not in text:
        return text
    return _ENTITY.sub(decode, text.replace("\\\\", "&#92;"))


def _escape(token: str, also: str = "") -> str:
    if not token:
        raise InputError("Graphviz cannot hold an empty token; remove it from the machine")

    def encode(found: re.Match[str]) -> str:
        is_plain = found.group().isalnum()
        return found.group() if is_plain else f"&#{ord(found.group())};"

    text = _UNSAFE.sub(encode, token).replace("\\", "\\\\")
    return text.translate({ord(character): f"&#{ord(character)};" for character in also})


def format_dot(machine: Transducer) -> str:
    """States are `s0`, `s1` and so on from the start, and are labelled with their own names."""
    form, whole = machine.form, machine
    if form.hides_trap:
        machine = without_trap(whole)
    strings = [machine.initial, *machine.halting.values(), *(arc.output for arc in machine.arcs)]
    by_words = any(len(string) > 1 for string in strings)
    of_state = _moore_outputs(machine)
    is_dfa = not any(strings) and all(arc.input for arc in machine.arcs)
    is_marked = len(machine.halting) < len(machine.states) or (is_dfa and form.kind == "dfa")
    has_plain_edges = bool(of_state) or (is_dfa and is_marked)

    def spell(string: Tokens) -> str:
        return " ".join(_escape(token, " " if by_words else "") for token in string)

    lines = []
    if by_words:
        lines.append('outputs="words";')
    if is_marked:
        lines.append('halting="marked";')
    if form.labels != Form().labels:
        lines.append(f'rejected="{_escape(form.labels[0], "[]=")}";')
        lines.append(f'accepted="{_escape(form.labels[1], "[]=")}";')
    if form.unknown != Form().unknown:
        lines.append(f'unknown="{form.unknown}";')
    if machine is not whole:
        lines.append('trap="hidden";')
    if machine.initial:
        lines.append(f'initial="{spell(machine.initial)}";')
    number = {state: index for index, state in enumerate(machine.states)}
    for state, index in number.items():
        label = _escape(str(state) or " ", "|/")
        final = spell(machine.halting.get(state, ()))
        rest = ", shape=doublecircle" if is_marked and state in machine.halting else ""
        if form.is_of_learnlib:
            label += f" / {spell(of_state[state]) if of_state else final}"
        elif of_state:
            label = f"{label}|{spell(of_state[state])}"
            rest = rest or ", shape=record, style=rounded"
        elif final:
            rest += f', final="{final}", xlabel="/{final}"'
        lines.append(f's{index} [label="{label}"{rest}];')
    slash = " / " if form.is_of_learnlib else "/"
    for source, token, output, target in machine.arcs:
        label = "" if token is None else _escape(token, "/")
        label += "" if has_plain_edges else slash + spell(output)
        lines.append(f's{number[source]} -> s{number[target]} [label="{label}"];')
    lines += ['__start0 [label="", shape=none];', '__start0 -> s0 [label=""];']
    return "\n".join(["digraph machine {", *lines, "}\n"])


def _moore_outputs(machine: Transducer) -> dict[State, Tokens]:
    """Empty unless it was read as a Moore machine, and still is one."""
    outputs = {**dict.fromkeys(machine.states, ()), **{a.target: a.output for a in machine.arcs}}
    outputs[machine.start] = machine.form.first_output
    fits = all(arc.input and arc.output == outputs[arc.target] for arc in machine.arcs)
    return outputs if machine.form.kind == "moore" and fits else {}
