"""Pairs as flat arrays with a trie over their inputs, for compiled code."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import accessor, jitable
from ggr_gym.compilation.records import Int32, Record, Records, records
from ggr_gym.text import Tokens

MISSING = -1


class Example(Record):
    start: int  # its input is `tokens[start:middle]`
    middle: int  # and its output `tokens[middle:end]`
    end: int  # where the output ends
    input_bits: int  # a bit for each token of the input, modulo 64
    output_bits: int  # the same for the output


class TrieNode(Record):
    token: Int32  # that leads to it
    example: Int32  # whose input ends here, or MISSING
    children: Int32  # they are `nodes[children:children_end]`, in the order of their tokens
    children_end: Int32  # where its children end


class TaskRange(Record):
    root: int  # of the trie of the task's inputs
    first: int  # its examples are the rows `first:last`
    last: int  # the row after its last example


class Examples(NamedTuple):
    """The examples of one or more tasks. Within a task, shorter inputs come first."""

    tokens: Array
    rows: Records[Example]
    nodes: Records[TrieNode]


class Table:
    """`Examples`, with the names of their tokens."""

    def __init__(self, tasks: Sequence[Mapping[Tokens, Tokens]]) -> None:
        self.pairs = [pair for task in tasks for pair in sorted(task.items(), key=_input_length)]
        strings = [string for pair in self.pairs for string in pair]
        self.ids: dict[str, int] = {}
        encoded = [self.ids.setdefault(t, len(self.ids)) for string in strings for t in string]
        self.vocabulary = list(self.ids)
        self.longest = max(map(len, strings), default=0)

        counts = [len(task) for task in tasks]
        self.most_examples = max(counts, default=0)
        self.tasks = records(TaskRange, len(tasks))
        self.contents = np.arange(len(tasks))
        """For each task, a number that changes when its examples do. Here they never do."""
        self.tasks["root"] = range(len(tasks))
        self.tasks["last"] = np.cumsum(counts)
        self.tasks["first"] = self.tasks["last"] - counts

        tokens = np.array(encoded, dtype=np.int32)
        bounds = np.array([0, *accumulate(map(len, strings))])
        bits = np.zeros(len(strings), dtype=np.int64)
        owners = np.repeat(np.arange(len(strings)), np.diff(bounds))
        np.bitwise_or.at(bits, owners, 1 << (tokens.astype(np.int64) & 63))
        rows = records(Example, len(self.pairs))
        rows["start"], rows["middle"], rows["end"] = bounds[:-1:2], bounds[1::2], bounds[2::2]
        rows["input_bits"], rows["output_bits"] = bits[::2], bits[1::2]
        self.examples = Examples(tokens, rows, _trie(counts, tokens, rows))

    def shares_tokens(self) -> Array:
        """For each task, whether some token stands in both an input and an output."""
        sides = (zip(*self.pairs[task.first : task.last], strict=True) for task in self.tasks)
        alphabets = ([set().union(*side) for side in each] or [set(), set()] for each in sides)
        return np.array([bool(inputs & outputs) for inputs, outputs in alphabets])


def _input_length(pair: tuple[Tokens, Tokens]) -> int:
    return len(pair[0])


def _trie(counts: list[int], tokens: Array, rows: Array) -> Records[TrieNode]:
    """Build every task's trie at once, a level at a time, so that siblings lie side by side."""
    lengths = rows["middle"] - rows["start"]
    roots = total = len(counts)
    reached = np.repeat(np.arange(roots), counts)
    width = int(tokens.max(initial=0)) + 1
    levels = [np.empty(0, dtype=np.int64)]
    active = np.arange(len(rows))
    for depth in range(lengths.max(initial=0)):
        active = active[lengths[active] > depth]
        keys = reached[active] * width + tokens[rows["start"][active] + depth]
        distinct, rank = np.unique(keys, return_inverse=True)
        reached[active] = total + rank
        total += len(distinct)
        levels.append(distinct)
    nodes = records(TrieNode, total)
    parents, nodes["token"][roots:] = np.divmod(np.concatenate(levels), width)
    bounds = roots + np.searchsorted(parents, np.arange(total + 1))
    nodes["children"] = bounds[:-1]
    nodes["children_end"] = bounds[1:]
    nodes["example"] = MISSING
    nodes["example"][reached] = np.arange(len(rows))
    return nodes


@accessor
def input_of(tokens: Array, row: Example) -> Array:
    return tokens[row.start : row.middle]


@accessor
def output_of(tokens: Array, row: Example) -> Array:
    return tokens[row.middle : row.end]


@jitable
def child(nodes: Records[TrieNode], node: int, token: int) -> int:
    """Where a token leads from a node, or MISSING if no input goes on that way."""
    if node == MISSING:
        return MISSING
    low, high = np.int64(nodes[node].children), np.int64(nodes[node].children_end)
    while low < high:
        middle = (low + high) >> 1
        if nodes[middle].token == token:
            return int(middle)
        if nodes[middle].token < token:
            low = middle + 1
        else:
            high = middle
    return MISSING


@jitable
def walk(nodes: Records[TrieNode], node: int, string: Array, start: int, end: int) -> int:
    for position in range(start, end):
        node = child(nodes, node, string[position])
    return node


@jitable
def example_at(nodes: Records[TrieNode], node: int) -> int:
    return MISSING if node == MISSING else int(nodes[node].example)


@jitable
def same(first: Array, first_start: int, second: Array, second_start: int, length: int) -> bool:
    """Whether two spans of this length hold the same tokens."""
    offset = 0
    while offset < length and first[first_start + offset] == second[second_start + offset]:
        offset += 1
    return offset == length
