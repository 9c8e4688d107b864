"""A policy for premise selection where premises have several conditions."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import Update, join, mlp, stack
from ggr_gym.envs.premise_selection.state import UNREAD


class TreeReader(nn.Module):
    """Premises and their constants send each other messages, once for each of `depth` layers.

    A constant is a premise's condition, its conclusion, or one of an unread premise's terms.
    """

    reads = ("premises", "conditions", "constants")

    def __init__(self, width: int = 48, depth: int = 6) -> None:
        super().__init__()
        self.constant = nn.Linear(6, width)
        self.premise = nn.Linear(4, width)
        self.premises = nn.ModuleList(Update(width, 2 * width) for _ in range(depth))
        self.constants = nn.ModuleList(Update(width, 4 * width) for _ in range(depth))
        self.choose = mlp(2 * width, width, 2)
        self.conclude = mlp(2 * width, width, 3)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        kind, _, head, picked = observation["premises"].unbind(-1)
        numbers = torch.arange(observation["constants"].shape[1], device=kind.device)
        is_unread = kind == UNREAD
        is_read = (kind > 0) & (kind != UNREAD)
        listed = (observation["conditions"][..., None] == numbers + 1).any(2).float()
        concluded = ((head[..., None] == numbers) & is_read[..., None]).float()
        roles = listed * is_read[..., None], concluded, listed * is_unread[..., None]
        looks = observation.get("status", torch.zeros_like(kind[:, :1]))
        budget = stack(looks.log1p(), looks > 0, looks > 1)
        constants = self.constant(join(observation["constants"] * 4, budget))
        premises = self.premise(stack(is_read, is_unread, picked * 4, listed.sum(2)))
        for of_premises, of_constants in zip(self.premises, self.constants, strict=True):
            premises = of_premises(premises, listed @ constants, concluded @ constants)
            heard = (role.transpose(1, 2) @ premises for role in roles)
            constants = of_constants(constants, *heard, constants.amax(1, keepdim=True))
        picks, reads = self.choose(join(premises, (listed + concluded) @ constants)).unbind(-1)
        summary = self.conclude(join(constants.amax(1), premises.amax(1)))
        logits = [summary[:, :2], picks]
        if "status" in observation:
            logits.append(reads)
        return torch.cat(logits, 1), summary[:, 2:]
