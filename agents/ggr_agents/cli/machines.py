"""The command about machines."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ggr_agents.cli.console import AsJson, Columns, Seed, say, say_json, warn
from ggr_gym import InputError
from ggr_gym.files import check_output
from ggr_gym.formats.pairs import Pair, read_pairs, source_files
from ggr_gym.text import Tokenization, Tokens, join, of_outputs

if TYPE_CHECKING:
    from ggr_agents.merging import Reduction

_SHOWN_GROUPS, _SHOWN_MEMBERS = 40, 12


def quotient(
    source: Annotated[Path, typer.Argument(help="A machine (Graphviz, AT&T) or a pairs file.")],
    out: Annotated[Path | None, typer.Option(help="Write the result: .dot or .att.")] = None,
    max_error: Annotated[
        float | None, typer.Option(help="1 is the error of one state. [default for a machine: 0]")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="policy, search, random or a run. [default: policy for aligned traces]"),
    ] = None,
    beta: Annotated[float, typer.Option(help="Inputs of about 1/β tokens count.")] = 0.1,
    machine: Annotated[int | None, typer.Option(help="Which of the file's machines.")] = None,
    seed: Seed = 0,
    tokens: Annotated[Tokenization, typer.Option(help="How traces are split.")] = "words",
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Merge the states of a machine, or learn a machine from traces."""
    from ggr_agents.merging import reduce
    from ggr_gym.formats import machines
    from ggr_gym.tasks.merging import are_aligned

    for file in machines.written_files(out) if out else ():
        check_output(file, source_files(source))
    if not columns and machines.is_machine_file(source):
        given = machines.read_machine(source, machine)
        found = reduce(given, agent or "search", max_error=max_error, beta=beta, seed=seed)
    elif (read := read_pairs(source, tokens, columns)).form.kind == "abbadingo":
        found = _acceptor(read.pairs, source)
    else:
        pairs, _, tokens = read
        traces = [(pair.input, pair.output) for pair in pairs]
        first = {pair.input: pair for pair in reversed(pairs)}
        if rivals := [pair for pair in pairs if pair.output != first[pair.input].output]:
            lines = f"lines {first[rivals[0].input].line} and {rivals[0].line}"
            warn(f"warning: {source}, {lines}: one input has two outputs ({len(rivals)} in all)")
        agent = agent or ("policy" if are_aligned(traces) else "search")
        found = reduce(traces, agent, max_error=max_error, beta=beta, seed=seed)
    if out:
        machines.write_machine(found.machine, out)
    if found.vetoes:
        warn(f"{found.vetoes:,} of the agent's merges were over --max-error, and were not made")

    def spell(field: str, string: Tokens | None) -> str | None:
        side = tokens if field == "input" else of_outputs(tokens)
        return None if string is None else join(string, side)

    differences = [
        {field: spell(field, string) for field, string in each._asdict().items()}
        for each in found.differences
    ]
    if as_json:
        say_json(
            {
                "states_before": found.states_before,
                "states_after": len(found.machine.states),
                "err": found.err,
                "merged": [[str(state) for state in group] for group in found.merged],
                "differences": differences,
                "vetoes": found.vetoes,
            }
        )
    else:
        _print_reduction(found, differences)


def _acceptor(traces: list[Pair], source: Path) -> "Reduction":
    from ggr_agents.merging import Reduction
    from ggr_gym.transducers.acceptors import learn_acceptor

    first: dict[Tokens, Pair] = {}
    for trace in traces:
        if trace.output not in [("0",), ("1",)]:
            raise InputError(f"{source}, line {trace.line}: a DFA needs the label 0 or 1")
        if (earlier := first.setdefault(trace.input, trace)).output != trace.output:
            lines = f"lines {earlier.line} and {trace.line}"
            raise InputError(f"{source}, {lines}: one trace has both labels; keep one of them")
    machine, prefixes = learn_acceptor({text: t.output == ("1",) for text, t in first.items()})
    return Reduction(machine, prefixes, merged=[], err=0.0, differences=[])


def _print_reduction(found: "Reduction", differences: list[dict[str, str | None]]) -> None:
    sizes = f"{found.states_before:,} states became {len(found.machine.states):,}"
    say(f"{sizes}, with a relative Err_β of {found.err:.3g}")
    for group in found.merged[:_SHOWN_GROUPS]:
        more = f" and {len(group) - _SHOWN_MEMBERS:,} more" * (len(group) > _SHOWN_MEMBERS)
        say(f"  merged {', '.join(map(str, group[:_SHOWN_MEMBERS]))}{more}")
    if len(found.merged) > _SHOWN_GROUPS:
        say(f"  and {len(found.merged) - _SHOWN_GROUPS:,} more groups, which --json lists")
    if differences:
        say("It differs most on:")
    for difference in differences:
        say("".join(f"  {k:7}{'(none)' if v is None else v}\n" for k, v in difference.items()))
