"""The replacements that bring some word nearer to its target, and what each would do to all."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.cascades.words import TOO_LONG
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Int16, Record, Records, array, records

EDITS, WRONG, RUNS, MEASURES = range(4)
"""Of some words: their edit distances, those that are wrong, and their runs of edits."""
_FEWEST_TRIED, _MOST_TRIED = 2**12, 2**17  # the room for rules
_EFFORT = 2**25  # pairs of letters to compare, after which no more rules are tried
_KNOWN_OF_A_WORD, _MOST_KNOWN = 256, 2**19
_END = -1
_SPREAD = 0x2545F4914F6CDD1D


class Proposal(Record):
    source: int  # the gram that it replaces
    target: int  # the gram that it writes
    changed: int  # the words that it changes
    worsened: int  # those that it takes further from their target
    effect: int  # what it adds to the hash of the state
    change: Array = array(np.int64, MEASURES)  # what it adds to each measure


class Counts(Record):
    stamp: int  # counts the calls of `propose`, so that no hash table needs clearing
    proposals: int  # found so far
    tried: int  # rules so far
    effort: int  # pairs of letters compared so far
    longest: int  # the most letters on a side of a rule
    content: int  # a hash of all the words


class Word(Record):
    length: int  # as it stands
    wanted: int  # the length of its target
    edits: int  # its edit distance from that
    runs: int  # unbroken runs of those edits
    content: int  # a hash of it and its place
    key: int  # the same, with its target


class Entry(Record):
    """Of a hash table."""

    stamp: int  # it is free unless this is the present one
    key: int  # a gram, a rule or an effect
    value: int  # a gram's first occurrence, or an effect's proposal
    more: int  # by how many a gram's wrong words outnumber its right ones


class Rewritten(Record):
    """What a rule made of a word."""

    key: int  # a hash of the two
    content: int  # a hash of the result
    length: Int16  # of the result, or TOO_LONG
    edits: Int16  # its edit distance from the target
    runs: Int16  # unbroken runs of those edits


class Proposer(NamedTuple):
    """Scratch space, and what `propose` found."""

    proposals: Records[Proposal]
    totals: Array  # the measures of the words as they stand
    counts: Records[Counts]  # one record
    own: Records[Word]  # a record for each word
    grams: Records[Entry]  # a hash table of the words' grams, as are the next two of what they name
    rules: Records[Entry]
    effects: Records[Entry]
    occurrences: Array  # linked lists of the words that hold a gram
    distances: Array  # three tables
    result: Array
    known: Records[Rewritten]  # what a rule made of a word, which most steps leave as it is


def new_proposer(pairs: int, width: int, longest: int, states: int) -> Proposer:
    """`states` is how many will be proposed for in turn."""
    sites = pairs * width * longest
    room = max(_FEWEST_TRIED, min(16 * sites, _MOST_TRIED))
    known = min(1 << (_KNOWN_OF_A_WORD * pairs * states).bit_length(), _MOST_KNOWN)

    def table(entries: int) -> Records[Entry]:
        return records(Entry, 1 << (2 * entries).bit_length())

    counts = records(Counts, 1)
    counts["longest"] = longest
    return Proposer(
        records(Proposal, room),
        np.zeros(MEASURES, np.int64),
        counts,
        records(Word, pairs),
        table(sites),
        table(room),
        table(room),
        np.zeros((sites, 2), np.int64),
        np.zeros((3, width + 1, width + 1), np.int32),
        np.zeros(width, np.int16),
        records(Rewritten, known),
    )


@jitable
def propose(current: Array, wanted: Array, work: Proposer) -> None:
    """Fill `work.proposals`. No two have the same effect."""
    counts = work.counts[0]
    counts.stamp += 1
    counts.proposals = counts.tried = counts.effort = counts.content = 0
    _measure(current, wanted, work)
    _index(current, work)
    for index in range(len(current)):
        if work.own[index].edits:
            _propose_for(current, wanted, work, index)


@jitable
def _measure(current: Array, wanted: Array, work: Proposer) -> None:
    totals = work.totals
    totals.fill(0)
    for index in range(len(current)):
        own = work.own[index]
        own.length = words.length_of(current[index])
        own.wanted = words.length_of(wanted[index])
        word = current[index, : own.length]
        own.edits, own.runs = words.compare(word, wanted[index, : own.wanted], work.distances[0])
        own.content = _content(word, index)
        own.key = _content(wanted[index, : own.wanted], own.content)
        work.counts[0].content += own.content
        totals[EDITS] += own.edits
        totals[WRONG] += min(own.edits, 1)
        totals[RUNS] += own.runs


@jitable
def _index(current: Array, work: Proposer) -> None:
    """List the words of each gram, and count by how many the wrong ones outnumber the right."""
    stamp = work.counts[0].stamp
    used = 0
    for index in range(len(current)):
        length = work.own[index].length
        for start in range(length):
            for size in range(1, min(work.counts[0].longest, length - start) + 1):
                gram = words.gram_at(current[index], start, size)
                entry = work.grams[_find(work.grams, gram, stamp)]
                if _claim(entry, gram, stamp):
                    entry.value = _END
                    entry.more = 0
                elif work.occurrences[entry.value, 0] == index:
                    continue
                work.occurrences[used, 0] = index
                work.occurrences[used, 1] = entry.value
                entry.value = used
                entry.more += 1 if work.own[index].edits else -1
                used += 1


@jitable
def _propose_for(current: Array, wanted: Array, work: Proposer, index: int) -> None:
    """Put a part of the target in place of a part of the word, where the rest is then near."""
    counts = work.counts[0]
    word, goal = current[index, : work.own[index].length], wanted[index, : work.own[index].wanted]
    edits = work.own[index].edits
    before, after = work.distances[1], work.distances[2]
    words.fill_distances(word, goal, before)
    words.fill_distances(word[::-1], goal[::-1], after)
    for size in range(1, min(counts.longest, len(word)) + 1):
        for start in range(len(word) - size + 1):
            source = words.gram_at(word, start, size)
            entry = work.grams[_find(work.grams, source, counts.stamp)]
            if entry.more < 0:  # it would spoil more words than it could mend
                continue
            for place in range(len(goal) + 1):
                if before[start, place] + after[len(word) - start, len(goal) - place] > edits:
                    continue  # no cheapest alignment passes here
                for written in range(min(counts.longest, len(goal) - place) + 1):
                    rest = after[len(word) - start - size, len(goal) - place - written]
                    if before[start, place] + rest < edits:
                        target = words.gram_at(goal, place, written)
                        if target != source and _is_untried(work, source, target):
                            _try(current, wanted, work, entry, target)


@jitable
def _is_untried(work: Proposer, source: int, target: int) -> bool:
    counts = work.counts[0]
    if counts.tried == len(work.proposals) or counts.effort > _EFFORT:
        return False
    key = source * _SPREAD + target
    return _claim(work.rules[_find(work.rules, key, counts.stamp)], key, counts.stamp)


@jitable
def _try(current: Array, wanted: Array, work: Proposer, gram: Entry, target: int) -> None:
    counts = work.counts[0]
    counts.tried += 1
    proposal = work.proposals[counts.proposals]
    proposal.source = gram.key
    proposal.target = target
    if not _measure_change(current, wanted, work, gram.value, proposal):
        return
    same = work.effects[_find(work.effects, proposal.effect, counts.stamp)]
    if _claim(same, proposal.effect, counts.stamp):
        same.value = counts.proposals
        counts.proposals += 1
    elif words.size_of(gram.key) < words.size_of(work.proposals[same.value].source):
        work.proposals[same.value].source = gram.key  # the more general rule
        work.proposals[same.value].target = target


@jitable
def _measure_change(
    current: Array, wanted: Array, work: Proposer, link: int, proposal: Proposal
) -> bool:
    change = proposal.change
    for measure in range(MEASURES):
        change[measure] = 0
    proposal.changed = proposal.worsened = proposal.effect = 0
    rule = (proposal.source * _SPREAD + proposal.target) * _SPREAD
    while link != _END:
        index, link = work.occurrences[link, 0], work.occurrences[link, 1]
        own = work.own[index]
        key = own.key ^ rule
        after = work.known[(key * _SPREAD >> 24) & (len(work.known) - 1)]
        if after.key != key:
            after.key = key
            _measure_word(current[index], wanted[index, : own.wanted], work, index, proposal, after)
        if after.length == TOO_LONG:
            return False
        work.counts[0].effort += after.length * own.wanted
        proposal.changed += 1
        proposal.worsened += after.edits > own.edits
        proposal.effect += after.content - own.content
        change[EDITS] += after.edits - own.edits
        change[WRONG] += min(after.edits, 1) - min(own.edits, 1)
        change[RUNS] += after.runs - own.runs
    return True


@jitable
def _measure_word(
    word: Array, wanted: Array, work: Proposer, index: int, rule: Proposal, after: Rewritten
) -> None:
    after.length = words.replace(word, rule.source, rule.target, work.result)
    if after.length != TOO_LONG:
        result = work.result[: after.length]
        after.edits, after.runs = words.compare(result, wanted, work.distances[0])
        after.content = _content(result, index)


@jitable
def _content(word: Array, index: int) -> int:
    """A hash. Those of all words add up to one of the whole state."""
    content = (index + 1) * _SPREAD
    for letter in word:
        content = (content ^ (content >> 29) ^ letter) * _SPREAD
    return content ^ (content >> 32)


@jitable
def _find(table: Records[Entry], key: int, stamp: int) -> int:
    """The entry with this key, or a free one. Entries with an earlier stamp are free."""
    place = ((key * _SPREAD) >> 24) & (len(table) - 1)
    while table[place].stamp == stamp and table[place].key != key:
        place = (place + 1) & (len(table) - 1)
    return place


@jitable
def _claim(entry: Entry, key: int, stamp: int) -> bool:
    """Returns whether the entry was free."""
    was_free = entry.stamp != stamp
    entry.stamp = stamp
    entry.key = key
    return bool(was_free)


@jitable
def cheapest(work: Proposer, prices: Array, chosen: Array, costs: Array) -> int:
    """Fill `chosen` with the proposals whose changes cost least, and `costs` with that."""
    count = 0
    for index in range(work.counts[0].proposals):
        cost = 0
        for measure in range(MEASURES):
            cost += prices[measure] * work.proposals[index].change[measure]
        place = count
        while place and costs[place - 1] > cost:
            if place < len(chosen):
                chosen[place] = chosen[place - 1]
                costs[place] = costs[place - 1]
            place -= 1
        if place < len(chosen):
            chosen[place] = index
            costs[place] = cost
            count = min(count + 1, len(chosen))
    return count
