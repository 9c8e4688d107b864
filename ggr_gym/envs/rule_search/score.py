"""The score of a finished rule: its quality over that of a reference rule for the same target."""

from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_search.judging import Judge, verdict_on
from ggr_gym.envs.rule_writing.expert import Search, find_best_rule, quality
from ggr_gym.envs.rule_writing.generator import Languages
from ggr_gym.envs.rule_writing.state import Episode, code_of


@kernel
def against_the_truth(languages: Languages, judge: Judge, episodes: Records[Episode]) -> None:
    """The reference is the rule that made the target."""
    for row in range(len(episodes)):
        episode = episodes[row]
        if episode.awaits_score:
            maker = languages.rules[episode.task, languages.makers[episode.target]]
            verdict = judge.verdicts[verdict_on(judge, episode.task, code_of(maker, judge.members))]
            _grade(episode, quality(verdict.rho, verdict.confirmed))


@kernel
def against_the_expert(search: Search, episodes: Records[Episode]) -> None:
    """For data whose grammar is unknown."""
    for row in range(len(episodes)):
        episode = episodes[row]
        if episode.awaits_score:
            if not episode.has_best:
                find_best_rule(search, episode)
            _grade(episode, episode.best_quality)


@jitable
def _grade(episode: Episode, reference: float) -> None:
    """Where the reference confirms nothing else, as for a word, any rule for the target will do."""
    own = quality(episode.rho, episode.confirmed)
    episode.score = min(1, own / reference) if reference else 1
    episode.awaits_score = False
