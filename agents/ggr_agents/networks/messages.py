"""A policy that passes learned messages along the premises."""

import torch
from torch import Tensor, nn

from ggr_gym.envs.premise_selection.state import IS_PREDICATE, IS_SUBJECT
from ggr_gym.logic.formulas import KINDS

_RELATIONS = 2 * len(KINDS)  # a premise of each kind, read forwards or backwards
_MARKS = 4  # a constant is untouched, an open end, the open predicate, or passed through
_PLACES = 2 * _MARKS**2  # whether a premise is picked, and the marks of its two constants
_GAIN = 1.03  # so that a nearly certain message does not fade along a long chain
_SHARPNESS = 3.0  # lets single weights reach decisive logits in few updates
_HASTE = 0.2  # of rival walks, take a short one: in a dense graph the others run to hundreds
_TINY = 1e-4
_STEADFAST = 8  # taken from the logit of refusing, once a premise has been picked
_LEAST_CHANCE = 0.02  # keeps the odds of refusing finite


class Messages(nn.Module):
    """A signal spreads from each term of the hypothesis, and a premise scores where the two meet.

    A signal has `width` channels. A premise keeps each one's share, moves it to a later channel or
    drops it, by learned odds for its kind and direction and the kind of hypothesis. So the network
    is a soft automaton, which behaves on long chains as on short ones. It sees no name and no
    position, so it is equivariant. `rounds` bounds a proof's length.
    """

    reads = ("premises", "hypothesis", "constants")

    def __init__(self, width: int = 8, rounds: int = 32) -> None:
        super().__init__()
        self.width = width
        self.rounds = rounds
        # Staying starts likely. A signal that moved on at every step would run out of channels.
        stays = torch.eye(width, width + 1)  # the last column drops the signal
        self.odds = nn.Parameter(
            0.3 * torch.randn(len(KINDS), _RELATIONS, width, width + 1) + 0.8 * stays
        )
        self.endings = nn.Parameter(torch.zeros(len(KINDS), width))
        self.gates = nn.Parameter(torch.ones(_PLACES))
        self.first_gates = nn.Parameter(torch.full((2, _MARKS), 1.3))
        self.preference = nn.Parameter(torch.zeros(_PLACES))
        self.summarise = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 2))

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        constants = observation["constants"]
        asked = observation["hypothesis"][:, 0].long() - 1
        batch, count, _ = constants.shape
        kind, subject, predicate, picked = observation["premises"].long().unbind(-1)
        ends = constants.sum(-1).long()
        marks = torch.where(ends > 1, _MARKS - 1, ends + constants[..., IS_PREDICATE].long())

        # The batch is one graph, with an arc for each premise in each direction.
        offset = torch.arange(batch, device=kind.device)[:, None] * count
        tail = (torch.cat([subject, predicate], 1) + offset).flatten()
        head = (torch.cat([predicate, subject], 1) + offset).flatten()
        relation = torch.cat([2 * kind - 2, 2 * kind - 1], 1).flatten()
        place = picked.repeat(1, 2).flatten() * _MARKS + marks.take(tail)
        place = place * _MARKS + marks.take(head)
        has_begun = picked.amax(1)
        stage = has_begun[:, None].expand(-1, 2 * kind.shape[1]).flatten()
        gates = (self._gates()[stage, place] * (relation >= 0))[:, None]

        # One signal follows the arcs from the subject, and the other goes back from the predicate.
        routes = torch.cat([tail, head + batch * count]) * _RELATIONS + relation.clamp(
            min=0
        ).repeat(2)
        targets = torch.stack([head, tail])[..., None].expand(-1, -1, self.width)
        passes = self._passes()[:, asked]
        seeds = self._seeds()[:, asked, None]
        terms = torch.stack([constants[..., IS_SUBJECT], constants[..., IS_PREDICATE]])
        states = (terms[..., None] * seeds).flatten(1, 2)

        def send(states: Tensor) -> Tensor:
            messages = (states.view(2, batch, count, -1) @ passes).view(-1, self.width)
            return (messages.index_select(0, routes).view(2, -1, self.width) * gates).clamp(max=1)

        ages = states.detach().clone()  # a signal that arrives early is counted in more rounds
        for _ in range(min(self.rounds, count - 2)):
            states = states.scatter_reduce(1, targets, send(states), "amax")
            ages += states.detach()
        met = (send(states)[0] * states[1].index_select(0, head)).sum(-1)

        scores = 2 * (met + _TINY).log() + _SHARPNESS * self.preference[place]
        age = ages.sum(-1) / (states.detach().sum(-1) + _TINY)
        scores = scores + _HASTE * (age[0].take(tail) + age[1].take(head))
        picks = scores.view(batch, 2, -1).amax(1)
        favourite = picks.masked_fill(kind == 0, -1 / _TINY).amax(1)
        chance = met.view(batch, -1).amax(1)
        facts = [chance, (ends == 1).any(1), (ends > 2).any(1), has_begun]
        submit, value = self.summarise(torch.stack(facts, -1)).unbind(-1)
        doubt = ((1 - chance).clamp(min=0) + _LEAST_CHANCE).log() - (chance + _LEAST_CHANCE).log()
        endings = torch.stack([doubt - _STEADFAST * has_begun, _SHARPNESS * submit], -1)
        return torch.cat([favourite[:, None] + endings, picks], 1), value[:, None]

    def _gates(self) -> Tensor:
        """By place, before the first pick and after it.

        The first ones judge a premise's two ends apart. A premise that links the hypothesis's own
        terms then passes even if training had no proof of one step.
        """
        leaving, entering = torch.sigmoid(_SHARPNESS * self.first_gates)
        first = leaving.outer(entering).flatten().repeat(2)
        return _GAIN * torch.stack([first, torch.sigmoid(_SHARPNESS * self.gates)])

    def _passes(self) -> Tensor:
        """By direction of travel and kind of hypothesis: from a channel, to (relation, channel)."""
        is_earlier = torch.ones_like(self.odds[0, 0]).tril(-1).bool()
        shares = (_SHARPNESS * self.odds).masked_fill(is_earlier, -torch.inf).softmax(-1)[..., :-1]
        return torch.stack([shares, shares.mT]).transpose(2, 3).flatten(-2)

    def _seeds(self) -> Tensor:
        first = torch.eye(1, self.width, device=self.endings.device).expand_as(self.endings)
        return torch.stack([first, torch.sigmoid(_SHARPNESS * self.endings)])
