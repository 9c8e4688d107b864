"""Policies for the two machine environments that read the folded machine alone."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import Update, join, largest, mlp, rows_at, stack
from ggr_gym.envs.quotient.state import STATUS
from ggr_gym.envs.transducer_edges.state import INPUT, SOURCE

_ARC_FEATURES = 8
_ABSENT = 8  # taken from the state of an empty place, so that it is never the largest
_REPEATED = 16  # taken from the logit of each further unused state
_OUTPUT_GAIN = 4  # lets the small head for outputs become decisive early


class MachineReader(nn.Module):
    """Gives each kept state the same inputs as the frontier state, and sees what both write.

    It follows the `paths` most travelled input strings from the frontier state, for `horizon`
    steps. What an agreement or a conflict there is worth is learned. It sees no state's number,
    and no input's or output's.
    """

    reads = ("targets", "votes", "kept", "status")

    def __init__(
        self, writes: bool, width: int = 32, depth: int = 2, horizon: int = 6, paths: int = 6
    ) -> None:
        """With `writes`, an action also chooses an edge's output."""
        super().__init__()
        status = SOURCE if writes else STATUS
        self.horizon = horizon
        self.paths = paths
        self.compare = mlp(_ARC_FEATURES, width, width)
        self.embed = nn.Linear(2 * width + status + 2, width)
        self.updates = nn.ModuleList(Update(width, width) for _ in range(depth))
        self.score = mlp(width, width, 1)
        self.conclude = mlp(width, width, 2)
        self.write = mlp(2, width, 1) if writes else None

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        if self.write is None:
            merges, keep, value = self.judge(observation, observation["status"])
            return torch.cat([keep, merges], 1), value
        status = observation["status"]
        is_unused = observation["kept"] == 0
        merges, new, value = self.judge(observation, status[:, :SOURCE])
        # Unused states are all alike, so the first one stands for them.
        targets = torch.where(is_unused, new - _REPEATED * (is_unused.cumsum(1) - 1), merges)
        inputs = observation["targets"].shape[2]
        arcs = observation["votes"].unflatten(-1, (inputs, -1)).flatten(1, 2)
        votes = rows_at(arcs, (status[:, SOURCE] * inputs + status[:, INPUT]).long())
        outputs = self.write(stack(votes.log1p(), votes / (votes.sum(1, True) + 1e-6))).mT
        return (targets[..., None] + _OUTPUT_GAIN * outputs).flatten(1), value

    def judge(
        self, observation: dict[str, Tensor], status: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A logit for merging into each kept state, one for a new state, and the value."""
        kept = observation["kept"][..., None]
        features, is_seen = self._arcs(observation)
        arcs = self.compare(features).relu_() * is_seen[..., None]
        counts = join(kept.sum(1), kept.mean(1), status.log1p())[:, None]
        states = self.embed(join(arcs.sum(2) / self.paths, largest(arcs, 2), counts))

        def rivals() -> Tensor:
            return torch.max(states - _ABSENT * (1 - kept), 1).values

        for update in self.updates:
            states = update(states, rivals()[:, None])
        new, value = self.conclude(rivals()).chunk(2, -1)
        return self.score(states).squeeze(-1), new, value

    def _arcs(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Features of each kept state's arcs beside the frontier's, and where the latter exist."""
        batch, rows, inputs = observation["targets"].shape
        frontier = observation["kept"].shape[1]
        # A last, empty row stands for wherever no arc leads.
        targets = nn.functional.pad(observation["targets"].long(), (0, 0, 0, 1), value=-1) % (
            rows + 1
        )
        votes = nn.functional.pad(observation["votes"], (0, 0, 0, 1)).unflatten(-1, (inputs, -1))
        starts = at = torch.arange(frontier + 1, device=votes.device).expand(batch, -1)[..., None]
        levels = []
        for step in range(self.horizon):
            seen = rows_at(votes, at).flatten(2, 3)
            totals = seen.sum(-1)
            likeliest = seen[:, -1:].argmax(-1, keepdim=True)
            agreeing = seen.gather(-1, likeliest.expand(*totals.shape, 1)).squeeze(-1)
            weights = (each.clamp(min=0).log1p() for each in (agreeing, totals - agreeing))
            sides = (part for each in weights for part in (each[:, -1:], each[:, :-1]))
            onward = rows_at(targets, at).flatten(2)
            is_same = onward[:, :-1] == onward[:, -1:]
            is_decided = onward[:, :-1] <= frontier
            distance = torch.full_like(is_same, 1 / (1 + step), dtype=torch.float)
            levels.append(stack(*sides, totals[:, :-1] > 0, is_same, is_decided, distance))
            # A stable sort, since `topk` leaves the order of ties to the device.
            busiest = totals[:, -1:].argsort(dim=-1, descending=True, stable=True)
            busiest = busiest[..., : self.paths]
            at = onward.gather(2, busiest.expand(-1, frontier + 1, -1))
            at = torch.where(at == frontier, starts, at)  # as it would be after the merge
        features = torch.cat(levels, 2)
        return features, features[..., 0] > 0
