"""Proofs from premises with several conditions, by forward chaining in linear time."""

from collections import defaultdict, deque
from collections.abc import Sequence

from ggr_gym.logic.formulas import Formula


def derivation(premises: Sequence[Formula], hypothesis: Formula) -> list[Formula] | None:
    """The premises of a proof tree, each after those that give its conditions, or None.

    None of them can be spared. To find the fewest is NP-hard, so this finds the shallowest.
    """
    waiting = defaultdict(list)
    missing = [len(premise.conditions) for premise in premises]
    for number, premise in enumerate(premises):
        for condition in premise.conditions:
            waiting[condition].append(number)
    reasons: dict[str, Formula | None] = {}
    queue: deque[tuple[str, Formula | None]] = deque((each, None) for each in hypothesis.conditions)
    queue += ((premise.predicate, premise) for premise in premises if not premise.conditions)
    while queue and hypothesis.predicate not in reasons:
        term, reason = queue.popleft()
        if term not in reasons:
            reasons[term] = reason
            for number in waiting[term]:
                missing[number] -= 1
                if not missing[number]:
                    queue.append((premises[number].predicate, premises[number]))
    if hypothesis.predicate not in reasons:
        return None
    needed = {hypothesis.predicate}
    used = []
    for term, reason in reversed(reasons.items()):
        if reason and term in needed:
            needed.update(reason.conditions)
            used.append(reason)
    return used[::-1]
