"""The steps from pairs to a weighted grammar: align, cut into pieces, count, and write."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.synchronous.alignment import align
from ggr_agents.discovery.synchronous.brackets import WORD, Punctuation
from ggr_agents.discovery.synchronous.counting import Counts, count_fillers
from ggr_agents.discovery.synchronous.cues import with_cues
from ggr_agents.discovery.synchronous.forests import new_forest
from ggr_agents.discovery.synchronous.induction import Induction
from ggr_agents.discovery.synchronous.pieces import Notation, Piece
from ggr_agents.discovery.synchronous.writing import Draft, followers_of
from ggr_gym import Grammar
from ggr_gym.compilation.records import Records, records
from ggr_gym.rules.engine.store import Numbering

_COUNTS = 4  # times, at most
_FOREST = 1 << 23  # nodes and edges for the derivations of the whole sample


def learn_weighted(
    shuffled: Sequence[Pair], punctuation: Punctuation, seed: int, check_time: Callable[[], None]
) -> Grammar | None:
    """None if the pairs do not fall into shared pieces."""
    longest = settings.LONGEST_OUTPUT if punctuation.has_arguments else settings.LONGEST_SEQUENCE
    usable = [pair for pair in shuffled if 0 < len(punctuation.unframed(pair[1])) <= longest]
    sample = _sample_of(usable)
    if not sample or not (draft := _draft_of(sample, punctuation, seed, check_time)):
        return None
    # Scores for neighbouring words make up for thin slots. Beside full ones they count twice.
    outputs = [output for _, output in sample]
    marks = tuple(punctuation.marks)
    tables = [followers_of(outputs, marks, with_words) for with_words in (False, True)]
    taken = set(sample)
    unseen = (pair for pair in usable if pair not in taken)
    judged = dict(islice(chain(unseen, sample), settings.SAMPLE))
    followers = max(tables, key=lambda each: draft.grammar(each).accuracy(judged))
    if len(usable) <= settings.WEIGHTED_SAMPLE:
        outcomes = draft.grammar(followers).attempt([text for text, _ in sample])
        for pair, output in zip(sample, outcomes, strict=True):
            if output != pair[1]:
                draft.add_pair(pair)
    return draft.grammar(followers)


def _sample_of(shuffled: Sequence[Pair]) -> list[Pair]:
    """Random pairs, and enough others to show each token a few times, up to the limits."""
    sample: list[Pair] = []
    seen = Counter[str]()
    tokens: set[str] = set()
    for text, output in shuffled:
        is_rare = any(seen[token] < settings.SIGHTINGS for token in text)
        if len(sample) < settings.WEIGHTED_SAMPLE or is_rare:
            sample.append((text, output))
            seen.update(text)
            tokens.update(text, output)
        if len(tokens) > settings.WEIGHTED_TOKENS or len(sample) == 4 * settings.WEIGHTED_SAMPLE:
            break
    return sample


def _draft_of(
    sample: Sequence[Pair], punctuation: Punctuation, seed: int, check_time: Callable[[], None]
) -> Draft | None:
    numbering = Numbering()
    numbering[""]  # which the alignment takes for no token
    shortest_first = sorted(sample, key=lambda pair: len(pair[0]))
    sides = [(text, punctuation.unframed(output)) for text, output in shortest_first]
    tokens, ends = numbering.encode([side for pair in sides for side in pair])
    bounds = np.stack([ends[:-1:2], ends[1::2], ends[2::2]], axis=1)
    pairs = records(Piece, len(sample))
    pairs["start"], pairs["middle"], pairs["end"] = bounds.T

    kinds = np.array([punctuation.marks.get(token, WORD) for token in numbering], np.int8)
    notation = Notation(kinds, punctuation.has_arguments)
    lexicon = align(tokens, bounds, kinds != WORD)
    longest_input, longest_output = np.diff(bounds).max(axis=0).tolist()
    induction = Induction(notation, lexicon, tokens, (longest_input, longest_output), check_time)
    if not _induce(induction, pairs):
        return None

    counts = _count(induction, pairs, np.random.default_rng(seed), check_time)
    draft = Draft(punctuation)
    draft.add_frame(len(sample))
    draft.add_pieces(induction.pieces, induction.tokens, tuple(numbering), counts)
    draft.add_guesses()
    return draft


def _induce(induction: Induction, pairs: Records[Piece]) -> bool:
    """Short pairs go first, since their pieces derive many long ones. False if it is hopeless."""
    for start in range(0, len(pairs), settings.WEIGHTED_BATCH):
        batch = pairs[start : start + settings.WEIGHTED_BATCH]
        new = batch[induction.derivations(batch)[:, 1] < 0]
        induction.add(new)
        if induction.pieces["variables"].sum() > settings.WEIGHTED_SLOTS:
            return False
    induction.finish()
    return bool(induction.pieces["variables"].any())


def _count(
    induction: Induction,
    pairs: Records[Piece],
    rng: np.random.Generator,
    check_time: Callable[[], None],
) -> Counts:
    """The counts show which words to put back into the pieces, and then they are taken again."""
    for rounds_left in reversed(range(_COUNTS)):
        forest = new_forest(_FOREST)
        trees = induction.derivations(pairs, forest)
        counts = count_fillers(induction.pieces, forest, trees[trees[:, 1] >= 0], rng, check_time)
        cued = list(with_cues(induction.pieces, induction.tokens, counts)) if rounds_left else []
        if not sum(induction.insert(pattern, output) for pattern, output in cued):
            break
    return counts
