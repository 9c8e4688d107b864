"""A finished rule's errors on its task, which are remembered.

The episodes of one language come in runs, and a good agent writes the same few rules in them. Those
are mostly the rules that the score compares with, too.
"""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.core.rng import mix_all, mix_hash
from ggr_gym.rules.engine.encoding import RuleCode
from ggr_gym.rules.engine.table import Examples, TaskRange
from ggr_gym.rules.error.tally import paper_error, relative_error
from ggr_gym.rules.error.trial import Trial, has_unknown_call, run_trial

VERDICTS_OF_A_ROW = 32


class Verdict(Record):
    key: int  # a hash of the task and the rule
    confirmed: int  # the inputs that the rule confirms, or GAVE_UP
    rho: float  # its relative error
    err: float  # its Err_β


class Judge(NamedTuple):
    examples: Examples
    tasks: Records[TaskRange]
    contents: Array
    """For each task, a number that changes when its examples do."""
    alphabet_sizes: Array
    members: Array
    beta: float
    trial: Trial
    verdicts: Records[Verdict]
    """Each key has one place, where it replaces any other."""


@kernel
def verdict_on(judge: Judge, task: int, rule: RuleCode) -> int:
    """Its place among the judge's verdicts."""
    key = _key_of(judge.contents[task], rule)
    place = key % len(judge.verdicts)
    verdict = judge.verdicts[place]
    if verdict.key != key:
        verdict.key = key
        if has_unknown_call(judge.examples.nodes, judge.tasks[task].root, rule.output):
            fill(judge.trial.tally, 0)
            verdict.confirmed = 0
        else:
            verdict.confirmed = run_trial(judge.examples, judge.tasks[task], rule, judge.trial)
        verdict.rho = relative_error(judge.trial.tally, judge.beta)
        verdict.err = paper_error(judge.trial.tally, judge.beta, judge.alphabet_sizes[task])
    return place


@jitable
def _key_of(content: int, rule: RuleCode) -> int:
    key = mix_hash(mix_hash(0, content), len(rule.pattern))
    key = mix_all(key, rule.pattern)
    key = mix_all(key, rule.output)
    return mix_all(key, rule.variables)
