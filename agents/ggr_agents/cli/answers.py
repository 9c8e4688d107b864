"""What `ggr apply` prints for the traces that it gives a machine."""

from collections.abc import Iterable, Sequence

from ggr_agents.cli.console import say, say_json
from ggr_gym.formats.logs import Case
from ggr_gym.transducers.departures import Departure


def list_outputs(cases: Sequence[Case], outputs: Sequence[str | None], as_json: bool) -> None:
    """Each with its case's id, if the file has ids."""
    named = list(zip((case.name for case in cases), outputs, strict=True))
    has_ids = any(case.name for case in cases)
    if as_json:
        say_json([{"case": name, "output": each} for name, each in named] if has_ids else outputs)
    elif has_ids:
        say("\n".join(f"{name}\t{output or ''}" for name, output in named))
    elif outputs:
        say("\n".join(output or "" for output in outputs))


def explain(
    cases: Sequence[Case],
    outputs: Sequence[str | None],
    departures: Iterable[Departure | None],
    as_json: bool,
) -> None:
    answers = zip(cases, outputs, departures, strict=True)
    if as_json:
        say_json(
            [
                {
                    "case": case.name,
                    "line": case.line,
                    "output": output,
                    "leaves": left and left._asdict(),
                }
                for case, output, left in answers
            ]
        )
        return
    for case, output, left in answers:
        parts = case.name or f"line {case.line}", output or "", _why(left) if left else ""
        say("\t".join(parts).rstrip())


def _why(left: Departure) -> str:
    choices = [*map(repr, left.expected), *["the end"] * left.may_end]
    expected = f"expected {' or '.join(choices) or 'nothing'}"
    if left.event is None:
        return f"it ends after event {left.place - 1}; {expected}"
    return f"it leaves the machine at event {left.place}, {left.event!r}; {expected}"
