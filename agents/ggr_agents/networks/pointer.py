"""A policy that scores each action from the evidence about it."""

import torch
from torch import Tensor, nn

from ggr_gym.envs.rule_search.actions import VERBS
from ggr_gym.envs.rule_search.hints import HINTS
from ggr_gym.envs.rule_search.observing import STATUS
from ggr_gym.errors import InputError


class Pointer(nn.Module):
    """One small network scores every action, beside a summary of the others.

    It reads no token and no action number, so its weights fit any language and any sizes.
    """

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.embed = nn.Linear(HINTS + VERBS, width)
        self.summarise = nn.Sequential(nn.Linear(width + STATUS, 2 * width), nn.ReLU())
        self.own = nn.Linear(width, width, bias=False)
        self.others = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.value = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        if "hints" not in observation:
            raise InputError("the pointer policy reads the hints; leave out hints=False")
        hints = observation["hints"]
        verbs = observation["actions"][..., :1] == torch.arange(VERBS, device=hints.device)
        actions = self.embed(torch.cat([hints, verbs], dim=-1)).relu_()
        status = observation["status"].log1p()
        summary = self.summarise(torch.cat([actions.max(dim=1).values, status], dim=-1))
        scores = self.score(self.own(actions).add_(self.others(summary)[:, None]).relu_())
        return scores.squeeze(-1), self.value(summary)
