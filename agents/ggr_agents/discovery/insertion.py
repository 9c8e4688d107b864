"""Where a rule does most good in a list whose first fitting rule decides each example."""

from ggr_gym.compiled import Array, kernel

NOBODY = 2**30
"""The owner of an example that no rule fits."""


@kernel
def best_place(
    right: Array,
    wrong: Array,
    weights: Array,
    penalty: float,
    owners: Array,
    worth: Array,
    gains: Array,
) -> tuple[int, float]:
    """The last place at which a rule gains most, and that gain.

    The rule gets the examples `right` and `wrong` if it comes before their `owners`, under which
    they have their `worth`. `gains` is scratch space, with an entry for each place.
    """
    gains.fill(0)
    end = len(gains) - 1
    for example in right:
        gains[min(owners[example], end)] += weights[example] - worth[example]
    for example in wrong:
        gains[min(owners[example], end)] -= penalty * weights[example] + worth[example]
    best, most, total = end, gains[end], 0.0
    for place in range(end, -1, -1):
        total += gains[place]
        if total > most + 1e-9:
            best, most = place, total
    return best, most
