"""Machines as Graphviz files, in the dialects of AALpy and LearnLib. docs/machines.md has them."""

import html
import re
from collections.abc import Iterator

from ggr_gym.errors import InputError
from ggr_gym.formats.dot_syntax import Edge, Graph, Html
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, Transducer

_ENTITY = re.compile(r"&#?\w+;")
_BREAK = re.compile(r"<br\b[^>]*>", re.IGNORECASE)
# What would end a label, split it, be trimmed from it, or mislead a reader that works by lines.
_UNSAFE = re.compile(r'["{}]|&(?=#?\w+;)|(?<=-)>|[^\S ]|[\x00-\x1f]|^ | $|[^\x00-\x7f]')


def parse_dot(text: str, source: str) -> Transducer:
    graph = Graph(text, source)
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
    shown = {
        name: node.get("label", "").strip("{}").partition("|") for name, node in states.items()
    }
    is_moore = all(bar for _, bar, _ in shown.values()) and all(o is None for *_, o in moves)
    has_outputs = any(output is not None for *_, output in moves)

    arcs = []
    for edge, token, output in moves:
        if output is None and has_outputs:
            graph.fail('this edge has no output; label it "input/output"', edge.position)
        written = shown[edge.target][2] if is_moore else output or ""
        arcs.append(
            Arc(edge.source, _unescape(token.strip()) or None, tokens(written), edge.target)
        )
    marked = [
        s
        for s, n in states.items()
        if n.get("shape") == "doublecircle" or n.get("peripheries") == "2"
    ]
    halting = marked if marked or graph.attributes.get("halting") == "marked" else states
    finals = {state: tokens(states[state].get("final", "")) for state in halting}
    initial = tokens(graph.attributes.get("initial", ""))
    return Transducer(arcs, entries[0].target, finals, initial=initial, states=states)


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
    return text.replace(also, f"&#{ord(also)};") if also else text


def format_dot(machine: Transducer) -> str:
    """States are `s0`, `s1` and so on from the start, and are labelled with their own names."""
    strings = [machine.initial, *machine.halting.values(), *(arc.output for arc in machine.arcs)]
    by_words = any(len(string) > 1 for string in strings)
    is_marked = len(machine.halting) < len(machine.states)

    def spell(string: Tokens) -> str:
        return " ".join(_escape(token, " " * by_words) for token in string)

    lines = ['outputs="words";'] * by_words + ['halting="marked";'] * is_marked
    lines += [f'initial="{spell(machine.initial)}";'] * bool(machine.initial)
    number = {state: index for index, state in enumerate(machine.states)}
    for state, index in number.items():
        shape = ", shape=doublecircle" * (is_marked and state in machine.halting)
        final = spell(machine.halting.get(state, ()))
        ending = f', final="{final}", xlabel="/{final}"' * bool(final)
        lines.append(f's{index} [label="{_escape(str(state) or " ")}"{shape}{ending}];')
    is_acceptor = not any(strings) and all(arc.input for arc in machine.arcs) and is_marked
    for source, token, output, target in machine.arcs:
        label = ("" if token is None else _escape(token, "/")) + f"/{spell(output)}" * (
            not is_acceptor
        )
        lines.append(f's{number[source]} -> s{number[target]} [label="{label}"];')
    lines += ['__start0 [label="", shape=none];', '__start0 -> s0 [label=""];']
    return "\n".join(["digraph machine {", *lines, "}\n"])
