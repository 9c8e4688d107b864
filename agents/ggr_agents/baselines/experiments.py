"""Which inputs to ask a text environment about: random ones, or those on which answers differ."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ggr_agents.cascades import find_cascade
from ggr_agents.discovery.fitting import Learner
from ggr_agents.discovery.proposers.agents import enumerate_rules
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import CautiousDeriver
from ggr_agents.discovery.strategies import STRATEGIES
from ggr_gym import Grammar
from ggr_gym.envs.text import cascades, prompts
from ggr_gym.tasks.cascade_puzzles import disputes, rewritten, rivals, word_around

_POOL = 300  # inputs, among which the queries are chosen
_GRAMMARS, _RULES_SCORED = 3, 1500
_SECONDS = 0.2
Predictions = Sequence[Sequence[Hashable]]
"""What each candidate answer gives for each input."""


class Subject(NamedTuple):
    """How to experiment on one environment. Both functions read only the prompt."""

    inputs: Callable[[str, random.Random], list[str]]
    predictions: Callable[[str, list[str], random.Random], Predictions]
    at_a_time: int
    """Queries in a turn. Candidates that are slow to find must serve for several."""


def queries(
    subject: Subject, prompt: str, rng: random.Random, is_random: bool = False
) -> list[str]:
    """For the next turn. None are left if it is time to answer."""
    count = min(subject.at_a_time, prompts.queries_in(prompt)[0])
    if count == 0:
        return []
    pool = subject.inputs(prompt, rng)
    if is_random:
        return rng.sample(pool, min(count, len(pool)))
    answers = zip(*subject.predictions(prompt, pool, rng), strict=True)
    doubt = dict(zip(pool, map(_disagreement, answers), strict=True))
    return sorted(pool, key=lambda text: -doubt[text])[:count]


def _disagreement(outputs: Sequence[Hashable]) -> int:
    """The pairs of candidates that differ."""
    return len(outputs) ** 2 - sum(count**2 for count in Counter(outputs).values())


def _phrases(prompt: str, rng: random.Random) -> list[str]:
    """Parts of the known inputs, from the shortest on. Random strings seldom have an output."""
    known = prompts.pairs_in(prompt)
    parts = {t[start:end] for t in known for end in range(len(t) + 1) for start in range(end)}
    texts = [" ".join(part) for part in sorted(parts - known.keys())]
    new = [text for text in texts if f"\n{text} has no output" not in prompt]
    return sorted(rng.sample(new, min(_POOL, len(new))), key=len)


def _by_grammars(prompt: str, pool: list[str], rng: random.Random) -> Predictions:
    """Each is found without one of the pairs. Having no output agrees with nothing."""
    pairs = list(prompts.pairs_in(prompt).items())
    predictions = []
    for number in range(_GRAMMARS):
        ledger = Ledger(enumerate_rules, _RULES_SCORED)
        learner = Learner(Grammar([]), ledger, rng, math.inf, lambda _: None, ())
        learner.learn(rng.sample(pairs, max(1, len(pairs) - 1)), STRATEGIES)
        outputs = CautiousDeriver(learner.rules, format=2).outputs([tuple(t.split()) for t in pool])
        predictions.append([each if isinstance(each, tuple) else number for each in outputs])
    return predictions


def _words(prompt: str, rng: random.Random) -> list[str]:
    """Around parts of the words that changed."""
    letters = prompts.queries_in(prompt)[1]
    known = dict(cascades.problem_in(prompt)[0])
    changed = [word for word in known if known[word] != word] or list(known)
    parts = [(word[start : start + 3], "") for word in changed for start in range(len(word))]
    return sorted({word_around(parts, letters, rng) for _ in range(_POOL)} - known.keys())


def _by_cascades(prompt: str, pool: list[str], rng: random.Random) -> Predictions:
    """A cascade, and those one change away from it that give the known words the same outputs."""
    pairs, allowed = cascades.problem_in(prompt)
    found = find_cascade(pairs, allowed, seconds=_SECONDS)
    others = list(rivals(found, prompts.queries_in(prompt)[1]))
    differs = disputes(found, others, [word for word, _ in pairs])
    fitting = [each for each, row in zip(others, differs, strict=True) if not row.any()]
    return [rewritten(each, pool) for each in [found, *fitting]]


SUBJECTS = {
    "GGRGrammarText-v0": Subject(_phrases, _by_grammars, 4),
    "GGRCascadeText-v0": Subject(_words, _by_cascades, 1),
}
