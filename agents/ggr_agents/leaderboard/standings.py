"""Results, arranged by track, division, task and agent."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from ggr_agents.benchmark.results import Result
from ggr_agents.benchmark.suite import Suite, suite
from ggr_agents.leaderboard.statistics import Estimate, Sample, interquartile_mean, mean

FEWEST_SEEDS = 3
_GRACE = 1.1  # on CPU seconds, since a search reads the clock only now and then
SINGLE_PASS, UNRESTRICTED = DIVISIONS = "single pass", "unrestricted"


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
    expert: str
    """Whether it trained with the expert, on any of them."""

    @classmethod
    def of(cls, entries: Sequence[Entry], division: str = UNRESTRICTED) -> "Costs":
        runs = [run for entry in entries for run in entry.runs]
        simulated = fmean(run.simulated_steps / len(run.rollout.episodes) for run in runs)
        stated = {run.expert for run in runs}
        expert = "not stated" if None in stated else "no"
        return cls(
            round(fmean(run.steps + run.pretrained_steps for run in runs)),
            round(fmean(run.judged for run in runs)),
            round(simulated) if division == UNRESTRICTED else 0,
            fmean(run.seconds for run in runs),
            "yes" if "yes" in stated else expert,
        )


class Rank(NamedTuple):
    agent: str
    mean: Estimate
    interquartile_mean: float
    tasks: dict[str, Spread]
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
        self.ranks = {track: self._divisions(track) for track in tracks}
        """By track and division."""

    def of_task(self, task: str) -> dict[str, Entry]:
        return {a: self.entries[task, a] for a in self.agents if (task, a) in self.entries}

    def counted_tasks(self, track: str) -> list[str]:
        tasks = self.suite.tasks.items()
        return [name for name, task in tasks if task.track == track and not task.development]

    def was_rerun(self, agent: str) -> bool:
        return all(run.rerun for run in self._runs(agent))

    def code(self, agent: str) -> str | None:
        return next((run.code for run in self._runs(agent) if run.code), None)

    def changed_arguments(self, track: str) -> dict[str, list[str]]:
        """By agent, how the environments that it trained on differed from those of the tasks."""
        found = {}
        for agent in self.agents:
            runs = (run for entry in self._of_track(track, agent).values() for run in entry.runs)
            changes = sorted({change for run in runs for change in _changes(run)})
            if changes:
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

    def _divisions(self, track: str) -> dict[str, list[Rank]]:
        """The unrestricted one is left out where it would only repeat the other."""
        ranks: dict[str, list[Rank]] = {division: [] for division in DIVISIONS}
        differ = False
        for agent in self.agents:
            entries = self._of_track(track, agent)
            if not entries or agent in self.unranked[track]:
                continue
            ranks[UNRESTRICTED].append(_rank(agent, entries, UNRESTRICTED))
            if all(entry.acts_once for entry in entries.values()):
                ranks[SINGLE_PASS].append(_rank(agent, entries, SINGLE_PASS))
            differ |= any(not e.acts_once or e.runs[0].search for e in entries.values())
        return {
            division: sorted(own, key=lambda rank: -rank.mean.value)
            for division, own in ranks.items()
            if own and (differ or division == SINGLE_PASS)
        }


def _changes(run: Result) -> Iterator[str]:
    for made in run.training_envs:
        for name, value in made.items():
            if (name, value) != ("env", run.config.env):
                yield f"{name}={value}"


def _is_overtime(run: Result) -> bool:
    limit = run.config.seconds
    if limit and run.test_seconds > limit * len(run.rollout.episodes):
        return True
    return run.cpu_seconds > _GRACE * (run.config.cpu_seconds or math.inf)


def _rank(agent: str, entries: dict[str, Entry], division: str) -> Rank:
    sample = [entry.scores(division) for entry in entries.values()]
    tasks = {task: entry.score(division) for task, entry in entries.items()}
    costs = Costs.of(list(entries.values()), division)
    return Rank(agent, mean(sample), interquartile_mean(sample), tasks, costs, sample)
