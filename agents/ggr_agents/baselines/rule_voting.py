"""`posterior` for rules: the likeliest grammars vote on the cursor's next action."""

import math
from collections import defaultdict
from collections.abc import Iterator

from ggr_agents.baselines.rule_posterior import HOLE, MODIFIER, Guess, Pairs, Tree, likeliest
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.rule_writing.cursor import FROM_PAIR, LITERAL, VARIABLE
from ggr_gym.envs.rule_writing.items import CALL, GROW, KEEP, START, WRITE

_Step = tuple[int, list[int]]
"""An action, and the marks that it leaves in `roles` or `sources`."""


@counts_as_search
def vote(pairs: Pairs, seen: Observation, mask: Array) -> int | None:
    """Those that the steps so far have refuted stay out. None if all are."""
    read, written, _ = seen["cursor"]
    marks = [*seen["roles"][:read].tolist(), *seen["sources"][:written].tolist()]
    votes: dict[int, float] = defaultdict(float)
    guesses = likeliest(pairs)
    for guess in guesses:
        left: list[int] = []
        for action, more in _plan(guess, pairs, len(seen["spans"])):
            if left == marks and mask[action]:
                votes[action] += math.exp(guesses[0].cost - guess.cost)
            left = left + more
    return max(votes, key=votes.__getitem__, default=None)


def _plan(guess: Guess, pairs: Pairs, variables: int) -> Iterator[_Step]:
    tree = guess.target
    assert tree
    inputs = [text for text, _ in pairs[1:]]
    has_modifier = MODIFIER in tree.pattern
    is_pair_shown = has_modifier and tree.values[1] in inputs
    values = iter(enumerate(tree.values))
    for symbol in tree.pattern:
        if symbol == HOLE:
            number, value = next(values)
            yield START, [VARIABLE + number]
            yield from [(GROW, [VARIABLE + number])] * (len(value) - 1)
        elif symbol == MODIFIER and is_pair_shown:
            yield START, [VARIABLE + 1]
        else:
            yield KEEP, [LITERAL]
    for item in guess.sides[tree.pattern]:
        if not (has_modifier and item == 1):
            yield _item(guess, tree, item)
        elif is_pair_shown:
            action = CALL + 2 * variables + inputs.index(tree.values[1])
            yield action, [FROM_PAIR] * len(guess.output(tree.parts[1]))
        else:  # the rule can then only be about this one modifier
            modified = tree.parts[1]
            yield from (_item(guess, modified, each) for each in guess.sides[modified.pattern])


def _item(guess: Guess, tree: Tree, item: int | str) -> _Step:
    if isinstance(item, str):
        return WRITE, [LITERAL]
    return CALL + item, [VARIABLE + item] * len(guess.output(tree.parts[item]))
