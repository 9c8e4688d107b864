"""The policy that guides a beam over DFAs."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import GAIN, clipped, join, mlp, squashed, stack
from ggr_gym.envs.open_dfas import state as open_dfas

_CHOICES = 7
_OF_EPISODE = 5  # features
_MOST_SURPRISE = 64
_DEAD_END = 8


class FrontierRanker(nn.Module):
    """It decides the heaviest frontier state, so that no two episodes make
    the same decisions in another order. How well the others can be decided is its value.

    Of each state it reads only keeping and the merges with most evidence. Those are a fixed number,
    so that no device scores all the actions or waits for a list of the legal ones.
    """

    reads = ("hints", "status", "labels")

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        features = 2 * open_dfas.HINTS + _OF_EPISODE + 2
        self.embed = nn.Linear(features, width)
        self.rivals = nn.Linear(width, width)
        self.own = nn.Linear(width, width)
        self.score = nn.Linear(width, 2)
        self.direct = nn.Linear(features, 2)
        self.value = mlp(width + _OF_EPISODE, width, 1)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        offers = observation["hints"].unflatten(1, (open_dfas.OFFERED, -1))
        choices = _likeliest(offers)
        hints = offers.gather(2, choices[..., None].expand(-1, -1, -1, open_dfas.HINTS))
        is_legal = hints[..., open_dfas.LEGAL] > 0
        accepted = (observation["labels"].sum(1) + 1) / (observation["labels"].shape[1] + 2)
        steps, kept, merged, _ = observation["status"].unbind(1)
        most = offers.shape[2]
        merged = merged / observation["labels"].shape[1]
        room = ((most - kept) / most).log()
        episode = stack(steps / most, kept / most, room, merged * 2, (accepted - 0.5).abs() * 4)
        # How unlikely the merge's agreements would be, if the labels were a matter of luck.
        luck = hints[..., open_dfas.ACCEPTS] * accepted.log()[:, None, None]
        luck += hints[..., open_dfas.REJECTS] * (1 - accepted).log()[:, None, None]
        surprise = stack(-luck.clamp(min=-_MOST_SURPRISE) / 2, (-luck).log1p())
        features = join(clipped(hints), squashed(hints), surprise, episode[:, None, None])

        states = self.embed(features).relu() * is_legal[..., None]
        rivals = states.amax(2)
        mixed = (self.own(states) + self.rivals(rivals)[:, :, None]).relu()
        scores, prospects = (GAIN * self.score(mixed) + self.direct(features)).unbind(-1)

        is_open = is_legal.any(2)
        is_next = is_open & (is_open.cumsum(1) == 1)
        scores = scores.masked_fill(~(is_legal & is_next[..., None]), -torch.inf)
        logits = offers.new_full(offers.shape[:3], -torch.inf).scatter(2, choices, scores)
        prospects = prospects.masked_fill(~is_legal, -_DEAD_END).logsumexp(2)
        is_offered = (hints[..., open_dfas.WEIGHT].amax(2) > 0) & ~is_next
        outlook = (prospects * is_offered).sum(1, True) / 2
        return logits.flatten(1), outlook + GAIN * self.value(join(rivals.mean(1), episode))


def _likeliest(offers: Tensor) -> Tensor:
    """For each frontier state, keeping and its best merges. No two tie, on any device."""
    count = offers.shape[2]
    evidence = offers[..., open_dfas.ACCEPTS] + offers[..., open_dfas.REJECTS]
    standing = evidence + offers[..., open_dfas.LEGAL] + offers[..., open_dfas.KEEPS] * 2**15
    order = standing * count - torch.arange(count, device=offers.device)
    return order.topk(min(_CHOICES, count), sorted=False).indices
