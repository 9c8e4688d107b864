"""Guesses that nothing has learned: a word's places give its shape, and its company its symbols.

The numbers are log odds. They were tuned on validation problems, together with the schedule.
"""

import numpy as np
from scipy.special import expit

from ggr_agents.solvers.grammars.prior import MEMBER, REPEATS, ROLES, WRITES, Guesses
from ggr_agents.solvers.grammars.statistics import (
    COEFFICIENT,
    PRESENCE_COEFFICIENT,
    SHARE,
    Statistics,
)
from ggr_gym.arrays import Array
from ggr_gym.rules.grammar_tables import table
from ggr_gym.rules.grammar_tables.table import CALL_X, CALL_Y, COPY_X, COPY_Y, SYMBOLS

_RARE_SHAPE, _IN_CLASS, _ADJACENT_PHRASES = -5.5, -3.0, -2.3
_CALLS, _COPIES = (0.9, -0.6, -1.6), (-2.0, -0.6, -1.6)  # the first, second and third
_REPEATED_SYMBOL, _SYMBOL_OF_NO_WORD = -1.8, -3.0


def guesses_by_hand(statistics: Statistics) -> Guesses:
    """For the first problem of the statistics."""
    words, symbols = statistics.links.shape[1:3]
    company = _company(statistics.links[0])
    items = np.zeros((words, SYMBOLS + symbols, REPEATS))
    items[:, [CALL_X, CALL_Y]] = _CALLS
    items[:, [COPY_X, COPY_Y]] = _COPIES
    items[:, SYMBOLS:, 0] = company
    items[:, SYMBOLS:, 1:] = _REPEATED_SYMBOL
    items[-1, SYMBOLS:, 0] = _SYMBOL_OF_NO_WORD
    return Guesses(
        roles=_roles(statistics.tokens[0]),
        alone=company,
        items=items,
        places=np.zeros_like(items),
        ranks=np.zeros(words),
    )


def _company(links: Array) -> Array:
    """A word writes a symbol if nearly all its pairs have that, and no other word explains it."""
    odds = (
        6.6 * (links[..., SHARE] - 0.87)
        + 8 * links[..., COEFFICIENT].clip(-0.5, 0.5)
        + 6 * (links[..., PRESENCE_COEFFICIENT] - 0.75).clip(-1.5, 0)
    )
    return np.asarray(odds.clip(max=4))


def _roles(tokens: Array) -> Array:
    opens, closes = _opens_and_closes(tokens)
    roles = np.full((len(opens), ROLES), _RARE_SHAPE)
    roles[:, WRITES] = _log_odds(opens * closes)
    roles[:, table.POSTFIX] = _log_odds((1 - opens) * closes)
    roles[:, table.PREFIX] = _log_odds(opens * (1 - closes))
    roles[:, table.INFIX] = _log_odds((1 - opens) * (1 - closes))
    roles[:, table.PREFIX_PAIR] = roles[:, table.PREFIX] + 1.4
    roles[:, MEMBER] = np.minimum(roles[:, WRITES], _IN_CLASS)
    roles[-1, WRITES] = _ADJACENT_PHRASES
    return roles


def _opens_and_closes(tokens: Array) -> tuple[Array, Array]:
    """For each word, the chance that a phrase can start with it, and that one can end with it."""
    in_a_row = tokens.reshape(-1, tokens.shape[2])
    follows = in_a_row[:-1].T @ in_a_row[1:]
    is_first, is_last = follows[-1] > 0, follows[:, -1] > 0
    follows[-1] = 0
    follows[:, -1] = 0
    opens, closes = is_first.astype(float), is_last.astype(float)
    # A word that opens a phrase follows one that closes none, and the other way round.
    for _ in range(6):
        opens = np.where(is_first, 1, (follows.T @ (1 - closes) + 0.25) / (follows.sum(0) + 0.5))
        closes = np.where(is_last, 1, (follows @ (1 - opens) + 0.25) / (follows.sum(1) + 0.5))
        opens, closes = expit(8 * (opens - 0.5)), expit(8 * (closes - 0.5))
    return opens, closes


def _log_odds(chances: Array) -> Array:
    return np.asarray(np.log((chances + 0.01) / (1.01 - chances)))
