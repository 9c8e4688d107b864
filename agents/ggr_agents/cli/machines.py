"""The commands about machines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ggr_agents.cli import answers, figures
from ggr_agents.cli.console import (
    ActivityColumn,
    AsJson,
    CaseColumn,
    Columns,
    Seed,
    TimeColumn,
    refuse_idle,
    say,
    say_json,
    warn,
)
from ggr_agents.cli.unfinished import FINISHED, TIME_LIMIT, place_for, warn_of_time_limit
from ggr_agents.estimates import Estimate, as_record
from ggr_gym import InputError, Transduction
from ggr_gym.errors import notify, require_positive
from ggr_gym.files import check_output, peek_text
from ggr_gym.formats import machines
from ggr_gym.formats.att import Epsilon
from ggr_gym.formats.labels import Names
from ggr_gym.formats.logs import Case, EventColumns, read_cases, refuse_unnamed_events
from ggr_gym.formats.pairs import PairsFile, numbered_inputs, read_pairs, source_files
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.formats.traces import Labelled, is_header, labelled, read_traces
from ggr_gym.text import Tokenization, Tokens, join, of_outputs
from ggr_gym.transducers.departures import Follower
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.forms import accepts
from ggr_gym.transducers.machine import Transducer
from ggr_gym.variants import is_right

if TYPE_CHECKING:
    from ggr_agents.merging import Reduction

_SHOWN_GROUPS, _SHOWN_MEMBERS = 40, 12
_SHOWN_MISTAKES = 10
_SHOWN_EVENTS = 8


def quotient(
    source: Annotated[
        Path, typer.Argument(help="A machine (Graphviz, AT&T), or traces, or a log.")
    ],
    out: Annotated[Path | None, typer.Option(help="Write the result: .dot or .att.")] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out traces, only for scoring.")] = None,
    max_error: Annotated[
        float | None,
        typer.Option(
            help=(
                "The error that is allowed. 1 is that of the best machine with one state. "
                "[default: 0 for a machine]"
            )
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="policy, search, random or a run. [default: what suits the input]"),
    ] = None,
    beta: Annotated[
        float | None,
        typer.Option(help="The β of Err_β. Inputs of about 1/β tokens matter most. [default: 0.1]"),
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
    case: CaseColumn = None,
    activity: ActivityColumn = None,
    time: TimeColumn = None,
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
    events = event_columns(case, activity, time, columns, tokens)
    if not (columns or any(events)) and machines.is_machine_file(source):
        split = None if tokens == "words" else tokens
        refuse_idle("on a machine", time_limit=time_limit, test=test, tokens=split)
        given = machines.read_machine(source, machine, epsilon)
        weight = DEFAULT_BETA if beta is None else beta
        found = reduce(given, agent or "search", max_error=max_error, beta=weight, seed=seed)
    else:
        meaning = None if epsilon == "auto" else epsilon
        refuse_idle("on traces", beta=beta, machine=machine, epsilon=meaning)
        read = read_traces(source, tokens, columns, events)
        tokens = read.tokens
        traces = labelled(read, source)
        names = traces.names if traces else None
        held_out = None
        if test:
            known = {event for pair in read.pairs for event in pair.input} if traces else set()
            held_out = _with_names(read_traces(test, tokens, columns, events, known), test, names)
        read = _with_names(read, source, names)
        found = _learned(read, traces, source, agent, max_error, seed, time_limit)
    if found.was_cut_short:
        warn_of_time_limit()
    if out and found.was_cut_short and read:
        out = place_for(out, lambda file: _is_better(machines.read_machine(file), found, read))
    states = len(found.machine.states)
    if out:
        machines.write_machine(found.machine, out)
        if (written := machines.written_states(found.machine, out)) > states:
            warn(f"note: {out} needs more than {states:,} states, since its arcs write one token")
        states = written
    if found.vetoes:
        warn(f"{found.vetoes:,} of the agent's merges were over --max-error, and were not made")

    record = _as_record(found, states, tokens)
    lines: list[str] = []
    if read:
        record |= as_record(found.estimate) | figures.unseen_record(found.unseen_estimate)
        record |= figures.test_record(None)
        lines = _expectations(found, read)
    if read and test and held_out:
        trained = {pair.input for pair in read.pairs}
        tested = figures.tested(_pairs(held_out, test), trained, partial(_outputs, found.machine))
        record |= figures.test_record(tested)
        lines.append(str(tested))
        everything = _on_every_line(found.machine, held_out)
        record["test_accuracy_with_repeats"] = everything.accuracy
        if not tested.estimate or tested.estimate.cases < everything.cases:
            lines.append(f"test accuracy on every line, repeats included, {everything}")
        _warn_of_unknown(found.machine, {pair.line: pair.input for pair in held_out.pairs})
    if as_json:
        say_json(record)
    else:
        _print_reduction(record, lines)


def event_columns(
    case: str | None,
    activity: str | None,
    time: str | None,
    columns: ColumnChoice | None,
    tokens: Tokenization = "words",
) -> EventColumns:
    if case or activity or time:
        refuse_idle(
            "on an event log", columns=columns, tokens=None if tokens == "words" else tokens
        )
    return EventColumns(case, activity, time)


def apply(
    file: Path,
    inputs: Path,
    columns: ColumnChoice | None,
    events: EventColumns,
    explain: bool,
    as_json: bool,
) -> None:
    """`ggr apply` on a machine. An acceptor writes its labels, which by default are 1 and 0."""
    machine = machines.read_machine(file)
    cases = _cases(machine, inputs, columns, events)
    texts = [case.events for case in cases]
    outputs = [None if each is None else join(each) for each in _outputs(machine, texts)]
    if explain:
        answers.explain(cases, outputs, map(Follower(machine).departure, texts), as_json)
    else:
        answers.list_outputs(cases, outputs, as_json)
    _warn_of_unknown(machine, {case.line: case.events for case in cases})
    if None in outputs:
        warn(f"the machine has no output for {outputs.count(None):,} of {len(texts):,} inputs")


def _cases(
    machine: Transducer, inputs: Path, columns: ColumnChoice | None, events: EventColumns
) -> list[Case]:
    if len(source_files(inputs)) == 1 and not columns:
        if cases := read_cases(inputs, events, machine.known_inputs):
            return cases
        refuse_unnamed_events(peek_text(inputs), str(inputs))
    numbered = numbered_inputs(inputs, "words", columns)
    if 1 in numbered and is_header(numbered[1], machine.known_inputs):
        notify(f"{inputs}, line 1: {join(numbered.pop(1))!r} is read as a header")
    texts = _as_it_reads(machine, list(numbered.values()))
    return [Case(None, text, line) for line, text in zip(numbered, texts, strict=True)]


def score(
    file: Path, pairs: Path, columns: ColumnChoice | None, events: EventColumns, as_json: bool
) -> None:
    """`ggr score` on a machine."""
    machine = machines.read_machine(file)
    if _is_acceptor(machine):
        read = read_traces(pairs, "words", columns, events, machine.known_inputs)
        read = _with_names(read, pairs, machine.form.labels)
    else:
        read = read_pairs(pairs, "words", columns)
    data = _pairs(read, pairs)
    texts = dict(zip(data, _as_it_reads(machine, list(data)), strict=True))
    outputs = dict(zip(data, _outputs(machine, list(texts.values())), strict=True))
    mistakes = {
        text: {"input": join(text), "label": join(data[text]), "output": output and join(output)}
        for text, output in outputs.items()
        if not (is_right(data, text, output) or is_right(data, text, ("".join(output or ()),)))
    }
    accuracy = 1 - len(mistakes) / len(data)
    with_repeats = fmean(pair.input not in mistakes for pair in read.pairs)
    _warn_of_unknown(machine, {pair.line: texts[pair.input] for pair in read.pairs})
    if as_json:
        record = {"accuracy": accuracy, "pairs": len(data), "mistakes": list(mistakes.values())}
        say_json(record | {"accuracy_with_repeats": with_repeats})
        return
    say(f"accuracy {accuracy:.2%} on {len(data):,} pairs")
    if len(data) < len(read.pairs):
        say(f"accuracy {with_repeats:.2%} on all {len(read.pairs):,} lines, repeats included")
    for each in list(mistakes.values())[:_SHOWN_MISTAKES]:
        say(f"  {each['input']} gives {each['output'] or 'nothing'}, and not {each['label']}")


def _pairs(read: PairsFile, source: Path) -> Mapping[Tokens, Tokens]:
    return Transduction.from_read(read, source, variants=True).pairs


def _with_names(read: PairsFile, source: Path, names: Names | None) -> PairsFile:
    """Each label in the one spelling that the DFA gives. With no names, there are no labels."""
    if not (traces := names and labelled(read, source, names)):
        return read
    pairs = [
        pair._replace(output=(traces.names[is_accepted],))
        for pair, (_, is_accepted) in zip(read.pairs, traces.traces, strict=True)
    ]
    return read._replace(pairs=pairs)


def _is_acceptor(machine: Transducer) -> bool:
    writes = machine.initial or any(machine.halting.values())
    return machine.form.kind == "dfa" or not (writes or any(arc.output for arc in machine.arcs))


def _outputs(machine: Transducer, texts: Sequence[Tokens]) -> list[Tokens | None]:
    if _is_acceptor(machine):
        return [(machine.form.labels[accepts(machine, text)],) for text in texts]
    return list(map(machine, texts))


def _on_every_line(machine: Transducer, read: PairsFile) -> Estimate:
    outputs = _outputs(machine, [pair.input for pair in read.pairs])
    return Estimate.of(pair.output == each for pair, each in zip(read.pairs, outputs, strict=True))


def _is_better(machine: Transducer, found: "Reduction", read: PairsFile) -> bool:
    """It gives more traces their labels, or as many with fewer states."""
    rivals = machine, found.machine
    ours, theirs = ((_on_every_line(each, read).right, -len(each.states)) for each in rivals)
    return ours > theirs


def _warn_of_unknown(machine: Transducer, by_line: Mapping[int, Tokens]) -> None:
    """Name the events that the machine has no arc for, and say what became of their traces."""
    lines = [line for line, text in by_line.items() if not machine.known_inputs.issuperset(text)]
    if not lines:
        return
    events = Counter(e for line in lines for e in by_line[line] if e not in machine.known_inputs)
    listed = ", ".join(repr(event) for event, _ in events.most_common(_SHOWN_EVENTS))
    effect = "They have no output"
    if _is_acceptor(machine) and machine.form.unknown == "ignored":
        effect = "They are judged by their other events"
    elif _is_acceptor(machine):
        effect = f"They all get {machine.form.labels[machine.form.unknown == 'accepted']}"
    warn(
        f"warning: {len(lines):,} of {len(by_line):,} traces have an event that the machine does "
        f"not know ({listed}); the first is on line {lines[0]}. {effect}"
    )


def _expectations(found: "Reduction", read: PairsFile) -> list[str]:
    is_log = _is_acceptor(found.machine) and len({pair.output for pair in read.pairs}) == 1
    things = "accepted traces" if is_log else "traces"
    if len({pair.input for pair in read.pairs}) < len(read.pairs):
        things += ", repeats included"
    lines = [figures.on_new_data(found.estimate, found.why_no_estimate, things)]
    if found.unseen_estimate:
        lines.append(f"on unseen variants alone, expect {found.unseen_estimate}")
    return lines


def _as_it_reads(machine: Transducer, texts: list[Tokens]) -> list[Tokens]:
    """A machine's file does not say how text is split, but its alphabet shows it."""
    reads_characters = all(len(token) == 1 for token in machine.alphabet)
    if reads_characters and all(len(text) <= 1 for text in texts):
        return [tuple("".join(text)) for text in texts]
    return texts


def _learned(
    read: PairsFile,
    labelled_traces: Labelled | None,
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
    if labelled_traces:
        refuse_idle("on labelled traces", agent=None if agent == "search" else agent)
        with counting_bar("merging") as advance:
            traces, names = labelled_traces
            return of_labels(traces, max_error or 0.0, advance, time_limit, names)
    refuse_idle("but on traces with two labels", time_limit=time_limit)
    pairs = [(pair.input, pair.output) for pair in read.pairs]
    if not are_aligned(pairs):  # aligned traces vote step by step, and these cannot
        pairs = [(text, commonest[text]) for text, _ in pairs]
    return of_traces(pairs, agent, max_error, seed)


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
        "stop": TIME_LIMIT if found.was_cut_short else FINISHED,
    }


def _print_reduction(record: dict[str, Any], on_new_traces: list[str]) -> None:
    sizes = f"{record['states_before']:,} states became {record['states_after']:,}"
    error = "training error (relative Err_β)" if on_new_traces else "relative Err_β"
    say("\n".join([f"{sizes}, with a {error} of {record['err']:.3g}", *on_new_traces]))
    if record["stop"] == TIME_LIMIT:
        say("the search for a smaller DFA stopped because --time-limit was reached")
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
