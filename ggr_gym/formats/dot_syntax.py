"""Graphviz's DOT language, read as far as nodes, edges and their attributes.

It is written here so that errors name their line, and large machines load in seconds.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, NoReturn

from ggr_gym.errors import InputError

_LEXEME = re.compile(
    r"""(?:\s+|//[^\n]*|/\*.*?\*/|^\#[^\n]*)*+
        (?: "(?P<quoted>(?:[^"\\]|\\.)*+)" | (?P<mark>->|--|[{}\[\]=,;:+])
          | (?P<bare>-?(?:[\w.]|[^\x00-\x7f])+) | (?P<other>.) | (?P<end>\Z) )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_ANGLE = re.compile("[<>]")
_DEEPEST = 100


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
        self._text, self._source = text, source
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
            kind, position = str(found.lastgroup), found.end()
            value, start = found[kind], found.start(kind)
            if kind == "mark":
                kind = value
            elif kind == "quoted":
                kind, value = "name", value.replace('\\"', '"').replace("\\\n", "")
            elif kind == "bare":
                kind = "name"
            elif value == "<":
                position = self._html_end(start)
                kind, value = "name", Html(self._text[start + 1 : position - 1])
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

    def _block(self, of_nodes: Attributes, of_edges: Attributes, depth: int) -> None:
        """Statements between braces. The arguments are the defaults so far."""
        if depth > _DEEPEST:
            self.fail(f"subgraphs nest over {_DEEPEST} deep; flatten them")
        defaults = {"graph": self.attributes, "node": dict(of_nodes), "edge": dict(of_edges)}
        self._take("{")
        while not self._skip("}"):
            position, word = self._position, self._value.lower()
            is_keyword = self._text[position - 1] != '"'
            if self._kind == "{" or (is_keyword and word == "subgraph"):
                while self._kind == "name":
                    self._take()
                self._block(defaults["node"], defaults["edge"], depth + 1)
            elif is_keyword and word in defaults:
                self._take()
                defaults[word].update(self._list())
            else:
                self._statement(defaults["node"], defaults["edge"], position)
            _ = self._skip(";") or self._skip(",")

    def _statement(self, of_nodes: Attributes, of_edges: Attributes, position: int) -> None:
        names = [self._node()]
        if self._skip("="):
            self.attributes[names[0]] = self._name()
            return
        while self._skip("->"):
            names.append(self._node())
        attributes = self._list()
        for name in names:
            if name not in self.nodes:
                self.nodes[name] = dict(of_nodes)
        if len(names) == 1:
            self.nodes[names[0]].update(attributes)
        self.edges += [Edge(*ends, of_edges | attributes, position) for ends in pairwise(names)]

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
