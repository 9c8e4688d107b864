"""A policy for premise selection that reads the premises alone."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import Update, join, largest, mlp, rows_at
from ggr_gym.envs.premise_selection.state import UNREAD

_RELATIONS = 4 * (UNREAD + 1)  # a premise's kind, whether it is picked, and the way it is read


class PremiseReader(nn.Module):
    """Constants send each other messages along the premises, once for each of `depth` layers.

    It sees no name and no position, and knows no inference. A proof of up to twice `depth`
    premises is in its reach.
    """

    reads = ("premises", "hypothesis", "constants")

    def __init__(self, width: int = 48, depth: int = 6) -> None:
        super().__init__()
        self.constant = nn.Linear(3, width)
        self.asked = nn.Embedding(UNREAD, width)
        self.budget = nn.Linear(3, width)
        self.relations = nn.ModuleList(nn.Embedding(_RELATIONS, width) for _ in range(depth + 1))
        self.ends = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(depth + 1))
        self.updates = nn.ModuleList(Update(width, 2 * width) for _ in range(depth))
        self.choose = mlp(width, width, 2)
        self.conclude = mlp(2 * width, width, 3)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        kind, subject, predicate, picked = observation["premises"].long().unbind(-1)
        forwards = 4 * kind + 2 * picked
        relation = torch.cat([forwards, forwards + (kind != UNREAD)], 1)
        tail, head = torch.cat([subject, predicate], 1), torch.cat([predicate, subject], 1)
        is_real = (kind > 0).repeat(1, 2)[..., None]
        looks = observation.get("status", torch.zeros_like(kind[:, :1]).float())
        shared = self.asked(observation["hypothesis"][:, 0].long())
        shared = shared + self.budget(torch.cat([looks.log1p(), looks > 0, looks > 1], 1))
        states = self.constant(observation["constants"]) * 4 + shared[:, None]
        batch, count, width = states.shape
        places = (head + torch.arange(batch, device=head.device)[:, None] * count).flatten()

        def messages(layer: int) -> Tensor:
            sent, heard = self.ends[layer](states).chunk(2, -1)
            mixed = rows_at(sent, tail) + rows_at(heard, head) + self.relations[layer](relation)
            return mixed.relu() * is_real  # type: ignore[no-any-return]

        for layer, update in enumerate(self.updates):
            received = states.new_zeros(batch * count, width).index_add(
                0, places, messages(layer).flatten(0, 1)
            )
            states = update(states, received.view_as(states), states.max(1, keepdim=True).values)
        both_ways = messages(-1).view(batch, 2, -1, width).sum(1)
        picks, reads = self.choose(both_ways).unbind(-1)
        summary = self.conclude(join(largest(states, 1), largest(both_ways, 1)))
        logits = [summary[:, :2], picks]
        if "status" in observation:
            logits.append(reads)
        return torch.cat(logits, 1), summary[:, 2:]
