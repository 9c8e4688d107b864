"""Every derivation of a pair under some pieces, packed into a forest.

A node says that a span of the input can give a term of the output. Each of its edges is a piece
that does so, with a child node for each variable. Children always come before their parents.
"""

from typing import NamedTuple

import numpy as np

from ggr_agents.discovery.synchronous.pieces import MAX_VARIABLES, Notation, Piece, is_term
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records, array, records
from ggr_gym.rules.engine.matching import may_match
from ggr_gym.rules.engine.table import MISSING, same

_MOST_TERMS = 512
_MOST_MATCHES = 4096  # of the pieces' outputs with one term


class ForestUsage(Record):
    nodes: int  # in use
    edges: int  # in use
    children: int  # in use


class Node(Record):
    edges: Int32  # they are `edges[edges:edges_end]`
    edges_end: Int32
    is_used: bool  # by some derivation of the whole pair


class Edge(Record):
    piece: Int32  # its place among the pieces
    children: Int32  # where they start, in the order of its variables


class Match(Record):
    """The output of a piece fits a term."""

    piece: Int32
    terms: Array = array(np.int32, MAX_VARIABLES)  # that its variables stand for


class Forest(NamedTuple):
    """Of any number of pairs, one after another."""

    usage: Records[ForestUsage]
    nodes: Records[Node]
    edges: Records[Edge]
    children: Array


class Workspace(NamedTuple):
    usable: Array
    """The pieces whose tokens the pair holds."""
    terms: Array
    """For each span of the output, the number of its term or MISSING, in a table of one row."""
    nodes: Array
    """For each term and span of the input, its node or MISSING."""
    matches: Records[Match]
    cuts: Array
    first_row: Array
    """Zeros, with which each variable of an output is looked up in `terms`."""


def new_forest(size: int) -> Forest:
    children = np.zeros(2 * size, np.int32)
    return Forest(records(ForestUsage, 1), records(Node, size), records(Edge, size), children)


def new_workspace(pieces: int, longest_input: int, longest_output: int) -> Workspace:
    return Workspace(
        np.zeros(pieces, np.int32),
        np.zeros((1, longest_output + 1, longest_output + 1), np.int32),
        np.zeros((_MOST_TERMS, longest_input + 1, longest_input + 1), np.int32),
        records(Match, _MOST_MATCHES),
        np.zeros(max(longest_input, longest_output) + 2, np.int32),
        np.zeros(MAX_VARIABLES, np.int32),
    )


@kernel
def grow_forests(
    notation: Notation,
    tokens: Array,
    pieces: Records[Piece],
    pairs: Records[Piece],
    space: Workspace,
    forest: Forest,
    trees: Array,
    keeps: bool,
) -> None:
    """Each row of `trees` gets the first node of a pair and its root, which is negative if it has
    none. Unless the forest `keeps` them, each pair's nodes overwrite the last pair's."""
    usage = forest.usage[0]
    for index in range(len(pairs)):
        before = usage.nodes, usage.edges, usage.children
        trees[index, 0] = usage.nodes
        trees[index, 1] = _grow(notation, tokens, pieces, pairs[index], space, forest)
        if not keeps or trees[index, 1] < 0:
            usage.nodes, usage.edges, usage.children = before


@jitable
def _grow(
    notation: Notation,
    tokens: Array,
    pieces: Records[Piece],
    pair: Piece,
    space: Workspace,
    forest: Forest,
) -> int:
    """Add the derivations of a pair, or of a piece by the others. Returns their root.

    That is MISSING if there is no derivation, or no room in the forest.
    """
    usage = forest.usage[0]
    text, output = tokens[pair.start : pair.middle], tokens[pair.middle : pair.end]
    usable = 0
    for number in range(len(pieces)):
        piece = pieces[number]
        if piece.start == pair.start or not may_match(text, tokens[piece.start : piece.middle]):
            continue
        if may_match(output, tokens[piece.middle : piece.end]):
            space.usable[usable] = number
            usable += 1
    first_node = usage.nodes
    term = 0
    for length in range(1, len(output) + 1):
        for start in range(len(output) - length + 1):
            end = start + length
            space.terms[0, start, end] = MISSING
            is_whole = length == len(output)
            if term == _MOST_TERMS or not (is_whole or is_term(notation, output, start, end)):
                continue
            space.terms[0, start, end] = term
            matches = _match_outputs(tokens, pieces, output, start, end, usable, space)
            variable = output[start] if length == 1 and output[start] < 0 else 0
            before = usage.nodes
            if (matches or variable) and not _add_nodes(
                tokens, pieces, text, term, variable, matches, space, forest
            ):
                return MISSING
            if usage.nodes > before:
                term += 1
            else:
                space.terms[0, start, end] = MISSING
    whole = space.terms[0, 0, len(output)]
    root = MISSING if whole == MISSING else space.nodes[whole, 0, len(text)]
    if root != MISSING:
        _mark_used(pieces, forest, first_node, root)
    return int(root)


@jitable
def _match_outputs(
    tokens: Array,
    pieces: Records[Piece],
    output: Array,
    start: int,
    end: int,
    usable: int,
    space: Workspace,
) -> int:
    count = 0
    cuts = space.cuts
    for number in space.usable[:usable]:
        side = tokens[pieces[number].middle : pieces[number].end]
        is_first = True
        while count < _MOST_MATCHES and _next_match(
            side, output, start, end, space.terms, space.first_row, cuts, is_first
        ):
            is_first = False
            match = space.matches[count]
            count += 1
            match.piece = number
            for position in range(len(side) - 1, -1, -1):  # so that a first occurrence counts
                if side[position] < 0:
                    term = space.terms[0, cuts[position], cuts[position + 1]]
                    match.terms[-1 - side[position]] = term
    return count


@jitable
def _add_nodes(
    tokens: Array,
    pieces: Records[Piece],
    text: Array,
    term: int,
    variable: int,
    matches: int,
    space: Workspace,
    forest: Forest,
) -> bool:
    """For each span that can give the term. Returns False if there is no room."""
    usage = forest.usage[0]
    cuts = space.cuts
    for length in range(1, len(text) + 1):
        for start in range(len(text) - length + 1):
            end = start + length
            first_edge = usage.edges
            for index in range(matches):
                match = space.matches[index]
                pattern = tokens[pieces[match.piece].start : pieces[match.piece].middle]
                is_first = True
                while _next_match(
                    pattern, text, start, end, space.nodes, match.terms, cuts, is_first
                ):
                    is_first = False
                    if not _add_edge(pattern, match, space, forest):
                        return False
            space.nodes[term, start, end] = MISSING
            # A variable of the pair itself gives itself, by no edge.
            if usage.edges > first_edge or (length == 1 and text[start] == variable):
                if usage.nodes == len(forest.nodes):
                    return False
                node = forest.nodes[usage.nodes]
                node.edges = first_edge
                node.edges_end = usage.edges
                node.is_used = False
                space.nodes[term, start, end] = usage.nodes
                usage.nodes += 1
    return True


@jitable
def _add_edge(pattern: Array, match: Match, space: Workspace, forest: Forest) -> bool:
    usage = forest.usage[0]
    if usage.edges == len(forest.edges) or usage.children + len(pattern) > len(forest.children):
        return False
    edge = forest.edges[usage.edges]
    usage.edges += 1
    edge.piece = match.piece
    edge.children = usage.children
    for position, token in enumerate(pattern):
        if token < 0:
            start, end = space.cuts[position], space.cuts[position + 1]
            forest.children[usage.children] = space.nodes[match.terms[-1 - token], start, end]
            usage.children += 1
    return True


@jitable
def _next_match(
    side: Array,
    string: Array,
    start: int,
    end: int,
    allowed: Array,
    rows: Array,
    cuts: Array,
    is_first: bool,
) -> bool:
    """Move `cuts` to the next way in which one side of a piece covers a span of a string.

    A variable may cover the spans that are not MISSING in its row of `allowed`.
    """
    position = len(side) - 1
    if is_first:
        if len(side) > end - start or (side[-1] >= 0 and side[-1] != string[end - 1]):
            return False
        position = 0
        cuts[0] = cuts[1] = start
    while position >= 0:
        here = cuts[position]
        latest = end - (len(side) - 1 - position)
        there = cuts[position + 1] + 1
        if position == len(side) - 1:
            there = max(there, end)
        token = side[position]
        earlier = 0
        while token < 0 and side[earlier] != token:
            earlier += 1
        if token >= 0:
            fits = there == here + 1 and string[here] == token
        elif earlier < position:
            length = cuts[earlier + 1] - cuts[earlier]
            fits = there <= here + length <= latest
            fits = fits and same(string, here, string, cuts[earlier], length)
            there = here + length
        else:
            while there <= latest and allowed[rows[-1 - token], here, there] == MISSING:
                there += 1
            fits = there <= latest
        if not fits or there > latest:
            position -= 1
            continue
        cuts[position + 1] = there
        if position == len(side) - 1:
            return True
        position += 1
        cuts[position + 1] = there
    return False


@jitable
def _mark_used(pieces: Records[Piece], forest: Forest, first_node: int, root: int) -> None:
    forest.nodes[root].is_used = True
    for number in range(root, first_node - 1, -1):
        node = forest.nodes[number]
        for index in range(node.edges, node.edges_end if node.is_used else node.edges):
            edge = forest.edges[index]
            for offset in range(pieces[edge.piece].variables):
                forest.nodes[forest.children[edge.children + offset]].is_used = True
