"""A policy for theorem premises. It holds no vocabulary, so it moves between libraries."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import Update, join, mlp
from ggr_gym.envs.theorem_premises.observation import FIRST_SYMBOL, LAST_SYMBOL
from ggr_gym.theorems.evidence import HINTS, STRUCTURE

_MESSAGE = 8
_PATIENCE = 6.0  # taken from the logit of submitting
_CLOSED = -20  # the logit of a candidate that is picked or absent, in the summary of the rest


class TheoremRanker(nn.Module):
    """Candidates tell their symbols how promising they are, and hear back what the others said.

    So a premise can be chosen because another likely premise, or a picked one, needs its symbols.
    """

    reads: tuple[str, ...]

    def __init__(self, has_hints: bool, width: int = 32, depth: int = 1) -> None:
        super().__init__()
        self.reads = ("conjecture", "formulas", "structure", "picked", "status")
        measures = len(STRUCTURE)
        if has_hints:
            self.reads += ("hints",)
            measures += len(HINTS)
        self.candidate = mlp(measures + 1, width, width)
        self.direct = nn.Linear(measures, 1)
        self.says = nn.ModuleList(nn.Linear(width, _MESSAGE) for _ in range(depth))
        self.symbols = nn.ModuleList(mlp(_MESSAGE + 2, width, _MESSAGE) for _ in range(depth))
        self.updates = nn.ModuleList(Update(width, _MESSAGE) for _ in range(depth))
        self.choose = mlp(width, width, 1)
        self.conclude = mlp(width + 2, width, 2)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """One more pick costs little, so it submits only when it is nearly sure of a proof."""
        logits, value = self.odds(observation)
        return torch.cat([logits[:, :1] - _PATIENCE, logits[:, 1:]], 1), value

    def odds(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """For imitation: the odds of each of the expert's actions."""
        picked = observation["picked"][..., None]
        codes = observation["formulas"].long()
        codes_held = picked.new_zeros(*codes.shape[:2], LAST_SYMBOL + 1).scatter(2, codes, 1)
        holds = codes_held[..., FIRST_SYMBOL:-1]  # the last code stands for many symbols
        asked = torch.zeros_like(codes_held[:, 0]).scatter(1, observation["conjecture"].long(), 1)
        tables = (observation[key] for key in ("structure", "hints") if key in self.reads)
        measures = join(*tables) * 4 - 1  # most are near 0, and this centres and spreads them
        states = self.candidate(join(measures, picked))
        about = torch.stack([asked[:, FIRST_SYMBOL:-1], holds.sum(1).log1p()], -1)
        for says, symbol, update in zip(self.says, self.symbols, self.updates, strict=True):
            heard = holds.transpose(1, 2) @ (says(states) - 2).sigmoid()
            replies = symbol(join(heard.log1p(), about))
            states = update(states, holds @ replies / (1 + holds.sum(2, keepdim=True)).sqrt())
        is_open = (codes[..., :1] > 0) & (picked == 0)
        picks = self.direct(measures) + self.choose(states)
        left = picks.masked_fill(~is_open, _CLOSED)
        summary = join((left.softmax(1) * states).sum(1), left.logsumexp(1), observation["status"])
        submit, value = self.conclude(summary).chunk(2, -1)
        return torch.cat([submit, picks[..., 0]], 1), value
