"""The README's table of agents, from the board's stored results."""

from statistics import fmean

from ggr_agents.leaderboard.standings import SINGLE_PASS, UNRESTRICTED, Standings
from ggr_gym.envs.reference import table

_ROWS = [  # the label, a task or a track, the learner, and the division
    ("Open grammars, in 0.1 s", "grammar-induction-open", "policy", UNRESTRICTED),
    ("Open cascades, in 0.05 s", "cascade-open", "policy", UNRESTRICTED),
    ("Open DFAs, in 0.5 s", "quotient-open", "policy", UNRESTRICTED),
    ("Hard ids, after imitating an expert", "hard", "policy", SINGLE_PASS),
    ("Hard ids, from reward alone", "hard", "self-imitation", SINGLE_PASS),
    ("Medium ids, from reward alone", "medium", "self-imitation", SINGLE_PASS),
    ("Default ids, with stock PPO", "sanity-check", "ppo", SINGLE_PASS),
]
_HAND_WRITTEN = ("scripted", "search", "posterior")


def headline_table(standings: Standings) -> str:
    rows = []
    for label, name, learner, division in _ROWS:
        tasks = standings.counted_tasks(name) or [name]
        scores = {
            agent: fmean(standings.entries[task, agent].score(division).mean for task in tasks)
            for agent in standings.agents
            if all((task, agent) in standings.entries for task in tasks)
        }
        best = max(scores.get(agent, 0) for agent in _HAND_WRITTEN)
        rows.append([label, *(f"{each:.2f}" for each in (scores[learner], best, scores["random"]))])
    return table(["Task", "Learned", "The best hand-written method", "Random actions"], rows)
