"""Gymnasium environments in which agents discover the structure of language and logic.

Importing this package registers the environments.
"""

from ggr_gym.envs.checking import check_environment
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.registry import register, register_environments
from ggr_gym.errors import GGRError, InputError, WorkLimitError
from ggr_gym.rules.error import Err, err_beta
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.uses.audit import check
from ggr_gym.rules.uses.augmentation import augment
from ggr_gym.rules.uses.instances import instances
from ggr_gym.transduction import Transduction

__version__ = "0.3.0"
__all__ = [
    "Dynamics",
    "Err",
    "GGRError",
    "Grammar",
    "InputError",
    "Rule",
    "Transduction",
    "WorkLimitError",
    "augment",
    "check",
    "check_environment",
    "err_beta",
    "instances",
    "register",
]

register_environments()
