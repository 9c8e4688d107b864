"""Phrase structure, by substitution.

A part of a template is a phrase if something else can stand in its place: when it is cut out, and
leaves a slot, templates that differed become alike. So is a part that is a whole pair elsewhere.
Phrases are cut out one kind at a time, as in byte-pair encoding, but on both sides at once.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from ggr_agents.discovery.phrases.lexicon import Lexicon, infer_lexicon
from ggr_agents.discovery.phrases.linking import Side, Template, Tree, link
from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import (
    LONGEST_PATTERN,
    MOSTLY,
    NOTABLE,
    OFTEN,
    PARTS,
    SAMPLE,
    TEMPLATES,
)
from ggr_gym.text import Tokens

_MARGIN = 2  # output tokens that a part may take in beyond its slots, on each side
_Cut = tuple[Template, int]
"""What is left of a template, and the first slot of the part that was cut from it."""


def parse(pairs: Sequence[Pair], check_time: Callable[[], None]) -> list[Tree]:
    """A tree for each pair that can be linked, and whose outermost template is not unique."""
    lexicon = infer_lexicon(pairs)
    check_time()
    forest = _linked(pairs, lexicon)
    check_time()
    if operators := _irreplaceable(forest):
        forest = _linked(pairs, {word: lexicon[word] for word in lexicon if word not in operators})
    phrases: list[Template] = []
    total = sum(map(len, forest.values()))
    parts_of, cut = cache(_parts), cache(_cut)

    def rest(template: Template, part: Template) -> Template:
        while found := cut(template, part):
            template = found[0]
        return template

    def worth(part: Template) -> tuple[int, int]:
        """The templates that become alike, and the uses of a whole pair.

        It counts against a part if it makes two inputs alike whose outputs differ.
        """
        check_time()
        groups = defaultdict(list)  # the sizes of the templates that become one
        for template in (each for each in holders[part] if cut(each, part)):
            groups[rest(template, part)].append(len(forest[template]))
        for left, sizes in groups.items():
            sizes += [len(forest[left])] if left in forest else []
        alike = sum(len(sizes) - 1 for sizes in groups.values())
        alike -= 2 * sum(left.input in inputs and left not in forest for left in groups)
        is_notable = sum(sum(sizes) - max(sizes) for sizes in groups.values()) > NOTABLE * total
        is_new = all(each.input != part.input or each == part for each in phrases)
        is_whole = 1 in part.input and any(left.output == (0,) for left in groups)
        return alike if is_notable and is_new else 0, len(groups) if is_whole else 0

    while True:
        check_time()
        inputs = {template.input for template in forest}
        holders: dict[Template, list[Template]] = defaultdict(list)
        for template in sorted(forest, key=lambda each: each.size)[: SAMPLE // 3]:
            for part in parts_of(template):
                holders[part].append(template)
        common = sorted(holders, key=lambda part: (-len(holders[part]), part.size))[:PARTS]
        best = _next_phrase({part: worth(part) for part in common}, len(forest))
        if best is None or len(phrases) > TEMPLATES:
            shared = [trees for trees in forest.values() if len(trees) > 1]
            is_compact = len(shared) + len(phrases) <= TEMPLATES
            return [tree for trees in shared for tree in trees] if is_compact else []
        phrases.append(best)
        forest = _grouped(_folded(t, best, cut) for trees in forest.values() for t in trees)


def _next_phrase(worths: dict[Template, tuple[int, int]], templates: int) -> Template | None:
    """The shortest that makes many templates alike, else a whole pair, else any that does."""
    alike = {part: count for part, (count, _) in worths.items() if count > 0}
    whole = {part: uses for part, (_, uses) in worths.items() if uses > 1}
    many = max(OFTEN * templates / 2, max(alike.values(), default=0) / 2)
    if strong := [part for part in alike if alike[part] >= many]:
        return min(strong, key=lambda part: (len(part.input), -alike[part]))
    weak = whole or alike
    return max(weak, key=weak.__getitem__, default=None)


def phrases_of(trees: Iterable[Tree]) -> dict[Tokens, Tokens]:
    """Every phrase in the trees, with the output that it most often has."""
    votes = Counter(node.pair() for tree in trees for node in nodes(tree))
    return dict(pair for pair, _ in reversed(votes.most_common()))


def nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in tree.parts:
        yield from nodes(part)


def _linked(pairs: Sequence[Pair], lexicon: Lexicon) -> dict[Template, list[Tree]]:
    lengths = set(map(len, lexicon))
    return _grouped(filter(None, (link(pair, lexicon, lengths) for pair in pairs)))


def _irreplaceable(forest: dict[Template, list[Tree]]) -> set[Side]:
    """Words for which no other stands in. They belong in the templates, like operators.

    So does a very common word that always stands between others, unless it is seen to be replaced.
    """
    uses, meetings = Counter[Template](), Counter[Template]()
    with_itself = defaultdict[Template, float](float)
    at_an_edge = set()
    for template, trees in forest.items():
        for slot, fillers in enumerate(zip(*(tree.parts for tree in trees), strict=True)):
            for word, count in Counter(filler.template for filler in fillers).items():
                uses[word] += count
                if len(fillers) > 1:
                    meetings[word] += count
                with_itself[word] += count * (count - 1) / max(1, len(fillers) - 1)
                if slot in (template.input[0], template.input[-1]):
                    at_an_edge.add(word)
    common = OFTEN * sum(map(len, forest.values()))
    return {
        word.input
        for word in uses
        if word.input != word.output
        and with_itself[word] >= MOSTLY * meetings[word]
        and (meetings[word] > 2 or (uses[word] > common and word not in at_an_edge))
    }


def _grouped(trees: Iterable[Tree]) -> dict[Template, list[Tree]]:
    forest = defaultdict(list)
    for tree in trees:
        forest[tree.template].append(tree)
    return forest


def _folded(tree: Tree, part: Template, cut: Callable[[Template, Template], _Cut | None]) -> Tree:
    while found := cut(tree.template, part):
        template, first = found
        last = first + len(_slots(part.input))
        inner = Tree(part, tree.parts[first:last])
        tree = Tree(template, (*tree.parts[:first], inner, *tree.parts[last:]))
    return tree


def _slots(side: Side) -> list[int]:
    return [symbol for symbol in side if isinstance(symbol, int)]


def _shifted(side: Side, by: int, first: int = 0) -> Side:
    return tuple(s + by if isinstance(s, int) and s >= first else s for s in side)


def _parts(template: Template) -> dict[Template, None]:
    """Runs of the input whose slots write side by side."""
    text, output = template
    found: dict[Template, None] = {}
    for start, length in product(range(len(text)), range(2, LONGEST_PATTERN + 1)):
        slots = _slots(window := text[start : start + length])
        if len(window) < length or not slots:
            continue
        first = last = next(at for at, symbol in enumerate(output) if symbol in slots)
        for at in range(first, len(output)):
            if output[at] in slots:
                last = at
            elif isinstance(output[at], int):
                break
        if len(set(_slots(output[first : last + 1]))) < len(slots):
            continue
        for before, after in product(range(min(first, _MARGIN) + 1), range(_MARGIN + 1)):
            if not _slots(output[first - before : first] + output[last + 1 : last + 1 + after]):
                written = output[first - before : last + 1 + after]
                part = Template(_shifted(window, -slots[0]), _shifted(written, -slots[0]))
                found[part] = None
    return found


def _cut(template: Template, part: Template) -> _Cut | None:
    """Cut the part at the first place where it accounts for all that its slots write."""
    text = template.input
    slots = _slots(part.input)
    lead = part.input.index(0)
    for first, at in enumerate(at for at, s in enumerate(text) if isinstance(s, int)):
        start = at - lead
        end = at - lead + len(part.input)
        if start < 0 or text[start:end] != _shifted(part.input, first):
            continue
        output = _replaced(template.output, _shifted(part.output, first), -1)
        if not any(first <= slot < first + len(slots) for slot in _slots(output)):
            sides = (
                (*text[:start], first, *text[end:]),
                tuple(first if s == -1 else s for s in output),
            )
            return Template(*(_shifted(side, 1 - len(slots), first + 1) for side in sides)), first
    return None


def _replaced(side: Side, run: Side, slot: int) -> Side:
    written: list[str | int] = []
    at = 0
    while at < len(side):
        is_run = side[at] == run[0] and side[at : at + len(run)] == run
        written.append(slot if is_run else side[at])
        at += len(run) if is_run else 1
    return tuple(written)
