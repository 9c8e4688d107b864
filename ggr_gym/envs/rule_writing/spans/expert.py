"""The expert's moves, which are the cursor's, as these actions."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing import items
from ggr_gym.envs.rule_writing.expert import Search, legal_action, next_move
from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, COPY, GROW, START, WRITE
from ggr_gym.envs.rule_writing.spans import actions as spans
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.table import MISSING, Examples


@kernel
def choose_actions(
    search: Search,
    episodes: Records[Episode],
    table: Array,
    masks: Array,
    done: Array,
    actions: Array,
) -> None:
    for row in range(len(actions)):
        verb, index = (MISSING, 0) if done[row] else next_move(search, episodes[row])
        verb, index = _as_span_action(search.examples, episodes[row], verb, index)
        actions[row] = legal_action(table, masks[row], verb, index, spans.END)


@jitable
def _as_span_action(examples: Examples, episode: Episode, verb: int, index: int) -> tuple[int, int]:
    """The action of `actions.py` that does what the cursor's would, or begins to."""
    if verb == START:
        length = 1
        while (
            episode.read + length < episode.length
            and episode.best_pattern[episode.read + length] == GROW
        ):
            length += 1
        return spans.PHRASE, length
    if verb == CALL_PAIR:
        pair = examples.rows[episode.shown[index]]
        if pair.start + episode.call_tokens >= pair.middle:
            return spans.END, 0
        code, length = items.next_symbol(examples.tokens, pair, episode, episode.call_tokens)
        is_last = pair.start + episode.call_tokens + length == pair.middle
        return spans.CALL if is_last else spans.EXTEND, _slot(episode, code, 0, 1)
    if verb == WRITE:
        return spans.WRITE, _slot(
            episode, episode.wanted[episode.written], episode.slot_count - 1, -1
        )
    if verb == MISSING:
        return spans.END, 0
    if verb == CALL:
        return spans.CALL, index
    return spans.WRITE if verb == COPY else spans.KEEP, index


@jitable
def _slot(episode: Episode, code: int, slot: int, step: int) -> int:
    while 0 <= slot < episode.slot_count and episode.slots[slot] != code:
        slot += step
    return slot
