"""Writing rules by hand, for rule search and grammar induction alike."""

from functools import partial

import numpy as np

from ggr_agents.baselines.common import Arguments, best_legal, reads_raw_problem, row_by_row
from ggr_agents.baselines.rule_posterior import Pairs
from ggr_agents.baselines.rule_reading import shortest
from ggr_agents.baselines.rule_voting import vote
from ggr_agents.usage import counts_as_search, usage
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.rule_writing import cursor
from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, COPY, GROW, KEEP, START, WRITE
from ggr_gym.envs.rule_writing.spans import actions, hints
from ggr_gym.errors import InputError

_FIRST_LETTER = 0x100  # so that no token is spelled as a line break


def scripted(arguments: Arguments, consults: bool = False) -> Actor:
    if reads_raw_problem(arguments, "cursor"):
        return row_by_row(
            partial(_write, guesses=bool(arguments.get("withheld")), consults=consults)
        )
    return _by_cursor_hints if arguments.get("cursor") else _by_span_hints


def search(arguments: Arguments) -> Actor:
    return counts_as_search(scripted(arguments, consults=True))


def posterior(arguments: Arguments) -> Actor:
    """Where no grammar of the generator explains the target, it acts as `search` does."""
    if not arguments.get("cursor") or arguments.get("scaled"):
        raise InputError("posterior reads the raw problem of a Medium or Hard level; use search")

    def act(seen: Observation, mask: Array) -> int:
        action = vote(_pairs(seen), seen, mask)
        return _write(seen, mask, guesses=True, consults=True) if action is None else action

    return row_by_row(act)


def _by_cursor_hints(observation: ObservationBatch, mask: Array) -> Array:
    """Grow or start a variable wherever a known span fits, and call whatever explains most."""
    shown = observation["hints"]
    scores = shown[..., cursor.FITS] + shown[..., cursor.SHARE]
    scores[:, GROW] *= 4
    scores[:, [KEEP, WRITE]] = 0.5
    scores[:, CALL + 2 * observation["spans"].shape[1] :] = 0
    return best_legal(scores, mask)


def _by_span_hints(observation: ObservationBatch, mask: Array) -> Array:
    """The longest span whose output fits becomes a variable, and the longest item is written."""
    shown = observation["hints"]
    verbs = observation["actions"][..., 0]
    fits = shown[..., hints.FITS] * (1 + shown[..., hints.SIZE])
    general = shown[..., hints.GENERAL] + shown[..., hints.UNUSED] / 2
    by_verb = {
        actions.KEEP: 0.5,
        actions.PHRASE: fits,
        actions.CALL: fits * (1 + general),
        actions.WRITE: fits * (0.9 + general),
        actions.END: 10 * shown[..., hints.FITS] + 0.1,
    }
    return best_legal(np.select([verbs == verb for verb in by_verb], list(by_verb.values())), mask)


def _pairs(seen: Observation) -> Pairs:
    strings = (
        [
            "".join(chr(_FIRST_LETTER + token) for token in row if token)
            for row in seen[key].tolist()
        ]
        for key in ("inputs", "outputs")
    )
    return tuple(pair for pair in zip(*strings, strict=True) if pair[0])


def _write(seen: Observation, mask: Array, guesses: bool, consults: bool) -> int:
    pairs = _pairs(seen)
    variables = len(seen["spans"])
    if consults:
        usage.searches += 1
    rule = shortest(pairs, variables, guesses, consults)
    read, written, _ = seen["cursor"]
    if read < len(pairs[0][0]):
        inside = (
            START if read == start else GROW for start, end in rule.spans if start <= read < end
        )
        action = next(inside, KEEP)
    else:
        action = WRITE
        at = 0
        first = {WRITE: WRITE, CALL: CALL, COPY: CALL + variables, CALL_PAIR: CALL + 2 * variables}
        for verb, index, output in rule.items:
            action = first[verb] + index if at == written else action
            at += len(output)
    return int(action if mask[action] else mask.argmax())
