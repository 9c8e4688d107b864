"""What a finished rule earns."""

import math
from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_search.judging import Judge, verdict_on
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.envs.rule_writing.state import Episode, code_of
from ggr_gym.errors import require_choice
from ggr_gym.rules.error.trial import GAVE_UP

SYMBOL_PRICE = 0.002
DEPOSIT = 5
"""Times `hint_reward`. It is about what the hints of a good rule add up to.

A rule pays it with its first action. The same loss at a rule's end makes PPO far slower to start.
"""
FULL_REFUND = 0.5
"""A rule whose `generality` reward is this high gets back what is left of its deposit."""
_KINDS = ("relative", "err", "generality")
_RELATIVE, _ERR, _GENERALITY = range(3)


class Reward(NamedTuple):
    kind: int
    forfeit: float
    """For a masked action: 1 less than the worst that a rule can earn, or 0 under `generality`."""
    failed_err: float
    """Stands for the Err_β of a rule that was not finished. It is more than any rule has."""
    deposit: float
    """What a rule pays at first for the hints."""


def choose_reward(name: str, beta: float, sizes: Sizes, longest: int, deposit: float) -> Reward:
    require_choice("reward", name, _KINDS)
    # The weights of one variable's values sum to at most 1 / (e^β − 1).
    weights = max(1, 1 / math.expm1(min(beta, 1))) ** sizes.max_variables
    failed_err = weights * sizes.max_symbols * longest + 1.0
    worst_relative = 1 + SYMBOL_PRICE * (sizes.max_input + sizes.max_symbols)
    forfeits = {"relative": -worst_relative - 1.0, "err": -failed_err, "generality": 0.0}
    return Reward(_KINDS.index(name), forfeits[name], failed_err, float(deposit))


@jitable
def relative_reward(rho: float, confirmed: int, examples: int, size: int) -> float:
    """−ρ + g · (1 − ρ)⁴ − 0.002 · symbols.

    The generality g counts inputs, not assignments: otherwise splitting a variable in two pays.
    """
    generality = math.log1p(confirmed) / math.log1p(examples)
    return -rho + generality * math.pow(1 - rho, 4.0) - SYMBOL_PRICE * size


@jitable
def _generality_reward(rho: float, confirmed: int, examples: int) -> float:
    """g · (1 − ρ)⁴, where g is 0 for a rule that confirms its target alone.

    A failed rule earns 0 too. If memorising paid any more, a learner would stop trying variables.
    """
    return math.log(max(1, confirmed)) / math.log(max(2, examples)) * math.pow(1 - rho, 4.0)


@jitable
def _settlement(episode: Episode, generality: float, deposit: float) -> float:
    """What a finished rule gets back of its deposit, and gives back of its bonuses.

    A rule that comes to nothing so earns at most 0, and a good one just its generality. The refund
    grows gradually, since with a jump a learner settles on the first weak rule that works.
    """
    if episode.forfeited:
        return -episode.hint_balance - deposit - episode.advanced
    settlement = -episode.hint_balance
    if settlement > 0:
        settlement *= min(1.0, generality / FULL_REFUND)
    if not generality:
        settlement -= episode.advanced
    return settlement


@kernel
def reward_finished_rules(
    judge: Judge, reward: Reward, episodes: Records[Episode], rewards: Array
) -> bool:
    """Reward the rules that have just ended. Returns whether any of them can score above 0."""
    may_score = False
    for row in range(len(episodes)):
        episode = episodes[row]
        if not episode.awaits_reward:
            continue
        episode.awaits_reward = False
        task = judge.tasks[episode.task]
        episode.err = reward.failed_err
        rho = 1.0
        confirmed = 0
        gave_up = episode.forfeited or episode.failed
        if not gave_up:
            rule = code_of(episode, judge.members)
            verdict = judge.verdicts[verdict_on(judge, episode.task, rule)]
            gave_up = verdict.confirmed == GAVE_UP
            if not gave_up:
                episode.err, rho, confirmed = verdict.err, verdict.rho, verdict.confirmed
        generality = _generality_reward(rho, confirmed, task.last - task.first)
        if gave_up:
            earned = reward.forfeit
        elif reward.kind == _GENERALITY:
            earned = generality
        elif reward.kind == _ERR:
            earned = -episode.err
        else:
            size = episode.pattern_end + episode.symbols
            earned = relative_reward(rho, confirmed, task.last - task.first, size)
        rewards[row] += earned
        rewards[row] += _settlement(episode, generality, reward.deposit)
        reproduces = episode.written == episode.wanted_length
        episode.is_success = reproduces and confirmed > (episode.length > 1)
        episode.rho, episode.confirmed = rho, confirmed
        episode.awaits_score = reproduces and confirmed > 0
        episode.score = 0
        may_score |= episode.awaits_score
    return may_score
