"""The commands about machines."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ggr_agents.cli import figures
from ggr_agents.cli.console import AsJson, Columns, Seed, refuse_idle, say, say_json, warn
from ggr_gym import InputError, Transduction
from ggr_gym.errors import require_positive
from ggr_gym.estimates import as_record
from ggr_gym.files import check_output
from ggr_gym.formats import machines
from ggr_gym.formats.att import Epsilon
from ggr_gym.formats.pairs import PairsFile, read_inputs, read_pairs, source_files
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.formats.traces import ACCEPTED, REJECTED, are_labelled, read_traces
from ggr_gym.text import Tokenization, Tokens, join, of_outputs
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.machine import Transducer
from ggr_gym.variants import is_right

if TYPE_CHECKING:
    from ggr_agents.merging import Reduction

_SHOWN_GROUPS, _SHOWN_MEMBERS = 40, 12
_SHOWN_MISTAKES = 10


def quotient(
    source: Annotated[Path, typer.Argument(help="A machine (Graphviz, AT&T), or its traces.")],
    out: Annotated[Path | None, typer.Option(help="Write the result: .dot or .att.")] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out traces, only for scoring.")] = None,
    max_error: Annotated[
        float | None, typer.Option(help="1 is the error of one state. [default for a machine: 0]")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="policy, search, random or a run. [default: what suits the input]"),
    ] = None,
    beta: Annotated[
        float | None, typer.Option(help="Inputs of about 1/β tokens count. [default: 0.1]")
    ] = None,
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

    if time_limit is not None:
        require_positive("--time-limit", time_limit)
    if out:
        inputs = [*source_files(source), *(source_files(test) if test else [])]
        kinds = machines.MACHINE_FILE, machines.SYMBOLS_FILE
        for file, kind in zip(machines.written_files(out), kinds, strict=False):
            check_output(file, kind, inputs)
    read = None
    if not columns and machines.is_machine_file(source):
        split = None if tokens == "words" else tokens
        refuse_idle("on a machine", time_limit=time_limit, test=test, tokens=split)
        given = machines.read_machine(source, machine, epsilon)
        weight = DEFAULT_BETA if beta is None else beta
        found = reduce(given, agent or "search", max_error=max_error, beta=weight, seed=seed)
    else:
        meaning = None if epsilon == "auto" else epsilon
        refuse_idle("on traces", beta=beta, machine=machine, epsilon=meaning)
        read = read_traces(source, tokens, columns)
        tokens = read.tokens
        held_out = _pairs(read_traces(test, tokens, columns), test) if test else None
        found = _learned(read, source, agent, max_error, seed, time_limit)
    states = len(found.machine.states)
    if out:
        machines.write_machine(found.machine, out)
        if (written := machines.written_states(found.machine, out)) > states:
            warn(f"note: {out} needs more than {states:,} states, since its arcs write one token")
        states = written
    if found.vetoes:
        warn(f"{found.vetoes:,} of the agent's merges were over --max-error, and were not made")

    record = _as_record(found, states, tokens)
    lines = []
    if read:
        trained = {pair.input for pair in read.pairs}
        tested = held_out and figures.tested(held_out, trained, partial(_outputs, found.machine))
        record |= as_record(found.estimate) | figures.test_record(tested or None)
        has_both_labels = {pair.output for pair in read.pairs} != {ACCEPTED}
        things = "traces" if has_both_labels else "accepted traces"
        lines = [figures.on_new_data(found.estimate, found.why_no_estimate, things), tested]
    if as_json:
        say_json(record)
    else:
        _print_reduction(record, [str(line) for line in lines if line])


def apply(file: Path, inputs: Path, columns: ColumnChoice | None, as_json: bool) -> None:
    """`ggr apply` on a machine. An acceptor writes 1 or 0."""
    machine = machines.read_machine(file)
    texts = _as_it_reads(machine, read_inputs(inputs, "words", columns))
    outputs = [None if each is None else join(each) for each in _outputs(machine, texts)]
    if as_json:
        say_json(outputs)
    elif outputs:
        say("\n".join(output or "" for output in outputs))
    if None in outputs:
        warn(f"the machine has no output for {outputs.count(None):,} of {len(texts):,} inputs")


def score(file: Path, pairs: Path, columns: ColumnChoice | None, as_json: bool) -> None:
    """`ggr score` on a machine."""
    machine = machines.read_machine(file)
    read = read_traces if _is_acceptor(machine) else read_pairs
    data = _pairs(read(pairs, "words", columns), pairs)
    outputs = _outputs(machine, _as_it_reads(machine, list(data)))
    mistakes = [
        {"input": join(text), "label": join(data[text]), "output": output and join(output)}
        for text, output in zip(data, outputs, strict=True)
        if not (is_right(data, text, output) or is_right(data, text, ("".join(output or ()),)))
    ]
    accuracy = 1 - len(mistakes) / len(data)
    if as_json:
        say_json({"accuracy": accuracy, "pairs": len(data), "mistakes": mistakes})
        return
    say(f"accuracy {accuracy:.2%} on {len(data):,} pairs")
    for each in mistakes[:_SHOWN_MISTAKES]:
        say(f"  {each['input']} gives {each['output'] or 'nothing'}, and not {each['label']}")


def _pairs(read: PairsFile, source: Path) -> Mapping[Tokens, Tokens]:
    return Transduction.from_read(read, source, variants=True).pairs


def _is_acceptor(machine: Transducer) -> bool:
    return machine.form.kind == "dfa" or not any(arc.output for arc in machine.arcs)


def _outputs(machine: Transducer, texts: Sequence[Tokens]) -> list[Tokens | None]:
    outputs = list(map(machine, texts))
    if _is_acceptor(machine) and not any(outputs):
        return [REJECTED if output is None else ACCEPTED for output in outputs]
    return outputs


def _as_it_reads(machine: Transducer, texts: list[Tokens]) -> list[Tokens]:
    """A machine's file does not say how text is split, but its alphabet shows it."""
    reads_characters = all(len(token) == 1 for token in machine.alphabet)
    if reads_characters and all(len(text) <= 1 for text in texts):
        return [tuple("".join(text)) for text in texts]
    return texts


def _learned(
    read: PairsFile,
    source: Path,
    agent: str | None,
    max_error: float | None,
    seed: int,
    time_limit: float | None,
) -> "Reduction":
    from ggr_agents.cli.progress import counting_bar
    from ggr_agents.merging.labels import of_labels
    from ggr_agents.merging.reduction import of_traces
    from ggr_gym.tasks.merging import are_aligned

    commonest = _pairs(read, source)
    if len(commonest) > 1 and all(len(text) <= 1 for text in commonest):
        raise InputError(
            f"{source}: each trace is a single token, so no state could tell them apart; put "
            "spaces between the symbols, or add --tokens characters"
        )
    if are_labelled(read):
        refuse_idle("on labelled traces", agent=None if agent == "search" else agent)
        labels = {text: output == ACCEPTED for text, output in commonest.items()}
        with counting_bar("merging") as advance:
            return of_labels(labels, max_error or 0.0, advance, time_limit)
    refuse_idle("but on traces that are labelled 0 or 1", time_limit=time_limit)
    traces = [(pair.input, pair.output) for pair in read.pairs]
    if not are_aligned(traces):  # aligned traces vote step by step, and these cannot
        traces = list(commonest.items())
    return of_traces(traces, agent, max_error, seed)


def _as_record(found: "Reduction", states: int, tokens: Tokenization) -> dict[str, Any]:
    def spell(field: str, string: Tokens | None) -> str | None:
        side = tokens if field == "input" else of_outputs(tokens)
        return None if string is None else join(string, side)

    differences = [
        {field: spell(field, string) for field, string in each._asdict().items()}
        for each in found.differences
    ]
    return {
        "states_before": found.states_before,
        "states_after": states,
        "err": found.err,
        "merged": [[str(state) for state in group] for group in found.merged],
        "differences": differences,
        "vetoes": found.vetoes,
    }


def _print_reduction(record: dict[str, Any], on_new_traces: list[str]) -> None:
    sizes = f"{record['states_before']:,} states became {record['states_after']:,}"
    error = "training error (relative Err_β)" if on_new_traces else "relative Err_β"
    say("\n".join([f"{sizes}, with a {error} of {record['err']:.3g}", *on_new_traces]))
    groups = record["merged"]
    for group in groups[:_SHOWN_GROUPS]:
        more = f" and {len(group) - _SHOWN_MEMBERS:,} more" if len(group) > _SHOWN_MEMBERS else ""
        say(f"  merged {', '.join(group[:_SHOWN_MEMBERS])}{more}")
    if len(groups) > _SHOWN_GROUPS:
        say(f"  and {len(groups) - _SHOWN_GROUPS:,} more groups, which --json lists")
    if record["differences"]:
        say("It differs most on:")
    for difference in record["differences"]:
        say("".join(f"  {k:7}{'(none)' if v is None else v}\n" for k, v in difference.items()))
