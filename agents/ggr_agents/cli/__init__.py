"""The `ggr` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys
from collections.abc import Callable, Sequence

import typer

from ggr_agents.cli import agents, applying, benchmark, cascades, grammars, logic, machines, uses
from ggr_agents.cli.console import console, warn
from ggr_gym import GGRError
from ggr_gym.variants import accepting_variants

app = typer.Typer(
    help="Discover the structure of language and logic, and train agents that do.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: list[Callable[..., None]] = [
    grammars.discover,
    applying.apply,
    applying.score,
    uses.check,
    uses.augment,
    cascades.cascade,
    machines.quotient,
    logic.prove,
    agents.envs,
    agents.configs,
    agents.train,
    agents.evaluate,
    agents.play,
    agents.record,
    benchmark.prepare,
    benchmark.benchmark,
    benchmark.verify,
    benchmark.rerun,
    benchmark.leaderboard,
]
for command in _COMMANDS:
    # A fact, such as "-> wet", looks like an option.
    app.command(context_settings={"ignore_unknown_options": command is logic.prove})(command)
app.command("compile")(agents.compile_all)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with console(), accepting_variants():
            app(args=arguments, prog_name="ggr")
    except GGRError as error:
        warn(f"error: {error}")
        sys.exit(2)
