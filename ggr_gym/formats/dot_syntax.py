"""Graphviz's DOT language, read as far as nodes, edges and their attributes.

It is written here so that errors name their line, and large machines load in seconds.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple, NoReturn

from ggr_gym.errors import InputError

_LEXEME = re.compile(
    r"""(?:\s+|//[^\n]*|/\*.*?\*/|^\#[^\n]*)*+
        (?: "(?P<quoted>(?:[^"\\]|\\.)*+)" | (?P<mark>->|--|[{}\[\]=,;:+])
          | (?P<bare>-?(?:[\w.]|[^\x00-\x7f])+) | (?P<other>.) | (?P<end>\Z) )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_ANGLE = re.compile("[<>]")
_DEEPEST, _MOST_EDGES = 100, 2_000_000


class Html(str):
    """A value that stood between < and >."""


Attributes = dict[str, str]


class Edge(NamedTuple):
    source: str
    target: str
    attributes: Attributes
    position: int


class Graph:
    """The first directed graph of a text."""

    def __init__(self, text: str, source: str) -> None:
        self.attributes: Attributes = {}
        self.nodes: dict[str, Attributes] = {}
        self.edges: list[Edge] = []
        self._text = text
        self._source = source
        self._lexemes = self._read()
        self._kind, self._value, self._position = next(self._lexemes)
        if self._value.lower() == "strict":
            self._take()
        if self._value.lower() != "digraph":
            self.fail("expected 'digraph {'")
        self._take()
        if self._kind == "name":
            self._take()
        self._block({}, {}, depth=0)
        self._skip(";")
        if self._kind != "end":
            self.fail("text after the graph's closing }; keep one graph in a file")

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        line = self._text.count("\n", 0, self._position if position is None else position) + 1
        raise InputError(f"{self._source}, line {line}: {problem}")

    def _read(self) -> Iterator[tuple[str, str, int]]:
        position = 0
        while found := _LEXEME.match(self._text, position):
            kind = str(found.lastgroup)
            position = found.end()
            value = found[kind]
            start = found.start(kind)
            if kind == "mark":
                kind = value
            elif kind == "quoted":
                kind = "name"
                value = value.replace('\\"', '"').replace("\\\n", "")
            elif kind == "bare":
                kind = "name"
            elif value == "<":
                position = self._html_end(start)
                kind = "name"
                value = Html(self._text[start + 1 : position - 1])
            elif kind == "other":
                self.fail(f'unexpected {value}; put a name or a label in "quotes"', start)
            yield kind, value, start

    def _html_end(self, start: int) -> int:
        depth = 0
        for angle in _ANGLE.finditer(self._text, start):
            depth += 1 if angle.group() == "<" else -1
            if not depth:
                break
        if depth:
            self.fail("this < is never closed; add the >", start)
        return angle.end()

    def _take(self, kind: str | None = None) -> str:
        if kind and self._kind != kind:
            self.fail(
                f"expected {'a name' if kind == 'name' else kind}, not {self._value or 'the end'}"
            )
        value = self._value
        self._kind, self._value, self._position = next(self._lexemes)
        return value

    def _skip(self, kind: str) -> bool:
        return self._kind == kind and bool(self._take())

    def _name(self) -> str:
        name = self._take("name")
        while self._skip("+"):
            name += self._take("name")
        return name

    def _block(self, of_nodes: Attributes, of_edges: Attributes, depth: int) -> list[str]:
        """Statements between braces, and their nodes. The arguments are the defaults so far."""
        if depth > _DEEPEST:
            self.fail(f"subgraphs nest over {_DEEPEST} deep; flatten them")
        own = {} if depth else self.attributes
        defaults = {"graph": own, "node": dict(of_nodes), "edge": dict(of_edges)}
        self._take("{")
        names = []
        while not self._skip("}"):
            if (word := self._keyword()) in defaults:
                self._take()
                defaults[word].update(self._list())
            else:
                names += self._statement(defaults, depth)
            _ = self._skip(";") or self._skip(",")
        return list(dict.fromkeys(names))

    def _keyword(self) -> str:
        return "" if self._text[self._position - 1] == '"' else self._value.lower()

    def _statement(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        position = self._position
        groups = [self._group(defaults, depth)]
        if self._skip("="):
            defaults["graph"]["".join(groups[0])] = self._name()
            return []
        while self._skip("->"):
            groups.append(self._group(defaults, depth))
        attributes = self._list()
        names = [name for group in groups for name in group]
        for name in names:
            if name not in self.nodes:
                self.nodes[name] = dict(defaults["node"])
            if len(groups) == 1:
                self.nodes[name].update(attributes)
        for sources, targets in pairwise(groups):
            if len(self.edges) + len(sources) * len(targets) > _MOST_EDGES:
                self.fail(f"over {_MOST_EDGES:,} edges; use a smaller machine", position)
            drawn = defaults["edge"] | attributes
            self.edges += [Edge(*ends, drawn, position) for ends in product(sources, targets)]
        return names

    def _group(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """A subgraph, or nodes with commas between them."""
        if self._kind == "{" or self._keyword() == "subgraph":
            while self._kind == "name":
                self._take()
            return self._block(defaults["node"], defaults["edge"], depth + 1)
        names = [self._node()]
        while self._skip(",") and self._kind == "name":
            names.append(self._node())
        return names

    def _node(self) -> str:
        name = str(self._name())
        while self._skip(":"):  # a port only says where to draw
            self._name()
        return name

    def _list(self) -> Attributes:
        attributes = {}
        while self._skip("["):
            while not self._skip("]"):
                name = self._name()
                attributes[name] = self._name() if self._skip("=") else "true"
                _ = self._skip(",") or self._skip(";")
        return attributes
