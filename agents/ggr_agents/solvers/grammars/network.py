"""The network that reads some pairs once, and gives a prior over their grammar.

It has no vocabulary, so its weights fit any number of words, symbols and pairs. It keeps a vector
for each place of an input, for each word, and for each *link* between a word and an output symbol.
In each round these tell one another what they have found.
"""

from ggr_agents.solvers.grammars.prior import REPEATS, ROLES, Guesses
from ggr_agents.solvers.grammars.statistics import Statistics
from ggr_agents.solvers.layers import GAIN, Layers, Values, normalised, relu
from ggr_gym.rules.grammar_tables.table import SYMBOLS

_ROUNDS = 3
_LINK = 16  # the size of a link's vector
_RARE = -3.0  # the log odds that untrained weights give, since most things are not in a grammar


def learned_guesses(layers: Layers, statistics: Statistics) -> Guesses:
    """With a first axis for the problems."""
    xp = layers.xp
    links = layers.hidden("links", statistics.links, _LINK)
    words = layers.linear("words", layers.join(xp.amax(links, axis=2), links.mean(axis=2)))
    places = 0
    for number in range(_ROUNDS):
        places = _read_inputs(layers, f"inputs{number}_", statistics, places, words, links)
        words = _update_words(layers, f"words{number}_", statistics, places, words, links)
        links = _update_links(layers, f"links{number}_", statistics, words, links)
    words = normalised(words)
    problems, count = words.shape[:2]
    of_variables = layers.linear("variables", words, SYMBOLS * 2 * REPEATS)
    of_symbols = layers.linear("symbols", links, 2 * REPEATS)
    items = xp.concatenate([of_variables.reshape(problems, count, SYMBOLS, -1), of_symbols], axis=2)
    return Guesses(
        roles=GAIN * layers.linear("roles", words, ROLES) + _RARE,
        alone=GAIN * layers.linear("alone", links, 1)[..., 0] + _RARE,
        items=GAIN * items[..., :REPEATS] + _RARE,
        places=items[..., REPEATS:],
        ranks=layers.linear("ranks", words, 1)[..., 0],
    )


def _read_inputs(
    layers: Layers, name: str, statistics: Statistics, places: Values, words: Values, links: Values
) -> Values:
    """Each place hears of its word, of what became of that in the output, and of its neighbours.

    So an operator finds out whether its arguments were repeated, dropped, copied or swapped.
    """
    tokens, cells, _ = statistics
    problems, pairs, longest, count = tokens.shape
    in_a_row = tokens.reshape(problems, -1, count)
    # Two guesses at each word's symbol: one may be what it writes, and the other its copy.
    guesses = layers.softmax(GAIN * layers.linear(name + "guess", links, 2), axis=2)
    found = [
        (in_a_row @ guesses[..., guess]).reshape(problems, pairs, longest, -1) @ cells
        for guess in range(2)
    ]
    own = in_a_row @ normalised(words) + places
    own = own + layers.linear(name + "output", layers.join(*found)).reshape(own.shape)
    # The inputs stand in one row, where the marks at their ends keep them apart.
    around = layers.join(layers.xp.roll(own, 1, 1), own, layers.xp.roll(own, -1, 1))
    return layers.hidden(name + "around", around)


def _update_words(
    layers: Layers, name: str, statistics: Statistics, places: Values, words: Values, links: Values
) -> Values:
    xp = layers.xp
    in_a_row = statistics.tokens.reshape(len(words), -1, words.shape[1])
    totals = in_a_row.mT @ places
    means = totals / (in_a_row.sum(axis=1)[..., None] + 0.5)
    heard = layers.join(normalised(words), means, xp.log1p(totals), xp.amax(links, axis=2))
    return words + layers.linear(name + "change", layers.hidden(name + "hidden", heard))


def _update_links(
    layers: Layers, name: str, statistics: Statistics, words: Values, links: Values
) -> Values:
    """A symbol that the other words of a pair already explain says nothing about this one."""
    xp = layers.xp
    problems, pairs, symbols, _ = statistics.cells.shape
    has_word = statistics.tokens.sum(axis=2).clip(max=1)
    claims = layers.hidden(name + "claims", links, _LINK // 2)
    explained = (has_word @ claims.reshape(problems, words.shape[1], -1)).reshape(
        problems, pairs, symbols, -1
    )
    cells = layers.hidden(name + "cells", layers.join(statistics.cells, explained), _LINK // 2)
    shares = has_word / (has_word.sum(axis=1, keepdims=True) + 0.5)
    unexplained = (shares.mT @ cells.reshape(problems, pairs, -1)).reshape(claims.shape)
    of_word = layers.join(normalised(words), xp.amax(links, axis=2))
    of_symbol = layers.join(xp.amax(links, axis=1), links.mean(axis=1))
    change = (
        layers.linear(name + "own", layers.join(links, unexplained), _LINK)
        + layers.linear(name + "word", of_word, _LINK)[:, :, None]
        + layers.linear(name + "symbol", of_symbol, _LINK)[:, None]
    )
    return links + layers.linear(name + "change", relu(change), _LINK)
