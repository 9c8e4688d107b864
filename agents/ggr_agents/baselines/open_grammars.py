"""Finding a grammar from a prior that is written by hand."""

from ggr_agents.baselines.common import Arguments, require_whole_numbers
from ggr_agents.solvers.grammars.solver import GrammarSolver
from ggr_agents.solvers.solver import in_one_pass, solving
from ggr_gym.envs.core.dynamics import Actor


def scripted(arguments: Arguments) -> Actor:
    """It writes the prior's likeliest grammar, and then takes the best of each step's proposals."""
    require_whole_numbers(arguments)
    return in_one_pass(GrammarSolver, None)


def search(arguments: Arguments) -> Actor:
    """Simulated annealing under that prior."""
    require_whole_numbers(arguments)
    return solving(GrammarSolver, None)
