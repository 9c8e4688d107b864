"""Results, arranged by track, task and agent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from ggr_agents.benchmark.contestants import CEILING
from ggr_agents.benchmark.results import Result
from ggr_agents.benchmark.suite import Suite, suite
from ggr_agents.leaderboard.statistics import Estimate, Sample, interquartile_mean, mean

FEWEST_SEEDS = 3
_GRACE = 1.1  # on CPU seconds, since a search reads the clock only now and then
SINGLE_PASS, UNRESTRICTED = "single pass", "unrestricted"


class Spread(NamedTuple):
    mean: float
    deviation: float | None
    """None for one seed."""

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        numbers = list(values)
        return cls(fmean(numbers), stdev(numbers) if len(numbers) > 1 else None)

    def is_best(self, rivals: Iterable["Spread"]) -> bool:
        """As far as the printed digits show."""
        return 0 < round(self.mean, 2) == max(round(each.mean, 2) for each in rivals)

    def __str__(self) -> str:
        if self.deviation is None:
            return f"{self.mean:.2f}"
        return f"{self.mean:.2f} ± {self.deviation:.2f}"


class Entry(NamedTuple):
    """One agent on one task, with a run for each seed."""

    runs: list[Result]

    def scores(self, division: str) -> list[float]:
        column = "rollout" if division == SINGLE_PASS else "search"
        return [run.column(column).score for run in self.runs]

    def score(self, division: str) -> Spread:
        return Spread.of(self.scores(division))

    @property
    def is_mixed(self) -> bool:
        """Whether its seeds were played by several agents. An older result does not say."""
        fingerprints = {run.fingerprint for run in self.runs} - {None}
        return len(fingerprints) > 1 or len({run.code for run in self.runs}) > 1

    @property
    def acts_once(self) -> bool:
        return all(run.acts_once for run in self.runs)


class Costs(NamedTuple):
    """Of one seed, on average over some tasks."""

    training_steps: int
    judged: int
    """The solutions that a solver judged in training."""
    simulated_steps: int
    """For each test problem."""
    seconds: float
    cpu_seconds: float
    """For each test problem, where the task limits them."""
    expert: str
    """Whether it trained with the expert, on any of them."""

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Costs":
        runs = [run for entry in entries for run in entry.runs]
        simulated = fmean(run.simulated_steps / len(run.rollout.episodes) for run in runs)
        stated = {run.expert for run in runs}
        expert = "not stated" if None in stated else "no"
        return cls(
            round(fmean(run.steps + run.pretrained_steps for run in runs)),
            round(fmean(run.judged for run in runs)),
            round(simulated),
            fmean(run.seconds for run in runs),
            fmean(run.cpu_seconds for run in runs),
            "yes" if "yes" in stated else expert,
        )


class Rank(NamedTuple):
    """An agent's row in the table of a track. Its scores are those of the unrestricted division."""

    agent: str
    mean: Estimate
    interquartile_mean: float
    tasks: dict[str, Spread]
    single_pass: float | None
    """Its mean in the single-pass division, if it may enter that."""
    costs: Costs
    sample: Sample


class Standings:
    def __init__(self, results: Iterable[Result], of: Suite | None = None) -> None:
        self.suite = of or suite()
        runs = defaultdict(list)
        for result in sorted(results, key=lambda each: (each.agent, each.seed)):
            runs[result.task, result.agent].append(result)
        self.entries = {key: Entry(each) for key, each in runs.items()}
        self.agents = sorted({agent for _, agent in runs})
        played = {name for name, _ in runs}
        self.tasks = {name: task for name, task in self.suite.tasks.items() if name in played}
        tracks = dict.fromkeys(task.track for task in self.tasks.values())
        self.unranked = {track: self._unranked(track) for track in tracks}
        """For each track, the agents that have results in it but no rank, with the reason."""
        rows = {track: self._rows(track) for track in tracks}
        self.ranks = {t: [row for row in rows[t] if row.agent != CEILING] for t in tracks}
        """For each track, the best first."""
        self.ceilings = {t: [row for row in rows[t] if row.agent == CEILING] for t in tracks}

    def of_task(self, task: str) -> dict[str, Entry]:
        return {a: self.entries[task, a] for a in self.agents if (task, a) in self.entries}

    def counted_tasks(self, track: str) -> list[str]:
        tasks = self.suite.tasks.items()
        return [name for name, task in tasks if task.track == track and not task.development]

    def has_two_divisions(self, track: str) -> bool:
        """Whether any ranked agent searches."""
        return any(rank.single_pass != rank.mean.value for rank in self.ranks[track])

    def was_rerun(self, agent: str) -> bool:
        return all(run.rerun for run in self._runs(agent))

    def code(self, agent: str) -> str | None:
        return next((run.code for run in self._runs(agent) if run.code), None)

    def changed_arguments(self, track: str) -> dict[str, list[str]]:
        """By agent, how the environments that it trained on differed from those of the tasks."""
        found = {}
        for agent in self.agents:
            runs = (run for entry in self._of_track(track, agent).values() for run in entry.runs)
            if changes := _changes(runs):
                found[agent] = changes
        return found

    def _runs(self, agent: str) -> list[Result]:
        entries = (entry for (_, name), entry in self.entries.items() if name == agent)
        return [run for entry in entries for run in entry.runs]

    def _of_track(self, track: str, agent: str) -> dict[str, Entry]:
        tasks = self.counted_tasks(track)
        return {task: self.entries[task, agent] for task in tasks if (task, agent) in self.entries}

    def _unranked(self, track: str) -> dict[str, str]:
        reasons = {}
        tasks = len(self.counted_tasks(track))
        for agent in self.agents:
            entries = self._of_track(track, agent).values()
            runs = [(place, run) for entry in entries for place, run in enumerate(entry.runs)]
            if not entries:
                continue
            if len(entries) < tasks:
                reasons[agent] = f"{len(entries)} of {tasks} tasks"
            elif (seeds := min(len(entry.runs) for entry in entries)) < FEWEST_SEEDS:
                reasons[agent] = f"too few seeds: {seeds} of {FEWEST_SEEDS}"
            elif any(place != run.seed for place, run in runs):
                reasons[agent] = "seeds are left out"
            elif any(entry.is_mixed for entry in entries):
                reasons[agent] = "its seeds are of different agents"
            elif any(run.steps + run.pretrained_steps > run.config.steps for _, run in runs):
                reasons[agent] = "trained for more steps than allowed"
            elif any(_is_overtime(run) for _, run in runs):
                reasons[agent] = "took more seconds than allowed"
        return reasons

    def _rows(self, track: str) -> list[Rank]:
        rows = []
        for agent in self.agents:
            entries = self._of_track(track, agent)
            if entries and agent not in self.unranked[track]:
                rows.append(_rank(agent, entries))
        return sorted(rows, key=lambda rank: -rank.mean.value)


def _changes(runs: Iterable[Result]) -> list[str]:
    """The name of each changed argument, with its value if it had only one."""
    values = defaultdict(set)
    for run in runs:
        for made in run.training_envs:
            for name, value in made.items():
                if (name, value) != ("env", run.config.env):
                    values[name].add(str(value))
    return [f"{name}={min(own)}" if len(own) == 1 else name for name, own in sorted(values.items())]


def _is_overtime(run: Result) -> bool:
    limit = run.config.seconds
    if limit and run.test_seconds > limit * len(run.rollout.episodes):
        return True
    return run.cpu_seconds > _GRACE * (run.config.cpu_seconds or math.inf)


def _rank(agent: str, entries: dict[str, Entry]) -> Rank:
    sample = [entry.scores(UNRESTRICTED) for entry in entries.values()]
    tasks = {task: entry.score(UNRESTRICTED) for task, entry in entries.items()}
    single_pass = None
    if all(entry.acts_once for entry in entries.values()):
        single_pass = mean([entry.scores(SINGLE_PASS) for entry in entries.values()]).value
    costs = Costs.of(list(entries.values()))
    return Rank(agent, mean(sample), interquartile_mean(sample), tasks, single_pass, costs, sample)
