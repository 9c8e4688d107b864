"""Policies that score each action from the evidence about it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import join, largest, stack
from ggr_gym.envs.premise_selection.state import PATH_HINTS
from ggr_gym.envs.quotient import state as quotient
from ggr_gym.envs.rule_writing import cursor
from ggr_gym.envs.rule_writing.spans.actions import VERBS
from ggr_gym.envs.rule_writing.spans.hints import HINTS
from ggr_gym.envs.rule_writing.spans.observation import STATUS, SYMBOLS, UNREAD
from ggr_gym.envs.transducer_edges import state as edges

Observation = dict[str, Tensor]
_DEPTH = 3  # of the comparison of two states without hints


class Features(NamedTuple):
    """What a `Pointer` reads of one kind of observation."""

    of: Callable[[Observation], tuple[Tensor, Tensor]]
    """Gives a row for each action, and one for the episode."""
    of_action: int
    of_episode: int
    reads: tuple[str, ...] = ("hints", "status")


class Pointer(nn.Module):
    """One small network scores every action, beside a summary of the others.

    It reads no token and no action number, so its weights fit any vocabulary and any sizes.
    """

    def __init__(self, features: Features, width: int = 32) -> None:
        super().__init__()
        self.features = features.of
        self.reads = features.reads
        self.embed = nn.Linear(features.of_action, width)
        self.summarise = nn.Sequential(nn.Linear(width + features.of_episode, 2 * width), nn.ReLU())
        self.own = nn.Linear(width, width, bias=False)
        self.others = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.value = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        features, status = self.features(observation)
        actions = self.embed(features).relu_()
        summary = self.summarise(torch.cat([largest(actions, 1), status.log1p()], dim=-1))
        scores = self.score(self.own(actions).add_(self.others(summary)[:, None]).relu_())
        return scores.squeeze(-1), self.value(summary)


def _hints(observation: Observation) -> tuple[Tensor, Tensor]:
    return observation["hints"], observation["status"]


def _edge_hints(observation: Observation) -> tuple[Tensor, Tensor]:
    return observation["hints"], observation["status"][:, : edges.SOURCE]


def _placed_hints(hints: int, places: int) -> Features:
    """For hints alone. The first few actions mean something each, and the others are alike."""
    return Features(partial(_with_places, places), hints + places, 0, ("hints",))


def _with_places(count: int, observation: Observation) -> tuple[Tensor, Tensor]:
    hints = observation["hints"]
    places = torch.eye(hints.shape[1], count, device=hints.device)
    return join(hints, places), hints[:, 0, :0]


def _span_hints(observation: Observation) -> tuple[Tensor, Tensor]:
    hints = observation["hints"]
    verbs = observation["actions"][..., :1] == torch.arange(VERBS, device=hints.device)
    return join(hints, verbs), observation["status"]


def _raw_spans(observation: Observation) -> tuple[Tensor, Tensor]:
    """It compares each action with the target example, and knows no other."""
    verbs, operands = observation["actions"].unbind(-1)
    text, output = observation["inputs"][:, 0], observation["outputs"][:, 0]
    status = observation["status"]
    is_next = torch.arange(output.shape[1], device=text.device) == status[:, SYMBOLS, None]
    upcoming = (output * is_next).sum(1, True)
    is_unread = operands == status[:, UNREAD, None]
    relations = stack(operands < 0, is_unread, operands == upcoming, upcoming == 0)
    kinds = verbs[..., None] == torch.arange(VERBS, device=text.device)
    lengths = [(string > 0).sum(1, True) for string in (text, output)]
    return join(kinds, relations), join(status, *lengths)


def _raw_merges(observation: Observation) -> tuple[Tensor, Tensor]:
    """It compares each state's outputs with the frontier's, a few steps deep."""
    arcs = observation["edges"].long().unflatten(-1, (-1, 2))
    status = observation["status"]
    states = observation["candidates"][..., :1].long()
    rows = torch.arange(len(states), device=states.device)[:, None, None]
    is_keep = torch.arange(states.shape[1], device=states.device)[:, None] == 0
    columns = [is_keep.expand_as(states).float(), (states >= 0).float()]
    left = (status[:, quotient.BUDGET] * status[:, quotient.BUDGET_LEFT])[:, None, None] + 1e-4
    for _ in range(_DEPTH):
        reached = states.clamp(min=0)
        targets, outputs = arcs[rows, reached].flatten(2, 3).unbind(-1)
        differs = (outputs != outputs[:, :1]).float()
        at_stake = observation["weights"][rows, reached[:, :1]].flatten(2) * differs
        columns += [differs.mean(-1, True), (at_stake.sum(-1, True) / left).tanh()]
        states = targets
    return torch.cat(columns, -1), status


CURSOR = _placed_hints(cursor.HINTS, 5)
PATHS = _placed_hints(PATH_HINTS, 2)
MERGES = Features(_hints, quotient.HINTS, quotient.STATUS)
EDGES = Features(_edge_hints, edges.HINTS, 2)
SPANS = Features(_span_hints, HINTS + VERBS, STATUS, ("hints", "status", "actions"))
RAW_SPANS = Features(_raw_spans, VERBS + 4, STATUS + 2, ("inputs", "outputs", "status", "actions"))
RAW_MERGES = Features(
    _raw_merges, 2 + 2 * _DEPTH, quotient.STATUS, ("edges", "weights", "candidates", "status")
)
