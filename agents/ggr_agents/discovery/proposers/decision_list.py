"""A decision list, learned by putting exceptions in front of what it has so far."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.proposers.conditions import Conditions
from ggr_agents.discovery.proposers.site_sets import count, holds, members, shared
from ggr_gym.arrays import Array
from ggr_gym.rules.symbols import Item


class Option(NamedTuple):
    """A right side, the sites at which it is right, and those at which it has a value at all."""

    answer: tuple[Item, ...]
    right: Array
    defined: Array
    needs: tuple[int, ...] = ()
    """Conditions without which it may not be used."""


class Entry(NamedTuple):
    conditions: tuple[int, ...]
    option: Option
    covered: Array
    price: float


def learn(
    conditions: Conditions,
    wrong: Array,
    options_at: Callable[[int], Sequence[Option]],
    rng: random.Random,
) -> Iterator[tuple[Entry, float]]:
    """Entries, each to go before the earlier ones, and how many like it would mend all the rest.

    `wrong` are the sites that need an entry at first. Entries are sought for a few of them at a
    time, and the best that has been found so far is taken.
    """
    hopeless: set[int] = set()
    pool: list[Entry] = []

    def gain(entry: Entry) -> float:
        mended, broken, missed = count(_stakes(wrong, entry.option) & entry.covered)
        return float(mended - broken - settings.MISSED * missed - entry.price)

    while seeds := [site for site in members(wrong) if site not in hopeless]:
        for seed in rng.sample(seeds, min(settings.BEAM, len(seeds))):
            best = max((_search(conditions, wrong, seed, o) for o in options_at(seed)), key=gain)
            if gain(best) > 0:
                pool.append(best)
            else:
                hopeless.add(seed)
        pool = sorted((each for each in pool if gain(each) > 0), key=gain)[-settings.SHORTLIST :]
        if pool:
            entry = pool[-1]
            if not conditions.are_usual(entry.conditions):
                entry = _made_safe(entry, conditions)
            if gain(pool[-1]) > 1:
                conditions.uses[list(entry.conditions)] += 1
            yield entry, len(seeds) / math.ceil(gain(pool.pop()))
            wrong = wrong & ~entry.covered | entry.covered & ~entry.option.right


def pruned(entries: Sequence[Entry], conditions: Conditions, right: Array) -> list[Entry]:
    """In the order of use, less the entries and conditions that those in front make needless.

    `right` are the sites that need no entry.
    """
    behind = [right]  # the sites that are right under the first n entries alone
    for entry in entries:
        behind.append(behind[-1] & ~entry.covered | entry.covered & entry.option.right)
    kept = []
    is_open = conditions.all_met(())
    for entry, fallback in zip(entries[::-1], behind[-2::-1], strict=True):
        option, chosen = entry.option, entry.conditions
        needed = count(is_open & entry.covered & option.right & ~fallback)
        harmed = is_open & option.defined & fallback & ~option.right
        if needed >= settings.SIGHTINGS / 2:
            for number in chosen[len(option.needs) :][::-1]:
                fewer = tuple(each for each in chosen if each != number)
                if not (harmed & conditions.all_met(fewer) & ~entry.covered).any():
                    chosen = fewer
        if needed:
            kept.append(entry._replace(conditions=chosen))
            is_open = is_open & ~(option.defined & conditions.all_met(chosen))
    return kept


def _stakes(wrong: Array, option: Option) -> Array:
    """The sites that the answer would mend, break, and leave wrong."""
    sets = [wrong & option.right, ~wrong & ~option.right, wrong & ~option.right]
    return np.asarray(np.stack(sets) & option.defined)


def _search(conditions: Conditions, wrong: Array, seed: int, option: Option) -> Entry:
    """Beam search among the conditions that hold at the seed. FOIL's gain guides the beam."""
    usable = np.flatnonzero(holds(conditions.met, seed))
    rows = conditions.met[usable]
    harm = np.array([0, 1, settings.MISSED])
    stakes = _stakes(wrong, option) & conditions.all_met(option.needs)
    totals = count(stakes)
    base = np.log(totals[0] / (totals[0] + harm @ totals))
    best = option.needs
    best_price = 0.0
    best_gain = totals[0] - harm @ totals
    beam = [(option.needs, 0.0, stakes)]
    for _ in range(settings.CONDITIONS):
        steps = []
        for chosen, paid, left in beam:
            counts = shared(rows, left)
            price = paid + settings.CONDITION_PRICE * conditions.sizes(chosen, usable)
            mended = counts[0]
            lost = harm @ counts
            if (gains := mended - lost - price)[top := gains.argmax()] > best_gain:
                best = (*chosen, int(usable[top]))
                best_price = price[top]
                best_gain = gains[top]
            promise = mended * (np.log(mended / (mended + lost)) - base) - price
            is_open = (lost > 0) & (lost < harm @ count(left)) & (mended - price > best_gain)
            for n in np.flatnonzero(is_open)[np.argsort(-promise[is_open])[: settings.BEAM]]:
                longer = (*chosen, int(usable[n])), price[n], left & rows[n]
                steps.append((promise[n], (mended[n], lost[n]), longer))
        steps.sort(key=lambda step: step[0])
        distinct = {tally: (promise, longer) for promise, tally, longer in steps}
        beam = [s[1] for s in sorted(distinct.values(), key=lambda s: -s[0])[: settings.BEAM]]
    return Entry(best, option, option.defined & conditions.all_met(best), best_price)


def _made_safe(entry: Entry, conditions: Conditions) -> Entry:
    """An entry for very few sites may miss all others by luck. It gets further conditions.

    The risk is the number of sites that it would get wrong if its conditions were independent.
    """
    met = conditions.met
    chosen = entry.conditions
    sites = np.stack([entry.covered, entry.option.defined])
    sites &= np.stack([entry.option.right, ~entry.option.right])
    kept, against = count(sites)
    meeting, wrongly = shared(met, sites)
    shares = (wrongly + 1) / (against + 1)
    spare = np.flatnonzero((meeting == kept) & (shares < 1 / 2))
    while min(1, against * shares[list(chosen)].prod()) >= settings.RISK * kept:
        for number in chosen:
            spare = spare[(met[number] & ~met[spare]).any(1)]  # those that it does not imply
        if not len(spare):
            break
        chosen = (*chosen, int(spare[np.argmin(conditions.sizes(chosen, spare) + shares[spare])]))
    return entry._replace(conditions=chosen, covered=entry.covered & conditions.all_met(chosen))
