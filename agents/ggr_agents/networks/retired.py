"""Networks that no built-in config trains any more. They stay so that stored weights still open.

In version 0.2 they guided the general beam over cascades and over grammars.
"""

from functools import partial

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import GAIN, join, mlp, stack
from ggr_agents.networks.pointer import Features, Observation
from ggr_gym.envs.open_cascades import state as open_cascades
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.open_grammars import state as open_grammars
from ggr_gym.rules.grammar_tables.fit import PRICE_OF_A_SYMBOL

_LAST_RESORT = -1e3
_BUCKETS, _RADIX = 512, 53  # of the hash of a few letters


class ProposalRanker(nn.Module):
    """It scores the actions that have hints, which come first. Its value sums up all of them."""

    judges_states = True

    def __init__(self, features: Features, width: int = 32) -> None:
        super().__init__()
        self.features = features.of
        self.reads = features.reads
        self.embed = nn.Linear(features.of_action, width)
        self.situate = nn.Linear(features.of_episode, width)
        self.summarise = mlp(2 * width + features.of_episode, width, width)
        self.own = nn.Linear(width, width)
        self.score = nn.Linear(width, 1)
        self.value = nn.Linear(width, 1)
        self.direct_score = nn.Linear(features.of_action, 1)
        self.direct_value = nn.Linear(features.of_episode, 1)

    def forward(self, observation: Observation) -> tuple[Tensor, Tensor]:
        actions, episode = self.features(observation)
        is_legal = observation["hints"][:, : actions.shape[1], :1]
        states = (self.embed(actions) + self.situate(episode)[:, None]).relu() * is_legal
        summary = self.summarise(join(states.amax(1), states.mean(1), episode))
        mixed = (self.own(states) + summary[:, None]).relu()
        scores = GAIN * (self.score(mixed) + self.direct_score(actions)).squeeze(2)
        others = observation["hints"].shape[1] - actions.shape[1]
        logits = nn.functional.pad(scores, (0, others), value=_LAST_RESORT)
        return logits, GAIN * (self.value(summary.relu()) + self.direct_value(episode))


def _of_grammars(observation: Observation) -> tuple[Tensor, Tensor]:
    """The error and size that each action would leave.

    It is not told which action waits. Episodes that wait are often ahead, but not because they do.
    """
    hints = observation["hints"][:, : open_grammars.EMPTY]
    left, _, wrong, error, size = observation["status"][:, None].unbind(2)
    growth = hints[..., open_grammars.GROWTH]
    error = error + hints[..., open_grammars.CHANGE] - PRICE_OF_A_SYMBOL * growth
    wrong = wrong + hints[..., open_grammars.SPOILT] - hints[..., open_grammars.MENDED]
    after = stack(error / 50, (size + growth) / 8, wrong / 8)
    late = (left / 64).clamp(max=1)[..., None]
    return join(after, after * late), late[:, 0]


def _of_cascades(observation: Observation) -> tuple[Tensor, Tensor]:
    """Beside the hints: which runs of letters the words have too many of, and which they lack."""
    words, outputs = observation["words"], observation["outputs"]
    had, wanted = _tally(words), _tally(outputs)
    surplus, missing = (had - wanted).relu(), (wanted - had).relu()
    amiss = torch.stack([surplus, missing, surplus.sign(), missing.sign()], 1)
    amiss = amiss.unflatten(2, (LONGEST, -1)).sum(3).flatten(1)
    growth = (words.sign() - outputs.sign()).sum(2).abs()
    lengths = stack(growth.sum(1), (growth / LONGEST).ceil().sum(1))
    status = observation["status"]
    left = status[:, open_cascades.LEFT, None]
    counts = join(status[:, open_cascades.TOTALS :], lengths, amiss)
    episode = join(counts / 16, left / 8, (counts[:, :5] / (1 + left)).clamp(max=4) / 2)

    hints = observation["hints"][:, : open_cascades.OFFERED, open_cascades.SOURCE_SIZE :]
    grams = _grams(observation["proposals"].unflatten(2, (2, LONGEST)))
    tables = surplus.sign() - missing.sign(), wanted.sign(), had.clamp(max=4) / 2
    held = (_by_size(table.gather(1, grams.flatten(1)).view(grams.shape)) for table in tables)
    return join(
        hints.clamp(-12, 12) / 2, hints.sign(), *(each.flatten(2) for each in held)
    ), episode


def _by_size(values: Tensor) -> Tensor:
    """A side has three runs of one letter, two of two and one of three. This sums each size."""
    return stack(*(runs.sum(-1) for runs in values.split([3, 2, 1], -1)))


def _grams(words: Tensor) -> Tensor:
    """A bucket for each run of 1, 2 and 3 letters. Bucket 0 is for those that pass the end."""
    letters = words.int()
    buckets = []
    code = letters
    for size in range(LONGEST):
        if size:
            code = code[..., :-1] * _RADIX + letters[..., size:]
        buckets.append(((code & (_BUCKETS - 1)) + size * _BUCKETS) * letters[..., size:].sign())
    return torch.cat(buckets, -1).long()


def _tally(words: Tensor) -> Tensor:
    grams = _grams(words).flatten(1)
    table = words.new_zeros(len(words), LONGEST * _BUCKETS)
    return table.scatter_add(1, grams, grams.sign().float())


_GRAMMARS = Features(_of_grammars, 6, 1)
_CASCADES = Features(_of_cascades, 32, 23, ("hints", "status", "words", "outputs", "proposals"))
NETWORKS = {
    "replacement-ranker": partial(ProposalRanker, _CASCADES),
    "revision-ranker": partial(ProposalRanker, _GRAMMARS),
}
