"""Commands that show what a grammar does: its outputs, its derivations and its mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ggr_agents.cli.console import AsJson, Columns, say, say_json, warn
from ggr_agents.cli.uses import Pairs, Rules
from ggr_gym import Grammar, Transduction, WorkLimitError
from ggr_gym.formats.pairs import numbered_inputs
from ggr_gym.rules.explanation import Explainer
from ggr_gym.rules.uses import scoring
from ggr_gym.rules.uses.scoring import Mistake
from ggr_gym.text import Tokens, join, of_outputs

_SHOWN_MISTAKES = 3
_SHOWN_TOKENS = 8


def apply(
    rules: Rules,
    inputs: Annotated[Path, typer.Argument(help="A text file, with an input on each line.")],
    as_json: AsJson = False,
    explain: Annotated[bool, typer.Option("--explain", help="Draw each derivation.")] = False,
    columns: Columns = None,
) -> None:
    """Print the output of a grammar for each line of INPUTS."""
    grammar = Grammar.load(rules)
    numbered = numbered_inputs(inputs, grammar.tokens, columns)
    texts = list(numbered.values())
    results: list[Any] = _explained(grammar, texts) if explain else grammar.attempt(texts)
    underived = [line for line, result in zip(numbered, results, strict=True) if result is None]
    for index, (line, result) in enumerate(zip(numbered, results, strict=True)):
        if isinstance(result, WorkLimitError):
            results[index] = None
            warn(f"{inputs}, line {line}: {result}")
    if explain and as_json:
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


def _explained(grammar: Grammar, texts: Iterable[Tokens]) -> list[Any]:
    explainer = Explainer(grammar.rules, grammar.tokens, grammar.format)
    results = list[Any]()
    for text in texts:
        try:
            results.append(explainer.explain(text))
        except WorkLimitError as error:
            results.append(error)
    return results


def score(rules: Rules, pairs: Pairs, columns: Columns = None, as_json: AsJson = False) -> None:
    """Give a grammar's accuracy on PAIRS, and its mistakes by the rule to blame."""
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
    for title, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        _print_group(title, group, grammar)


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
