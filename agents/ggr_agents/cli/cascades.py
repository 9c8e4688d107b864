"""The command that finds a cascade of replacements."""

from pathlib import Path
from typing import Annotated

import typer

from ggr_agents.cli.console import AsJson, Columns, say, say_json, warn
from ggr_gym import Transduction
from ggr_gym.errors import require_positive
from ggr_gym.files import check_output, write_whole
from ggr_gym.formats.pairs import source_files
from ggr_gym.variants import is_right

_SHOWN_UNFITTED = 10
_FOMA_SUFFIXES = (".foma", ".xfst")


def cascade(
    pairs: Annotated[Path, typer.Argument(help="A pairs file. It is read by character.")],
    out: Annotated[Path | None, typer.Option(help="Write the rules: .ggr, or .foma.")] = None,
    max_rules: Annotated[int, typer.Option(min=1, help="The most replacements.")] = 20,
    longest: Annotated[int, typer.Option(min=1, max=5, help="Characters on a side of one.")] = 3,
    time_limit: Annotated[float, typer.Option(help="Seconds to search for, at most.")] = 10,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Find replacements that, applied in turn, map the inputs of PAIRS to their outputs."""
    from ggr_agents.cascades import files, finding
    from ggr_agents.cli.progress import counting_bar

    require_positive("--time-limit", time_limit)
    if out:
        check_output(out, source_files(pairs))
    data = Transduction.from_file(pairs, tokens="characters", columns=columns).pairs
    strings = {"".join(text): "".join(output) for text, output in data.items()}
    with counting_bar("fitting pairs") as advance:
        rules = finding.find_cascade(strings, max_rules, longest, time_limit, on_progress=advance)
    if out and out.suffix.lower() in _FOMA_SUFFIXES:
        write_whole(out, files.as_foma(rules))
    elif out:
        files.as_grammar(rules).save(out)
    outputs = {text: finding.applied(rules, "".join(text)) for text in data}
    unfitted = [
        {"input": "".join(text), "label": "".join(data[text]), "output": output}
        for text, output in outputs.items()
        if not is_right(data, text, tuple(output))
    ]
    if as_json:
        say_json({"rules": rules, "pairs": len(data), "unfitted": unfitted})
        return
    for old, new in rules:
        say(f"{old!r} → {new!r}")
    say(f"\n{len(rules)} rules fit {len(data) - len(unfitted):,} of {len(data):,} pairs")
    for each in unfitted[:_SHOWN_UNFITTED]:
        say("  {input} gives {output}, and not {label}".format(**each))
    if len(unfitted) > _SHOWN_UNFITTED:
        say(f"  and {len(unfitted) - _SHOWN_UNFITTED:,} more, which --json lists")
    if unfitted:
        warn("not every pair fits; try a higher --max-rules, --longest or --time-limit")
