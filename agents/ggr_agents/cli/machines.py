"""The command about machines."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ggr_agents.cli.console import AsJson, Columns, Seed, say, say_json, warn
from ggr_gym import InputError, Transduction
from ggr_gym.errors import require_positive
from ggr_gym.files import check_output
from ggr_gym.formats.att import Epsilon
from ggr_gym.formats.pairs import PairsFile, read_pairs, source_files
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
    epsilon: Annotated[Epsilon, typer.Option(help="What ε stands for in AT&T text.")] = "auto",
    time_limit: Annotated[
        float | None, typer.Option(help="Seconds to search for a smaller DFA of labelled traces.")
    ] = None,
) -> None:
    """Merge the states of a machine, or learn a machine from traces."""
    from ggr_agents.merging import reduce
    from ggr_gym.formats import machines
    from ggr_gym.tasks.merging import are_aligned

    if time_limit is not None:
        require_positive("--time-limit", time_limit)
    if out:
        for file in machines.written_files(out):
            check_output(file, source_files(source))
    is_machine = not columns and machines.is_machine_file(source)
    read = None if is_machine else read_pairs(source, tokens, columns)
    is_labelled = read is not None and read.form.kind == "abbadingo"
    if time_limit is not None and not is_labelled:
        warn("note: --time-limit has no effect; it is for labelled traces in Abbadingo's form")
    if read is None:
        given = machines.read_machine(source, machine, epsilon)
        found = reduce(given, agent or "search", max_error=max_error, beta=beta, seed=seed)
    elif is_labelled:
        found = _acceptor(read, source, max_error or 0.0, time_limit)
    else:
        tokens = read.tokens
        commonest = Transduction.from_read(read, source, variants=True).pairs
        traces = [(pair.input, pair.output) for pair in read.pairs]
        is_aligned = are_aligned(traces)
        if not is_aligned:  # aligned traces vote step by step, and these cannot
            traces = list(commonest.items())
        agent = agent or ("policy" if is_aligned else "search")
        found = reduce(traces, agent, max_error=max_error, beta=beta, seed=seed)
    states = len(found.machine.states)
    if out:
        machines.write_machine(found.machine, out)
        if (written := machines.written_states(found.machine, out)) > states:
            warn(f"note: {out} needs more than {states:,} states, since its arcs write one token")
        states = written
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
                "states_after": states,
                "err": found.err,
                "merged": [[str(state) for state in group] for group in found.merged],
                "differences": differences,
                "vetoes": found.vetoes,
            }
        )
    else:
        _print_reduction(found, states, differences)


def _acceptor(
    read: PairsFile, source: Path, max_error: float, time_limit: float | None
) -> "Reduction":
    from ggr_agents.cli.progress import counting_bar
    from ggr_agents.merging.reduction import of_labels

    for trace in read.pairs:
        if trace.output not in [("0",), ("1",)]:
            raise InputError(f"{source}, line {trace.line}: a DFA needs the label 0 or 1")
    pairs = Transduction.from_read(read, source, variants=True).pairs
    labels = {text: output == ("1",) for text, output in pairs.items()}
    with counting_bar("merging") as advance:
        return of_labels(labels, max_error, advance, time_limit)


def _print_reduction(
    found: "Reduction", states: int, differences: list[dict[str, str | None]]
) -> None:
    sizes = f"{found.states_before:,} states became {states:,}"
    say(f"{sizes}, with a relative Err_β of {found.err:.3g}")
    for group in found.merged[:_SHOWN_GROUPS]:
        more = f" and {len(group) - _SHOWN_MEMBERS:,} more" if len(group) > _SHOWN_MEMBERS else ""
        say(f"  merged {', '.join(map(str, group[:_SHOWN_MEMBERS]))}{more}")
    if len(found.merged) > _SHOWN_GROUPS:
        say(f"  and {len(found.merged) - _SHOWN_GROUPS:,} more groups, which --json lists")
    if differences:
        say("It differs most on:")
    for difference in differences:
        say("".join(f"  {k:7}{'(none)' if v is None else v}\n" for k, v in difference.items()))
