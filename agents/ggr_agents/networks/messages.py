"""A policy that passes learned messages along the premises."""

import torch
from torch import Tensor, nn

from ggr_gym.envs.premise_selection.moves import IS_PREDICATE, IS_SUBJECT
from ggr_gym.logic.formulas import KINDS

_RELATIONS = 2 * len(KINDS)  # a premise of each kind, read forwards or backwards
_MARKS = 4  # a constant is untouched, an open end, the open predicate, or passed through
_PLACES = 2 * _MARKS**2  # whether a premise is picked, and the marks of its two constants

_FLOOR = 0.25  # fainter messages die, or a leak would grow along a long chain

_JITTER = 0.15
_SHARPNESS = 3.0  # lets single weights reach decisive logits in few updates


class Messages(nn.Module):
    """A signal spreads from each term of the hypothesis, and a premise scores where the two meet.

    What each kind of premise lets through, in each direction, is learned. The network sees no name
    and no position, so it is equivariant. Silence sends nothing and states only grow, up to 1, so
    more rounds carry a signal further. `rounds` bounds a proof's length.
    """

    reads = ("premises", "hypothesis", "constants")

    def __init__(self, width: int = 16, rounds: int = 32) -> None:
        super().__init__()
        self.width, self.rounds = width, rounds
        self.seeds = nn.Parameter(torch.rand(2, len(KINDS), width))
        noise = 0.3 * torch.randn(2, width, _RELATIONS * width) / width**0.5
        self.passes = nn.Parameter(torch.eye(width).repeat(1, _RELATIONS) + noise)
        self.gates = nn.Parameter(torch.full((2, _PLACES, 1), 1.35))
        self.meeting = nn.Parameter(torch.full((width,), 8 / width))
        self.preference = nn.Parameter(torch.zeros(_PLACES))
        # Refusing starts ahead. Otherwise every signal saturates, and refusing is never tried.
        self.refusal = nn.Parameter(torch.tensor(2.0))
        self.summarise = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 3))

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        constants = observation["constants"]
        batch, count, _ = constants.shape
        kind, subject, predicate, picked = observation["premises"].long().unbind(-1)
        ends = constants.sum(-1).long()
        marks = torch.where(ends > 1, _MARKS - 1, ends + constants[..., IS_PREDICATE].long())

        # The batch is one graph, with an arc for each premise in each direction.
        offset = torch.arange(batch, device=kind.device)[:, None] * count
        sender = (torch.cat([subject, predicate], 1) + offset).flatten()
        receiver = (torch.cat([predicate, subject], 1) + offset).flatten()
        relation = torch.cat([2 * kind - 2, 2 * kind - 1], 1).flatten()
        place = picked.repeat(1, 2).flatten() * _MARKS + marks.take(sender)
        place = place * _MARKS + marks.take(receiver)
        gates = self.gates[:, place].clamp(min=0) * (relation >= 0)[:, None]
        if self.training:
            # A signal that must survive a weaker gain, and a leak that must die under a stronger
            # one, keep doing so over any number of rounds.
            gain = torch.empty(2, batch, 1, device=kind.device).uniform_(1 - _JITTER, 1 + _JITTER)
            gates = (gates.view(2, batch, -1) * gain).view_as(gates)
        route = sender * _RELATIONS + relation.clamp(min=0)

        asked = observation["hypothesis"][:, 0].long() - 1

        def send(states: Tensor) -> Tensor:
            messages = (states @ self.passes).view(2, -1, self.width).index_select(1, route)
            return nn.functional.hardtanh(messages * gates - _FLOOR, 0, 1)

        seeds = self.seeds[:, asked, None].clamp(0, 1)
        terms = torch.stack([constants[..., IS_SUBJECT], constants[..., IS_PREDICATE]])
        states = (terms[..., None] * seeds).flatten(1, 2)
        targets = receiver.view(1, -1, 1).expand(2, -1, self.width)
        for _ in range(min(self.rounds, count - 2)):
            states = states.scatter_reduce(1, targets, send(states), "amax")

        met = (send(states)[0] * states[1].index_select(0, receiver)) @ self.meeting
        picks = (met + _SHARPNESS * self.preference[place]).view(batch, 2, -1).amax(1)
        best = met.view(batch, -1).amax(1)
        facts = [best / 4, (ends == 1).any(1), (ends > 2).any(1), picked.amax(1)]
        refuse, submit, value = self.summarise(torch.stack(facts, -1)).unbind(-1)
        endings = [refuse + _SHARPNESS * self.refusal - best, _SHARPNESS * submit]
        return torch.cat([torch.stack(endings, -1), picks], 1), value[:, None]
