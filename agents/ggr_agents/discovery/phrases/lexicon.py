"""Words and their outputs, from what occurs together in the pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import LONGEST_WORD, MOSTLY, RELIABLE, SURPRISE
from ggr_gym.text import Tokens

Lexicon = dict[Tokens, Tokens]


def copied_tokens(pairs: Sequence[Pair]) -> set[str]:
    """Those that always reach the output, and those that come from nowhere else."""
    read = Counter(token for text, _ in pairs for token in set(text))
    written = Counter(token for _, output in pairs for token in set(output))
    both = Counter(token for text, output in pairs for token in set(text) & set(output))
    always = {token for token, count in both.items() if count >= RELIABLE * read[token]}
    sourced = {token for token, count in both.items() if count >= RELIABLE * written[token]}
    # A token that nearly all inputs hold would seem to be the source of any like it.
    return always | {t for t in sourced if read[t] < MOSTLY * len(pairs) or 2 * both[t] > read[t]}


def infer_lexicon(pairs: Sequence[Pair]) -> Lexicon:
    """A word writes the rarest output that always comes with it, if words account for that output.

    Words compete: one that only occurs where another has claimed its output gets nothing.
    """
    copied = copied_tokens(pairs)
    evidence = _Evidence(pairs, copied)
    claims: dict[Tokens, list[Tokens]] = defaultdict(list)
    claimed: dict[Tokens, set[int]] = defaultdict(set)
    lexicon: Lexicon = {}
    for length in range(1, LONGEST_WORD + 1):
        for word, holders in _words(pairs, length):
            if any(part in lexicon for part in _parts(word)) or (length == 1 and word[0] in copied):
                continue
            output = evidence.output_for(holders, must_explain_it=length > 1)
            if output and 2 * len(holders & claimed[output]) < len(holders):
                claims[output].append(word)
                claimed[output] |= holders
        for output, words in claims.items():
            places = evidence.holders(output)
            if len(claimed[output] & places) >= MOSTLY * len(places):
                lexicon.update(dict.fromkeys(words, output))
    return {**{(token,): (token,) for token in sorted(copied)}, **lexicon}


def _words(pairs: Sequence[Pair], length: int) -> list[tuple[Tokens, set[int]]]:
    """Each run of input tokens and the pairs that hold it, the most common first."""
    holders: dict[Tokens, set[int]] = defaultdict(set)
    for number, (text, _) in enumerate(pairs):
        for start in range(len(text) - length + 1):
            holders[text[start : start + length]].add(number)
    found = (item for item in holders.items() if len(item[1]) >= length)
    return sorted(found, key=lambda item: -len(item[1]))


def _parts(word: Tokens) -> Iterator[Tokens]:
    return (word[start:end] for end in range(len(word) + 1) for start in range(end))


class _Evidence:
    """The outputs, with a blank for each token that a copy accounts for."""

    def __init__(self, pairs: Sequence[Pair], copied: set[str]) -> None:
        self._outputs = [
            tuple("" if token in copied and token in text else token for token in output)
            for text, output in pairs
        ]
        self._holders: dict[Tokens, set[int]] = defaultdict(set)
        for number, output in enumerate(self._outputs):
            for token in filter(None, set(output)):
                self._holders[token,].add(number)

    def holders(self, run: Tokens) -> set[int]:
        if run not in self._holders and len(run) > 1:
            possible = self.holders(run[1:]) & self.holders(run[:-1])
            self._holders[run] = {n for n in possible if any(_starts(self._outputs[n], run))}
        return self._holders[run]

    def output_for(self, holders: set[int], must_explain_it: bool) -> Tokens:
        def is_telling(run: Tokens) -> bool:
            is_reliable = len(self.holders(run) & holders) >= RELIABLE * len(holders)
            return is_reliable and all(len(self.holders((t,))) < common for t in run)

        common = MOSTLY * len(self._outputs)
        samples = [self._outputs[number] for number in sorted(holders)[:2]]
        tokens = [(token,) for token in sorted({*samples[0], *samples[-1]} - {""})]
        run: Tokens = ()
        longer: Sequence[Tokens] = tokens
        while telling := list(filter(is_telling, longer)):
            run = min(telling, key=lambda each: len(self.holders(each)))
            longer = [each for token in tokens for each in (run + token, token + run)]
        places = len(self.holders(run))
        if not run or len(holders) * math.log(len(self._outputs) / places) < SURPRISE:
            return ()
        return () if must_explain_it and len(holders) < MOSTLY * places else run


def _starts(string: Tokens, run: Tokens) -> Iterator[bool]:
    return (string[at : at + len(run)] == run for at in range(len(string)))
