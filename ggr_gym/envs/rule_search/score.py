"""The score of a finished rule: its quality over that of a reference rule for the same target."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing.expert import Search, find_best_rule, quality
from ggr_gym.envs.rule_writing.generator import Languages
from ggr_gym.envs.rule_writing.state import Episode, code_of
from ggr_gym.rules.engine.table import Examples, TaskRange
from ggr_gym.rules.error.tally import relative_error
from ggr_gym.rules.error.trial import Trial, run_trial


@kernel
def against_the_truth(
    languages: Languages,
    examples: Examples,
    tasks: Records[TaskRange],
    members: Array,
    beta: float,
    trial: Trial,
    episodes: Records[Episode],
) -> None:
    """The reference is the rule that made the target."""
    for row in range(len(episodes)):
        episode = episodes[row]
        if episode.awaits_score:
            rule = code_of(languages.rules[episode.task, languages.makers[episode.target]], members)
            confirmed = run_trial(examples, tasks[episode.task], rule, trial)
            _grade(episode, quality(relative_error(trial.tally, beta), confirmed))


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
