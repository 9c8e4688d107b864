"""Commands that put a grammar to work: auditing data or a model, and making more data."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ggr_gym
from ggr_agents.acting.user_code import import_function
from ggr_agents.cli.console import AsJson, Columns, Seed, say, say_json, warn
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.errors import require_positive
from ggr_gym.files import Kind, check_output, read_text, write_whole
from ggr_gym.formats.pair_writer import kind_of, write_pairs, written_files
from ggr_gym.formats.pairs import read_inputs, read_pairs, source_files
from ggr_gym.rules.uses.audit import DEFAULT_MAX_QUERIES, queries
from ggr_gym.text import Tokenization, join, of_outputs
from ggr_gym.variants import Variants, is_right

if TYPE_CHECKING:
    from ggr_gym.rules.uses.audit import Finding, Model

Rules = Annotated[Path, typer.Argument(help="A .ggr file.")]
Pairs = Annotated[Path, typer.Argument(help="A pairs file.")]
_REPORT = Kind("a report", [".html", ".htm"], lambda path: "Err_β" in read_text(path))
_QUERIES = Kind("a list of inputs", [".txt"], lambda path: not re.search("\t|=", read_text(path)))
_SHOWN_RULES = 100


def check(
    rules: Rules,
    pairs: Pairs,
    model: Annotated[
        str | None,
        typer.Option(
            help="A model to test, as module:function. It maps a list of strings to another."
        ),
    ] = None,
    beta: Annotated[
        float, typer.Option(help="The β of Err_β. The higher it is, the less long inputs weigh.")
    ] = 1.0,
    independent: Annotated[
        bool,
        typer.Option(
            "--independent", help="Judge each rule alone, on every input that it matches."
        ),
    ] = False,
    max_queries: Annotated[
        int, typer.Option(min=1, help="The most inputs to ask a model.")
    ] = DEFAULT_MAX_QUERIES,
    write_queries: Annotated[
        Path | None,
        typer.Option(help="Only write the inputs to ask, for a model that runs elsewhere."),
    ] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(help="A file of that model's outputs, with one line for each input."),
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Also write a report to this file.")] = None,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Say how far PAIRS, or a model, is from each rule, with the worst counterexamples."""
    require_positive("--beta", beta)
    if sum(each is not None for each in (model, write_queries, predictions)) > 1:
        raise InputError("give only one of --model, --write-queries and --predictions")
    if html and write_queries:
        raise InputError("--write-queries makes no report; leave out --html")
    for out, kind in (html, _REPORT), (write_queries, _QUERIES):
        if out:
            check_output(out, kind, [rules, predictions, *source_files(pairs)])
    grammar = Grammar.load(rules)
    data = Transduction.from_file(pairs, tokens=grammar.tokens, columns=columns)
    if isinstance(data.pairs, Variants):
        data = _nearest_variants(grammar, data)
    options: dict[str, Any] = {"independent": independent, "max_queries": max_queries}
    if write_queries:
        asked = queries(grammar, data, **options)
        write_whole(write_queries, "".join(f"{line}\n" for line in asked))
        warn(f"wrote {len(asked):,} queries; pass their outputs with --predictions")
        return

    audited = _stored(predictions) if predictions else None
    if model:
        audited = _quiet(import_function(model))
    findings = ggr_gym.check(grammar, data, audited, beta, **options)
    report = [_as_record(finding, grammar.tokens) for finding in findings]
    if html:
        from ggr_agents.templates import templates

        subject = str(model or predictions or pairs)
        write_whole(
            html,
            templates()
            .get_template("check.html")
            .render(report=report, subject=subject, beta=beta),
        )
    if as_json:
        say_json(report)
    else:
        _print_report(report, is_of_model=audited is not None)


def _nearest_variants(grammar: Grammar, data: Transduction) -> Transduction:
    """Of an input's outputs, the one that the grammar gives, so that no variant is a failure."""
    pairs = dict(data.pairs)
    for text, output in zip(data.pairs, grammar.attempt(list(pairs)), strict=True):
        if isinstance(output, tuple) and is_right(data.pairs, text, output):
            pairs[text] = output
    return Transduction(pairs, data.alphabet, data.tokens)


def _quiet(model: "Model") -> "Model":
    def call(inputs: list[str]) -> Sequence[str]:
        with redirect_stdout(sys.stderr):  # what a model prints is no result
            outputs = model(inputs)
        if isinstance(outputs, str) or not isinstance(outputs, Iterable):
            raise InputError(f"the model returned {outputs!r:.60}; return a list of strings")
        return outputs

    return call


def _stored(path: Path) -> "Model":
    """A line is an output, or the query, a tab and its output."""
    lines = read_text(path).removesuffix("\n").split("\n")

    def recall(inputs: list[str]) -> list[str]:
        if len(lines) != len(inputs):
            raise InputError(
                f"{path} has {len(lines):,} lines for {len(inputs):,} queries; give one for each "
                "line that --write-queries wrote, with the same rules, pairs and options"
            )
        return [line.removeprefix(f"{text}\t") for text, line in zip(inputs, lines, strict=True)]

    return recall


def _as_record(finding: "Finding", tokens: Tokenization) -> dict[str, Any]:
    return {
        "rule": str(finding.rule),
        "err": finding.err.value,
        "relative_err": finding.err.relative,
        "instances": finding.err.instances,
        "unknown": finding.err.unknown,
        "counterexamples": [
            {
                "input": join(each.input, tokens),
                "output": join(each.output, of_outputs(tokens)),
                "expected": join(each.expected, of_outputs(tokens)),
                "distance": each.distance,
            }
            for each in finding.counterexamples
        ],
    }


def _print_report(report: list[dict[str, Any]], is_of_model: bool) -> None:
    names = ("the model gives", "its parts give") if is_of_model else ("labelled", "the rule gives")
    if len(report) > _SHOWN_RULES:
        say(f"The {_SHOWN_RULES} worst of {len(report):,} rules; --json and --html have all.")
        report = sorted(report, key=lambda record: -record["err"])[:_SHOWN_RULES]
    for record in report:
        say(record["rule"])
        counts = f"{record['instances']:,} instances, {record['unknown']:,} unknown"
        errors = f"Err_β {record['err']:.3g}, relative {record['relative_err']:.3f}"
        say(f"  {errors if record['instances'] else 'untested'}; {counts}")
        for each in record["counterexamples"][:3]:
            say(f"    {each['input']}")
            for name, key in zip(names, ("output", "expected"), strict=True):
                say(f"      {name:16} {each[key]}")


def augment(
    rules: Rules,
    pairs: Pairs,
    count: Annotated[int, typer.Option(min=1, help="How many new pairs.")],
    out: Annotated[Path, typer.Option(help="Where to write them, in the form of PAIRS.")],
    exclude: Annotated[Path | None, typer.Option(help="Pairs, or inputs, to leave out.")] = None,
    seed: Seed = 0,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Make new pairs by using the rules as productions."""
    grammar = Grammar.load(rules)
    read = read_pairs(pairs, grammar.tokens, columns)
    data = Transduction.from_read(read, pairs)
    form = read.form
    inputs = [rules, *source_files(pairs), *(source_files(exclude) if exclude else [])]
    for file in written_files(out, form):
        check_output(file, kind_of(pairs, form, grammar.tokens), inputs)
    excluded = read_inputs(exclude, grammar.tokens, columns) if exclude else []
    new = ggr_gym.augment(grammar, data, count, exclude=excluded, seed=seed)
    if failed := _failures(grammar, data):
        warn(
            f"warning: the rules fail on {failed:,} of the {len(data.pairs):,} pairs of {pairs}, "
            "so new pairs may be wrong too; `ggr score` shows where"
        )
    write_pairs(out, new, form, grammar.tokens)
    if len(new) < count:
        warn(f"warning: the rules gave only {len(new):,} new pairs like those of {pairs}")
    if as_json:
        say_json({"pairs": len(new), "files": list(map(str, written_files(out, form)))})
    else:
        say(f"wrote {len(new):,} new pairs to {out}")


def _failures(grammar: Grammar, data: Transduction) -> int:
    return round((1 - grammar.accuracy(data.pairs)) * len(data.pairs))
