"""Policies that score each action from the evidence about it."""

import torch
from torch import Tensor, nn

from ggr_gym.envs.machines.edges import moves as edges
from ggr_gym.envs.machines.merging import observing as merges
from ggr_gym.envs.premises.evidence import PATH_HINTS
from ggr_gym.envs.rules import cursor
from ggr_gym.envs.rules.spans.actions import VERBS
from ggr_gym.envs.rules.spans.hints import HINTS
from ggr_gym.envs.rules.spans.observing import STATUS, SYMBOLS, UNREAD


class Pointer(nn.Module):
    """One small network scores every action, beside a summary of the others.

    It reads no token and no action number, so its weights fit any vocabulary and any sizes.
    """

    reads: tuple[str, ...] = ("hints", "status")

    def __init__(self, features: int, status: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(features, width)
        self.summarise = nn.Sequential(nn.Linear(width + status, 2 * width), nn.ReLU())
        self.own = nn.Linear(width, width, bias=False)
        self.others = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.value = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """A row for each action, and one for the episode."""
        return observation["hints"], observation["status"]

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        features, status = self.features(observation)
        actions = self.embed(features).relu_()
        summary = self.summarise(torch.cat([actions.max(dim=1).values, status.log1p()], dim=-1))
        scores = self.score(self.own(actions).add_(self.others(summary)[:, None]).relu_())
        return scores.squeeze(-1), self.value(summary)


class RulePointer(Pointer):
    reads = ("hints", "status", "actions")

    def __init__(self, width: int = 32) -> None:
        super().__init__(HINTS + VERBS, STATUS, width)

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        hints = observation["hints"]
        verbs = observation["actions"][..., :1] == torch.arange(VERBS, device=hints.device)
        return torch.cat([hints, verbs], dim=-1), observation["status"]


class RawRulePointer(Pointer):
    """For `hints=False`. It compares each action with the focus, and knows no other example."""

    reads = ("inputs", "outputs", "status", "actions")

    def __init__(self, width: int = 32) -> None:
        super().__init__(VERBS + 4, STATUS + 2, width)

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        verbs, operands = observation["actions"].unbind(-1)
        text, output = observation["inputs"][:, 0], observation["outputs"][:, 0]
        status = observation["status"]
        unread, written = status[:, UNREAD, None], status[:, SYMBOLS, None]
        upcoming = (output * (torch.arange(output.shape[1], device=text.device) == written)).sum(
            1, True
        )
        relations = [
            operands < 0,
            operands == unread,
            operands == upcoming,
            (upcoming == 0).expand_as(verbs),
        ]
        kinds = verbs[..., None] == torch.arange(VERBS, device=text.device)
        lengths = [(string > 0).sum(1, True) for string in (text, output)]
        return torch.cat([kinds, torch.stack(relations, -1)], -1).float(), torch.cat(
            [status, *lengths], 1
        )


class MergePointer(Pointer):
    def __init__(self, width: int = 32) -> None:
        super().__init__(merges.HINTS, merges.STATUS, width)


class RawMergePointer(Pointer):
    """For `hints=False`. It compares each state's outputs with the frontier's, a few steps deep."""

    reads = ("edges", "weights", "candidates", "status")
    _DEPTH = 3

    def __init__(self, width: int = 32) -> None:
        super().__init__(2 + 2 * self._DEPTH, merges.STATUS, width)

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        arcs = observation["edges"].long().unflatten(-1, (-1, 2))
        status = observation["status"]
        states = observation["candidates"][..., :1].long()
        rows = torch.arange(len(states), device=states.device)[:, None, None]
        is_keep = torch.arange(states.shape[1], device=states.device)[:, None] == 0
        columns = [is_keep.expand_as(states).float(), (states >= 0).float()]
        left = (status[:, merges.BUDGET] * status[:, merges.BUDGET_LEFT])[:, None, None] + 1e-4
        for _ in range(self._DEPTH):
            reached = states.clamp(min=0)
            targets, outputs = arcs[rows, reached].flatten(2, 3).unbind(-1)
            differs = (outputs != outputs[:, :1]).float()
            at_stake = observation["weights"][rows, reached[:, :1]].flatten(2) * differs
            columns += [differs.mean(-1, True), (at_stake.sum(-1, True) / left).tanh()]
            states = targets
        return torch.cat(columns, -1), status


class EdgePointer(Pointer):
    def __init__(self, width: int = 32) -> None:
        super().__init__(edges.HINTS, 2, width)

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        return observation["hints"], observation["status"][:, : edges.SOURCE]


class _PlacedPointer(Pointer):
    """For hints alone. The first few actions mean something each, and the others are alike."""

    reads: tuple[str, ...] = ("hints",)
    _PLACES = 5

    def __init__(self, hints: int, width: int) -> None:
        super().__init__(hints + self._PLACES, 0, width)

    def features(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        hints = observation["hints"]
        places = torch.eye(hints.shape[1], self._PLACES, device=hints.device)
        return torch.cat([hints, places.expand(len(hints), -1, -1)], -1), hints[:, 0, :0]


class CursorPointer(_PlacedPointer):
    def __init__(self, width: int = 32) -> None:
        super().__init__(cursor.HINTS, width)


class PathPointer(_PlacedPointer):
    _PLACES = 2

    def __init__(self, width: int = 32) -> None:
        super().__init__(PATH_HINTS, width)
