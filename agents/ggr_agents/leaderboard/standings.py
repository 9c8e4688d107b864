"""Results, arranged by track, task and agent."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple

from ggr_agents.benchmark.results import Result
from ggr_agents.benchmark.suite import Suite, suite
from ggr_agents.leaderboard.statistics import Estimate, Sample, interquartile_mean

FEWEST_SEEDS = 3


class Spread(NamedTuple):
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        numbers = list(values)
        return cls(fmean(numbers), stdev(numbers) if len(numbers) > 1 else 0.0)

    def __str__(self) -> str:
        return f"{self.mean:.2f} ± {self.deviation:.2f}"


class Rank(NamedTuple):
    agent: str
    rollout: Estimate
    search: Estimate
    seeds: int
    """The fewest on any task."""


class Entry(NamedTuple):
    """One agent on one task."""

    runs: list[Result]
    rollout: Spread
    search: Spread | None
    reward: Spread
    seconds: float

    @property
    def steps(self) -> int:
        """The mean of those that it trained for and simulated."""
        counts = (run.steps + run.pretrained_steps + run.simulated_steps for run in self.runs)
        return round(fmean(counts))


class Standings:
    def __init__(self, results: Iterable[Result], of: Suite | None = None) -> None:
        self.suite = of or suite()
        runs = defaultdict(list)
        for result in sorted(results, key=lambda each: (each.agent, each.seed)):
            runs[result.task, result.agent].append(result)
        self.entries = {key: _entry(each) for key, each in runs.items()}
        self.agents = sorted({agent for _, agent in runs})
        played = {name for name, _ in runs}
        self.tasks = {name: task for name, task in self.suite.tasks.items() if name in played}
        tracks = dict.fromkeys(task.track for task in self.tasks.values())
        self.unranked = {track: self._unranked(track) for track in tracks}
        """For each track, the agents that have results in it but no rank, with the reason."""
        self.ranks = {track: self._ranks(track) for track in tracks}

    def of_task(self, task: str) -> dict[str, Entry]:
        return {a: self.entries[task, a] for a in self.agents if (task, a) in self.entries}

    def of_track(self, track: str, agent: str) -> list[Entry]:
        keys = ((task, agent) for task in counted_tasks(track, self.suite))
        return [self.entries[key] for key in keys if key in self.entries]

    def sample(self, track: str, agent: str, column: str) -> Sample:
        entries = self.of_track(track, agent)
        return [[run.column(column).score for run in entry.runs] for entry in entries]

    def kind(self, agent: str) -> str:
        """By what it did: `trained` on training steps, a `planner` by simulating, or `scripted`."""
        runs = self._runs(agent)
        trains = any(run.steps or run.pretrained_steps for run in runs)
        plans = any(run.simulated_steps for run in runs)
        kinds = [name for name, is_so in (("trained", trains), ("planner", plans)) if is_so]
        kind = " ".join(kinds) or "scripted"
        return f"{kind}, rerun" if self.was_rerun(agent) else kind

    @staticmethod
    def expert(entries: Iterable[Entry]) -> str:
        """Whether it trained with the expert, on any of these tasks."""
        stated = {run.expert for entry in entries for run in entry.runs}
        return "yes" if "yes" in stated else "not stated" if None in stated else "no"

    def was_rerun(self, agent: str) -> bool:
        return all(run.rerun for run in self._runs(agent))

    def code(self, agent: str) -> str | None:
        return next((run.code for run in self._runs(agent) if run.code), None)

    def _runs(self, agent: str) -> list[Result]:
        entries = (entry for (_, name), entry in self.entries.items() if name == agent)
        return [run for entry in entries for run in entry.runs]

    def _unranked(self, track: str) -> dict[str, str]:
        reasons = {}
        tasks = len(counted_tasks(track, self.suite))
        for agent in self.agents:
            entries = self.of_track(track, agent)
            runs = [(place, run) for entry in entries for place, run in enumerate(entry.runs)]
            if not entries:
                continue
            if len(entries) < tasks:
                reasons[agent] = f"{len(entries)} of {tasks} tasks"
            elif (seeds := min(len(entry.runs) for entry in entries)) < FEWEST_SEEDS:
                reasons[agent] = f"too few seeds: {seeds} of {FEWEST_SEEDS}"
            elif any(place != run.seed for place, run in runs):
                reasons[agent] = "seeds are left out"
            elif any(run.steps + run.pretrained_steps > run.config.steps for _, run in runs):
                reasons[agent] = "trained for more steps than allowed"
        return reasons

    def _ranks(self, track: str) -> list[Rank]:
        ranks = []
        for agent in self.agents:
            if self.of_track(track, agent) and agent not in self.unranked[track]:
                rollout, search = (self.sample(track, agent, c) for c in ("rollout", "search"))
                estimates = interquartile_mean(rollout), interquartile_mean(search)
                ranks.append(Rank(agent, *estimates, min(map(len, rollout))))
        return sorted(ranks, key=lambda rank: (-rank.rollout.value, -rank.search.value))


def counted_tasks(track: str, of: Suite | None = None) -> list[str]:
    tasks = (of or suite()).tasks
    return [name for name, task in tasks.items() if task.track == track and not task.development]


def _entry(runs: list[Result]) -> Entry:
    return Entry(
        runs,
        Spread.of(run.rollout.score for run in runs),
        Spread.of(run.column("search").score for run in runs) if runs[0].search else None,
        Spread.of(run.rollout.reward for run in runs),
        fmean(run.seconds for run in runs),
    )
