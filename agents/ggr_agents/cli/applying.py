"""Commands that show what a grammar does: its outputs, its derivations and its mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ggr_agents.cli import machines
from ggr_agents.cli.console import (
    ActivityColumn,
    AsJson,
    CaseColumn,
    Columns,
    TimeColumn,
    refuse_idle,
    say,
    say_json,
    warn,
)
from ggr_agents.cli.uses import Pairs
from ggr_gym import Grammar, InputError, Transduction, WorkLimitError
from ggr_gym.formats.machines import is_machine_file
from ggr_gym.formats.pairs import numbered_inputs
from ggr_gym.rules.uses import scoring
from ggr_gym.rules.uses.scoring import Mistake
from ggr_gym.rules.uses.support import Backing, Support, unseen
from ggr_gym.text import Tokens, join, of_outputs

Rules = Annotated[Path, typer.Argument(help="A .ggr file, or a machine.")]
_SHOWN_MISTAKES = 3
_SHOWN_GROUPS = 30
_SHOWN_TOKENS = 8
_SHOWN_SUPPORT = 20


def apply(
    rules: Rules,
    inputs: Annotated[Path, typer.Argument(help="A file with an input on each line, or a log.")],
    as_json: AsJson = False,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain", help="Draw each derivation, or say where a trace leaves a machine."
        ),
    ] = False,
    columns: Columns = None,
    support: Annotated[
        Path | None,
        typer.Option(
            metavar="PAIRS",
            help="The training pairs. Each output is shown with those that support it.",
        ),
    ] = None,
    min_support: Annotated[
        int,
        typer.Option(
            min=0,
            help=(
                "Give no output where a rule has fewer supporting pairs, or the answer is in doubt."
            ),
        ),
    ] = 0,
    case: CaseColumn = None,
    activity: ActivityColumn = None,
    time: TimeColumn = None,
) -> None:
    """Print the output of a grammar or a machine for each line of INPUTS."""
    if min_support and not support:
        raise InputError("--min-support needs the training pairs; give them with --support")
    if is_machine_file(rules):
        if support:
            raise InputError(f"--support is for rules, and {rules} is a machine")
        events = machines.event_columns(case, activity, time, columns)
        machines.apply(rules, inputs, columns, events, explain, as_json)
        return
    refuse_idle("on rules", case=case, activity=activity, time=time)
    if explain and support and not min_support:
        raise InputError("--explain shows no support; leave out one of the two")
    grammar = Grammar.load(rules)
    numbered = numbered_inputs(inputs, grammar.tokens, columns)
    texts = list(numbered.values())
    results: list[Any] = _explained(grammar, texts) if explain else grammar.attempt(texts)
    underived = [line for line, result in zip(numbered, results, strict=True) if result is None]
    for index, (line, result) in enumerate(zip(numbered, results, strict=True)):
        if isinstance(result, WorkLimitError):
            results[index] = None
            warn(f"{inputs}, line {line}: {result}")
    trained = Transduction.from_file(support, tokens=grammar.tokens) if support else None
    new = unseen(texts, trained.alphabet if trained else grammar.seen)
    _warn_of_unseen(dict(zip(numbered, new, strict=True)))
    backings = list(map(Support(grammar, trained.pairs).weakest, texts)) if trained else []
    if trained:
        _weigh_doubts(grammar, trained, numbered, results, min_support)
    if trained and not explain:
        _print_supported(results, backings, new, trained, as_json)
    elif explain and as_json:
        say_json([each and each.as_record() for each in results])
    elif explain:
        for text, each in zip(texts, results, strict=True):
            lacking = f"{join(text, grammar.tokens)} has no derivation{_unknown(grammar, [text])}"
            say(f"{each or lacking}\n")
    else:
        outputs = [
            None if each is None else join(each, of_outputs(grammar.tokens)) for each in results
        ]
        if as_json:
            say_json(outputs)
        elif outputs:
            say("\n".join(output or "" for output in outputs))
    if underived:
        count = f"{len(underived)} of {len(texts)} inputs"
        warn(f"{count} have no derivation; the first is on line {underived[0]}")


def _warn_of_unseen(by_line: dict[int, list[str]]) -> None:
    lines = [line for line, tokens in by_line.items() if tokens]
    if lines:
        tokens = list(dict.fromkeys(token for line in lines for token in by_line[line]))
        listed = ", ".join(map(repr, tokens[:_SHOWN_TOKENS]))
        warn(
            f"warning: {len(lines)} of {len(by_line)} inputs have a token that training never "
            f"showed ({listed}); the first is on line {lines[0]}"
        )


def _weigh_doubts(
    grammar: Grammar,
    trained: Transduction,
    numbered: dict[int, Tokens],
    results: list[Any],
    min_support: int,
) -> None:
    """Name the line to label next, and with `min_support` strike out the doubtful results."""
    from ggr_agents.discovery.doubts import Doubts

    doubts = Doubts(grammar, trained.pairs)
    texts = list(numbered.values())
    if disputes := doubts.disputes(texts):
        answers = (repr(join(each, of_outputs(grammar.tokens))) for each in disputes.answers)
        warn(
            f"rules of about the same cost disagree on {len(disputes.places):,} of {len(texts):,} "
            f"inputs; label line {list(numbered)[disputes.best_to_label]} next, which could give "
            + " or ".join(answers)
        )
    if min_support and (doubted := doubts.doubted(texts, min_support)):
        for place in doubted:
            results[place] = None
        warn(f"abstained on {len(doubted)} of {len(results)} inputs")


def _print_supported(
    results: Sequence[Tokens | None],
    backings: Sequence[Backing | None],
    new: Sequence[list[str]],
    trained: Transduction,
    as_json: bool,
) -> None:
    written = of_outputs(trained.tokens)
    records: list[dict[str, Any]] = []
    for output, backing, tokens in zip(results, backings, new, strict=True):
        inputs = backing.inputs if backing else []
        shown = inputs[:_SHOWN_SUPPORT]
        records.append(
            {
                "output": None if output is None else join(output, written),
                "weakest_rule": backing and str(backing.rule),
                "support": len(inputs),
                "pairs": [
                    [join(t, trained.tokens), join(trained.pairs[t], written)] for t in shown
                ],
                "unseen": tokens,
            }
        )
    if as_json:
        say_json(records)
        return
    for each in records:
        pairs = "; ".join(" ↦ ".join(pair) for pair in each["pairs"][:_SHOWN_MISTAKES])
        say(f"{each['output'] or ''}\t{each['support']}\t{each['weakest_rule'] or ''}\t{pairs}")


def _explained(grammar: Grammar, texts: Iterable[Tokens]) -> list[Any]:
    results = list[Any]()
    for text in texts:
        try:
            results.append(grammar.explain(text))
        except WorkLimitError as error:
            results.append(error)
    return results


def score(
    rules: Rules,
    pairs: Pairs,
    columns: Columns = None,
    as_json: AsJson = False,
    case: CaseColumn = None,
    activity: ActivityColumn = None,
    time: TimeColumn = None,
) -> None:
    """Give the accuracy of a grammar or a machine on PAIRS, and its mistakes."""
    if is_machine_file(rules):
        events = machines.event_columns(case, activity, time, columns)
        machines.score(rules, pairs, columns, events, as_json)
        return
    refuse_idle("on rules", case=case, activity=activity, time=time)
    grammar = Grammar.load(rules)
    data = Transduction.from_file(pairs, tokens=grammar.tokens, columns=columns)
    accuracy, mistakes = scoring.score(grammar, data.pairs)
    kinds = Counter(mistake.kind for mistake in mistakes)
    if as_json:
        say_json(
            {
                "accuracy": accuracy,
                "pairs": len(data.pairs),
                "wrong": kinds["wrong"],
                "no_derivation": kinds["no derivation"],
                "work_limit": kinds["work limit"],
                "mistakes": [_as_record(mistake, grammar) for mistake in mistakes],
            }
        )
        return
    counts = "".join(f"; {kind} {count:,}" for kind, count in kinds.most_common())
    say(f"accuracy {accuracy:.2%} on {len(data.pairs):,} pairs{counts}")
    groups = defaultdict(list)
    for mistake in mistakes:
        groups[f"wrong by {mistake.rule}" if mistake.rule else mistake.kind].append(mistake)
    largest_first = sorted(groups.items(), key=lambda item: -len(item[1]))
    for title, group in largest_first[:_SHOWN_GROUPS]:
        _print_group(title, group, grammar)
    if len(groups) > _SHOWN_GROUPS:
        say(f"\nand the mistakes of {len(groups) - _SHOWN_GROUPS:,} more rules, which --json lists")


def _as_record(mistake: Mistake, grammar: Grammar) -> dict[str, Any]:
    text, label, output, kind, rule = mistake
    return {
        "input": join(text, grammar.tokens),
        "label": join(label, of_outputs(grammar.tokens)),
        "output": None if output is None else join(output, of_outputs(grammar.tokens)),
        "kind": kind,
        "rule": rule and str(rule),
    }


def _print_group(title: str, group: Sequence[Mistake], grammar: Grammar) -> None:
    inputs = [mistake.input for mistake in group if mistake.kind == "no derivation"]
    say(f"\n{len(group):,} × {title}{_unknown(grammar, inputs)}")
    for mistake in sorted(group, key=lambda each: len(each.input))[:_SHOWN_MISTAKES]:
        record = _as_record(mistake, grammar)
        say("  {input}\n    labelled        {label}".format(**record))
        if mistake.output is not None:
            say("    the rules give  {output}".format(**record))


def _unknown(grammar: Grammar, inputs: Iterable[Tokens]) -> str:
    """The tokens of these inputs that no pattern or class names, as the end of a line."""
    named = {symbol for rule in grammar for symbol in rule.pattern}
    named.update(token for each in grammar.classes for token in each.members or ())
    counts = Counter(token for text in inputs for token in text if token not in named)
    listed = ", ".join(repr(token) for token, _ in counts.most_common(_SHOWN_TOKENS))
    return f"; no rule names {listed}" if listed else ""
