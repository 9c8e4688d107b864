"""Learning to guide a beam search, from reward alone.

Relatives are the search-based training of Daumé and Marcu (2005) and Andor et al. (2016), and
expert iteration.
"""

from collections import deque
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ggr_agents.networks import beam_scores
from ggr_agents.planning.beam import TIE
from ggr_agents.training.beams import Beams, Tree
from ggr_agents.training.sb3_policy import GGRPolicy
from ggr_agents.training.self_imitation import SelfImitation
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.core.episodes import Episodes
from ggr_gym.errors import InputError, require_amount, require_count, require_share

_RECENT = 256  # problems, among which an episode must be one of the better


class BeamImitation(SelfImitation):
    """A Stable-Baselines3 algorithm that trains a policy for `Search`, with no expert.

    It runs a beam of `tries` rows on each problem, and takes the finished episode that earned most.
    At each depth, a softmax loss then lifts that episode above the beam's others. The logits are
    summed along an episode and never normalised, so a state whose every action is bad drops out of
    the beam. The value is added to each of a state's actions, and is not summed.

    Args:
        share: That of the problems which are learned from: those where the beam earned most.
        interval: Above 1, the beam branches only at every so many steps, and its episodes are
            compared by what they reach until the next branching. In long episodes that keeps the
            policy from merely confirming its own choices.
        noise: The scale of the Gumbel noise on the scores, with which it explores.

    The other arguments are those of `SelfImitation`, without `weighting`, `ent_coef` and
    `exploration`. The policy must be a `GGRPolicy`.

    Raises:
        InputError: As `SelfImitation` does.

    Examples:
        >>> import gymnasium
        >>> from ggr_agents.training import GGRPolicy, SB3VecEnv
        >>> envs = SB3VecEnv(gymnasium.make_vec("GGRCascade-Open-v0", 32))
        >>> BeamImitation(GGRPolicy, envs, seed=0).learn(500).num_timesteps >= 500
        True
    """

    def __init__(
        self,
        policy: Any,
        env: Any,
        share: float = 0.5,
        interval: int = 1,
        noise: float = 0.0,
        **settings: Any,
    ) -> None:
        require_share("share", share, "the problems")
        require_amount("noise", noise)
        require_count("interval", interval)
        for name in settings.keys() & {"weighting", "ent_coef", "exploration"}:
            raise InputError(f"BeamImitation has no use for {name}; leave it out")
        super().__init__(policy, env, **settings)
        self.share = share
        self.interval = interval
        self.noise = noise

    def train(self, played: list[Tree], rng: np.random.Generator) -> None:  # type: ignore[override]
        """One update for each `batch_size` of the problems that are learned from."""
        self._rewards.extend(tree.reward for tree in played)
        least = np.quantile(self._rewards or [0], 1 - self.share, method="lower")
        trees = [tree for tree in played if tree.reward >= least - TIE]
        self._update_learning_rate(self.policy.optimizer)
        self.policy.set_training_mode(True)
        updates = -(-len(trees) // self.batch_size)
        for first in range(updates):
            loss = torch.stack([self._loss(tree) for tree in trees[first::updates]]).mean()
            self._descend(loss)
            self.logger.record_mean("train/loss", loss.item())

    def _new_tries(self, episodes: Episodes, rng: np.random.Generator, use_masking: bool) -> Any:
        if not isinstance(self.policy, GGRPolicy) or not use_masking:
            raise InputError("BeamImitation needs GGRPolicy, and the masks; use those")
        self._rewards: deque[float] = deque(maxlen=_RECENT)
        width = min(self.tries, episodes.dynamics.size)
        return Beams(episodes, self.policy.keys, width, self.interval, self.noise, rng)

    def _chooser(self) -> Any:
        @torch.no_grad()
        def scores(observation: Observation) -> tuple[Array, ...]:
            return tuple(each.cpu().numpy() for each in self._scores(observation))

        return scores

    def _scores(self, observation: Observation) -> tuple[Tensor, Tensor]:
        seen = {key: torch.as_tensor(each, device=self.device) for key, each in observation.items()}
        network: Any = self.policy.mlp_extractor.network
        return beam_scores(network, *network(self.policy.extract_features(seen)))

    def _loss(self, tree: Tree) -> Tensor:
        """Only steps that were taken are compared, since nothing is known of the others."""
        scores, outlook = self._scores(tree.observation)
        actions, parents, depths, is_best = (
            torch.as_tensor(array, device=self.device)
            for array in (tree.actions, tree.parents, tree.depths, tree.is_best)
        )
        own = scores.gather(1, actions[:, None])[:, 0]
        merits = _summed(own, parents, int(tree.depths[-1]))
        merits = merits + outlook.expand_as(scores).gather(1, actions[:, None])[:, 0]
        places = torch.arange(len(depths), device=self.device) - torch.searchsorted(depths, depths)
        table = merits.new_full((tree.depths[-1] + 1, self.tries), -torch.inf)
        logs = table.index_put((depths, places), merits).log_softmax(1)[depths, places]
        counts = table.new_zeros(len(table)).index_add(0, depths, is_best.float())
        return -(logs * is_best / counts[depths].clamp(min=1)).sum() / len(table)


def _summed(scores: Tensor, parents: Tensor, depth: int) -> Tensor:
    """Each step's score and those of all before it. Each round doubles the steps in a sum."""
    count = len(scores)
    is_first = parents == torch.arange(count, device=scores.device)
    parents = nn.functional.pad(parents.masked_fill(is_first, count), (0, 1), value=count)
    sums = nn.functional.pad(scores, (0, 1))
    for _ in range(depth.bit_length()):
        sums = sums + sums[parents]
        parents = parents[parents]
    return sums[:count]
