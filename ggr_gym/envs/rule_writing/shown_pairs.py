"""The pairs that are shown beside a target under the cursor. They are chosen by input alone."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import bit_count, jitable
from ggr_gym.envs.core.rng import mix_hash
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.table import Example, Examples, TaskRange, same

# Pairs rank by their kind first. The input of the first two lies inside the target's.
SPAN, SCATTERED, NEIGHBOUR = 3 << 20, 2 << 20, 1 << 20
_CHANCES = 1 << 16


@jitable
def choose_pairs(
    examples: Examples, task: TaskRange, episode: Episode, count: int, withheld: float, least: int
) -> None:
    """Fill `episode.shown` with up to `count` pairs that rank at least `least`.

    First come the target's spans, then inputs that it holds with gaps, each longest first. Then
    come short inputs that share many of its tokens, or for one word, long ones that hold it.
    A span is left out with the chance `withheld`.
    """
    episode.shown_count = 0
    if not count:
        return
    target_bits = examples.rows[episode.target].input_bits
    salt = episode.target - task.first
    for example in range(task.first, task.last):
        pair = examples.rows[example]
        length = pair.middle - pair.start
        if length > episode.max_input:
            break
        if example == episode.target or not length or pair.end - pair.middle > episode.max_output:
            continue
        shared = bit_count(pair.input_bits & target_bits)
        foreign = bit_count(pair.input_bits & ~target_bits)
        rank = NEIGHBOUR + 4 * shared - 2 * foreign - length
        if episode.length == 1:
            rank = NEIGHBOUR + 64 * shared + length
        elif not foreign and _is_inside(examples.tokens, pair, episode):
            rank = length + (SPAN if _is_span(examples.tokens, pair, episode) else SCATTERED)
        if rank > SPAN and mix_hash(salt, example - task.first) % _CHANCES < withheld * _CHANCES:
            continue
        if rank >= least:
            _insert(episode, example, rank, count)


@jitable
def _insert(episode: Episode, example: int, rank: int, count: int) -> None:
    place = episode.shown_count
    if place == count and rank <= episode.ranks[place - 1]:
        return
    episode.shown_count = min(place + 1, count)
    place = min(place, count - 1)
    while place and episode.ranks[place - 1] < rank:
        episode.shown[place] = episode.shown[place - 1]
        episode.ranks[place] = episode.ranks[place - 1]
        place -= 1
    episode.shown[place] = example
    episode.ranks[place] = rank


@jitable
def _is_inside(tokens: Array, pair: Example, episode: Episode) -> bool:
    found = pair.start
    for position in range(episode.length):
        if found < pair.middle and tokens[found] == episode.text[position]:
            found += 1
    return bool(found == pair.middle)


@jitable
def _is_span(tokens: Array, pair: Example, episode: Episode) -> bool:
    length = pair.middle - pair.start
    start = 0
    while start + length <= episode.length and not same(
        tokens, pair.start, episode.text, start, length
    ):
        start += 1
    return bool(start + length <= episode.length)
