"""Results, arranged by track, task and agent."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple

from ggr_agents.benchmark.results import Result
from ggr_agents.benchmark.suite import suite
from ggr_agents.leaderboard.statistics import Estimate, Sample, interquartile_mean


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


class Standings:
    def __init__(self, results: Iterable[Result]) -> None:
        runs = defaultdict(list)
        for result in sorted(results, key=lambda each: (each.agent, each.seed)):
            runs[result.task, result.agent].append(result)
        self.entries = {key: _entry(each) for key, each in runs.items()}
        self.agents = sorted({agent for _, agent in runs})
        played = {name for name, _ in runs}
        self.tasks = {name: task for name, task in suite().tasks.items() if name in played}
        tracks = dict.fromkeys(task.track for task in self.tasks.values())
        self.ranks = {track: self._ranks(track) for track in tracks}

    def of_task(self, task: str) -> dict[str, Entry]:
        return {a: self.entries[task, a] for a in self.agents if (task, a) in self.entries}

    def sample(self, track: str, agent: str, column: str) -> Sample:
        entries = (self.entries[task, agent] for task in counted_tasks(track))
        return [[run.column(column).score for run in entry.runs] for entry in entries]

    def _ranks(self, track: str) -> list[Rank]:
        """Only an agent that has run every task of a track is ranked in it."""
        ranks = []
        for agent in self.agents:
            if all((task, agent) in self.entries for task in counted_tasks(track)):
                rollout, search = (self.sample(track, agent, c) for c in ("rollout", "search"))
                estimates = interquartile_mean(rollout), interquartile_mean(search)
                ranks.append(Rank(agent, *estimates, min(map(len, rollout))))
        return sorted(ranks, key=lambda rank: -rank.rollout.value)


def counted_tasks(track: str) -> list[str]:
    return [n for n, task in suite().tasks.items() if task.track == track and not task.development]


def _entry(runs: list[Result]) -> Entry:
    return Entry(
        runs,
        Spread.of(run.rollout.score for run in runs),
        Spread.of(run.column("search").score for run in runs) if runs[0].search else None,
        Spread.of(run.rollout.reward for run in runs),
        fmean(run.seconds for run in runs),
    )
