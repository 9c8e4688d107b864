"""Classical symmetries as rules and errors: equivariance (3.2), and the preservation of meaning."""

import math
from collections.abc import Callable, Iterable, Mapping

from rapidfuzz.distance import Levenshtein

from ggr_gym.errors import InputError, require_positive
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD, Call, Variable
from ggr_gym.rules.uses.instances import Data
from ggr_gym.text import Tokens, as_tokens

Map = Callable[[Tokens], Tokens | None]
"""A grammar, a transduction, a transducer, or any function on tuples of tokens."""


def permutation_grammar(
    images: Mapping[str, str], classes: Iterable[Iterable[str]] = ()
) -> Grammar:
    """T_g of Example 4.1: it maps each token to its image, and leaves the others.

    With lexical `classes`, as in Example 4.3, a token must go to one of its own class.

    >>> permutation_grammar({"run": "jump", "jump": "run"})("run and jump")
    ('jump', 'and', 'run')
    """
    _require_permutation(images)
    groups = [set(as_tokens(members)) for members in classes]
    for token, image in images.items():
        if groups and not any({token, image} <= group for group in groups):
            raise InputError(f"{token!r} and {image!r} share no class; swap tokens within one")
    lexicon = (Rule((token,), (image,)) for token, image in images.items())
    others = ["T($x:word) = $x", "T($x $y:word) = T($x) T($y)", "T() ="]
    return Grammar([*lexicon, *map(Rule.parse, others)])


def tagged_permutation_grammar(images: Mapping[str, str], opening: str, closing: str) -> Grammar:
    """T_g of Example 4.3: it maps a phrase to its image only where it stands between two tags."""
    _require_permutation(images)
    before, after = (Variable(name, WORD, "*") for name in "xy")
    rules = (
        Rule(
            (before, opening, *as_tokens(phrase), closing, after),
            (Call((before,)), opening, *as_tokens(image), closing, Call((after,))),
        )
        for phrase, image in images.items()
    )
    return Grammar([*rules, Rule((before,), (before,))])


def equivariance_err(data: Data, on_inputs: Map, on_outputs: Map, beta: float = 1.0) -> float:
    """Σ exp(−(β + log #Σ) ℓ(w)) · dist(T(g·w), g·T(w)), for the two actions of one element g.

    T is equivariant if this is 0 for each generator of the group. The sum runs over the inputs w
    of the data, or of a function's table, for which both sides are known.
    """
    require_positive("beta", beta)
    pairs = data.pairs
    total = 0.0
    for text, output in pairs.items():
        moved = on_inputs(text)
        expected = on_outputs(output)
        if moved is not None and moved in pairs and expected is not None:
            weight = math.exp(-(beta + math.log(len(data.alphabet))) * len(text))
            total += weight * Levenshtein.distance(pairs[moved], expected)
    return total


def meaning_changes(
    transduction: Map,
    source_meaning: Map,
    target_meaning: Map,
    inputs: Iterable[str | Iterable[str]],
) -> list[Tokens]:
    """The inputs with a meaning that their transduction lacks: none, if T preserves meaning."""

    def changes(text: Tokens) -> bool:
        meaning = source_meaning(text)
        output = transduction(text)
        return meaning is not None and (output is None or target_meaning(output) != meaning)

    return list(filter(changes, map(as_tokens, inputs)))


def _require_permutation(images: Mapping[str, str]) -> None:
    if sorted(images) != sorted(images.values()):
        raise InputError("a permutation must map its keys onto its keys; give the way back too")
