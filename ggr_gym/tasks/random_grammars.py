"""Random languages: a random grammar, and phrases drawn from it."""

import random
from collections.abc import Iterator
from itertools import islice

from ggr_gym.errors import require_choice, require_count, require_share
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.operators import Syntax, draw_syntax
from ggr_gym.tasks.task import SPLITS, Language, Split
from ggr_gym.text import Tokens
from ggr_gym.transduction import Transduction

# The most operators, input tokens and output tokens. Held-out phrases run longer.
_TRAIN_LIMITS = (4, 12, 48)
_TEST_LIMITS = (6, 20, 200)
_DRAWS_PER_PHRASE = 20


def random_language(
    index: int,
    split: Split = "train",
    *,
    examples: int = 200,
    test_examples: int = 100,
    sub_phrases: bool = True,
    noise: float = 0.0,
) -> Language:
    """Draw a random grammar, and pairs from it.

    Args:
        index: The language's number.
        split: Each split has its own endless series of grammars.
        examples: Training phrases to draw.
        test_examples: Held-out phrases to draw. They run longer.
        sub_phrases: Add every phrase that the derivations of the examples call.
        noise: The share of training outputs that get one wrong edit.

    Returns:
        The training pairs, the held-out pairs and the grammar.

    Raises:
        InputError: If an argument is out of range.

    Examples:
        >>> language = random_language(0, "test")
        >>> language.grammar.accuracy(language.test.pairs)
        1.0
    """
    require_choice("split", split, SPLITS)
    require_count("examples", examples)
    require_count("test_examples", test_examples, 0)
    require_share("noise", noise, "the examples")
    rng = random.Random(f"grammar {split} {index}")
    syntax = draw_syntax(rng)
    grammar = Grammar(syntax.rules)
    derive = Deriver(grammar.rules)

    train = dict(islice(_phrases(syntax, derive, rng, examples, _TRAIN_LIMITS), examples))
    pending = list(train) if sub_phrases else []
    while pending:
        derivation = derive.derive(pending.pop())
        if derivation:
            for call in derivation.calls:
                if call not in train:
                    train[call] = derive(call) or ()
                    pending.append(call)
    drawn = _phrases(syntax, derive, rng, test_examples, _TEST_LIMITS)
    test = dict(islice((pair for pair in drawn if pair[0] not in train), test_examples))
    if noise:
        corrupt(train, noise, rng)
    return Language(Transduction.from_pairs(train), Transduction.from_pairs(test), grammar)


def _phrases(
    syntax: Syntax, derive: Deriver, rng: random.Random, wanted: int, limits: tuple[int, int, int]
) -> Iterator[tuple[Tokens, Tokens]]:
    """Distinct phrases with their outputs. A small language may run out."""
    operators, longest_input, longest_output = limits
    seen = set()
    for _ in range(_DRAWS_PER_PHRASE * wanted):
        phrase = syntax.draw_phrase(rng, rng.randint(0, operators))
        if len(phrase) <= longest_input and phrase not in seen:
            seen.add(phrase)
            output = derive(phrase)
            if output is not None and len(output) <= longest_output:
                yield phrase, output


def corrupt(pairs: dict[Tokens, Tokens], share: float, rng: random.Random) -> None:
    """Give this share of the outputs one wrong edit each."""
    tokens = sorted({token for output in pairs.values() for token in output})
    for text in rng.sample(list(pairs), round(share * len(pairs))):
        right = pairs[text]
        while pairs[text] in (right, ()):
            at = rng.randrange(len(right))
            removed, added = rng.choice([(1, 0), (0, 1), (1, 1)])
            pairs[text] = (*right[:at], *rng.choices(tokens, k=added), *right[at + removed :])
