"""Theorem premises: pick premises for a conjecture, within a budget, and have them judged."""

from collections import OrderedDict

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import records
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.theorem_premises import problems
from ggr_gym.envs.theorem_premises.observation import (
    CANDIDATE_CODES,
    CONJECTURE_CODES,
    View,
    view_of,
)
from ggr_gym.envs.theorem_premises.state import FIRST_PICK, SUBMIT, Episode
from ggr_gym.errors import require_choice, require_count, require_positive
from ggr_gym.files import PathLike
from ggr_gym.tasks.task import Split
from ggr_gym.theorems import eprover
from ggr_gym.theorems.evidence import HINTS, STRUCTURE, Evidence
from ggr_gym.theorems.library import Library, Query

FORFEIT = -1.0
PRICE = 0.25
"""The share of a proof's reward that a selection of the whole budget loses."""
_VIEWS_KEPT, _LISTED = 4096, 16


class TheoremPremises(Dynamics):
    """An episode picks the premises for a first-order conjecture, from a library.

    An automatic prover drowns in a library of thousands of formulas. The agent picks a few dozen of
    them, and is rewarded if they prove the conjecture.

    ## Observation

    The agent sees the conjecture and a few hundred candidate formulas, with measures of how each is
    related to it. With `hints` it also sees how earlier proofs have used each candidate.

    ## Actions

    An action picks a candidate, or has the picks judged.

    ## Reward

    Picks that prove the conjecture earn 1, less 0.25 times the share of the budget of picks that
    they use. Any other picks earn 0, and a masked action earns −1.

    ## Episode end

    An episode ends at `submit`, at a masked action, or when the budget is spent.

    ## Example

    ```pycon
    >>> import gymnasium as gym
    >>> env = gym.make("ggr_gym:GGRTheoremPremises-v0").unwrapped
    >>> observation, info = env.reset(options={"problem": 0})
    >>> while "is_success" not in info:
    ...     observation, reward, *_, info = env.step(env.expert_action())
    >>> print(info["picks"], info["is_success"])
    2 True

    ```
    """

    def __init__(
        self,
        size: int,
        task: problems.Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        proofs: PathLike | None = None,
        judge: str = "proofs",
        prover_seconds: float = 1.0,
        budget: int = 32,
        candidates: int = 256,
        libraries: int = 4,
        held_out: str = "random",
    ) -> None:
        require_choice("judge", judge, ["proofs", "prover"])
        require_positive("prover_seconds", prover_seconds)
        require_count("candidates", candidates, 1, 10_000)
        require_count("budget", budget, 1, 10_000)
        if judge == "prover" and not eprover.is_installed():
            raise eprover.ProverError(eprover.MISSING)
        posed = problems.load(task, split, proofs, libraries, held_out, judge == "prover")
        source = problems.ListedTheorems(size, posed)
        self.theorems = source.theorems
        self._evidence = {library: Evidence(library) for library in source.libraries}
        self._seconds = prover_seconds if judge == "prover" else None
        self._learns = split == "train"
        self._budget = budget
        self._candidates = candidates
        self._views: OrderedDict[int, View] = OrderedDict()
        self._verdicts: dict[tuple[int, frozenset[int]], bool] = {}
        boxes: dict[str, Box] = {
            "conjecture": Box(0, 255, (CONJECTURE_CODES,), np.uint8),
            "formulas": Box(0, 255, (candidates, CANDIDATE_CODES), np.uint8),
            "structure": Box(0, 1, (candidates, len(STRUCTURE))),
            "picked": Box(0, 1, (candidates,), np.int8),
            "status": Box(0, 1, (1,)),
            **({"hints": Box(0, 1, (candidates, len(HINTS)))} if hints else {}),
        }
        super().__init__(size, source, boxes, FIRST_PICK + candidates)
        self._episodes = records(Episode, size)
        self._places = np.zeros((size, candidates), np.int32)
        """Where each candidate stands in the library, or −1 where there are fewer candidates."""
        self.ignored = _ignored(task, judge)
        if judge == "proofs":
            self.reveals = "its reward compares the picks with a hidden proof"

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._episodes, "is_success", "recall", "picks", score="score")

    def start(self, rows: Array, problems: Array) -> None:
        self.source.assign(rows, problems)
        for row, problem in zip(rows.tolist(), problems.tolist(), strict=True):
            view = self._view(problem)
            episode = self._episodes[row]
            for key, array in self.observation.items():
                array[row] = 0
                if key in view._fields:
                    array[row, : len(getattr(view, key))] = getattr(view, key)
            count = len(view.order)
            episode.problem = problem
            episode.picks = 0
            self._places[row, :count] = view.order
            self._places[row, count:] = -1
            episode.is_success = episode.recall = episode.score = self.done[row] = False
            self.mask[row] = np.arange(self.mask.shape[1]) < FIRST_PICK + count

    def step(self, actions: Array) -> None:
        self.reward[:] = 0
        for row in np.flatnonzero(~self.done).tolist():
            action = int(actions[row])
            episode = self._episodes[row]
            if not (0 <= action < self.mask.shape[1] and self.mask[row, action]):
                self.reward[row] = FORFEIT
                self.done[row] = True
                continue
            if action != SUBMIT:
                episode.picks += 1
                self.observation["picked"][row, action - FIRST_PICK] = 1
                self.mask[row, action] = 0
                self.observation["status"][row] = episode.picks / self._budget
            if action == SUBMIT or episode.picks == self._budget:
                self._conclude(row)

    def expert_actions(self) -> Array:
        """The rest of the known proof that lacks least. It submits when no more of it is shown."""
        actions = np.full(self.size, SUBMIT)
        for row in np.flatnonzero(~self.done).tolist():
            picked = self.picked(row)
            places = self._places[row]
            shown = set(places.tolist())
            lacking = [proof - picked for proof in self._known_proofs(row)]
            wanted = min(lacking, key=lambda each: (len(each - shown), len(each)), default=())
            if len(found := np.flatnonzero(np.isin(places, list(wanted)))):
                # Scramble the proof's premises, so that an imitator learns to rank them all highly.
                actions[row] = FIRST_PICK + found[np.argmin(places[found] * 7919 % 101)]
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self._episodes, self._places]

    def theorem(self, row: int = 0) -> tuple[Library, int]:
        return self.theorems[int(self._episodes[row].problem)]

    def picked(self, row: int = 0) -> frozenset[int]:
        """The places in the library of the premises that have been picked."""
        return frozenset(self._places[row][self.observation["picked"][row] > 0].tolist())

    def describe(self, row: int, action: int) -> str:
        if action == SUBMIT:
            return "submit the picks"
        return f"pick {self._spelled(row, self._places[row, action - FIRST_PICK])}"

    def show(self, row: int) -> str:
        picked = self.picked(row)
        episode = self._episodes[row]
        others = [
            place for place in self._places[row].tolist() if place >= 0 and place not in picked
        ]
        lines = [f"prove {self._spelled(row, self.theorem(row)[1])}"]
        lines += [f"{episode.picks} of at most {self._budget} premises"]
        lines += [f"[x] {self._spelled(row, place)}" for place in sorted(picked)]
        lines += [f"[ ] {self._spelled(row, place)}" for place in others[:_LISTED]]
        if len(others) > _LISTED:
            lines.append(f"    and {len(others) - _LISTED} more")
        return "\n".join(lines)

    def _spelled(self, row: int, place: int) -> str:
        statement = self.theorem(row)[0].statements[place]
        return f"{statement.name}: {statement.formula}"

    def _known_proofs(self, row: int) -> list[frozenset[int]]:
        library, place = self.theorem(row)
        return library.proofs.get(place, [])

    def _view(self, problem: int) -> View:
        if problem not in self._views:
            library, place = self.theorems[problem]
            query = Query(library.statements[place], place)
            measures = self._evidence[library].measure(query)
            has_hints = "hints" in self.observation
            view = view_of(library, query, measures, self._candidates, has_hints)
            self._views[problem] = view._replace(order=view.order[: self._candidates].copy())
            if len(self._views) > _VIEWS_KEPT:
                self._views.popitem(last=False)
        return self._views[problem]

    def _conclude(self, row: int) -> None:
        episode = self._episodes[row]
        picked = self.picked(row)
        episode.is_success = episode.score = self._is_proved(row, picked)
        shares = (
            len(proof & picked) / len(proof) if proof else 1 for proof in self._known_proofs(row)
        )
        episode.recall = max(shares, default=episode.score)
        self.done[row] = True
        self.reward[row] = episode.score * (1 - PRICE * episode.picks / self._budget)

    def _is_proved(self, row: int, picked: frozenset[int]) -> bool:
        if self._seconds is None:
            return any(proof <= picked for proof in self._known_proofs(row))
        key = (int(self._episodes[row].problem), picked)
        library, place = self.theorem(row)
        if key not in self._verdicts:
            places = sorted(picked)
            premises = [library.statements[each] for each in places]
            proved, used = eprover.attempt(library.statements[place], premises, self._seconds)
            self._verdicts[key] = bool(proved)
            proof = frozenset(places[each] for each in used)
            if proved and self._learns and proof not in self._known_proofs(row):
                library.add_proof(place, proof)
                self._evidence[library].learn_proofs()
                self._views.clear()
        return self._verdicts[key]


def _ignored(task: problems.Task, judge: str) -> dict[str, str]:
    if task == "random":
        ignored = dict.fromkeys(["proofs", "held_out"], "with task='random'")
    else:
        ignored = {"libraries": "on a task of your own"}
    if isinstance(task, Library | list | tuple):
        ignored["proofs"] = "unless the task is a file"
    if isinstance(task, list | tuple):
        ignored["held_out"] = "on a list of libraries"
    if judge == "proofs":
        ignored["prover_seconds"] = "with judge='proofs'"
    return ignored
