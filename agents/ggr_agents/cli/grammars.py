"""The command that discovers a grammar."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ggr_agents.cli import figures
from ggr_agents.cli.console import Agent, AsJson, Columns, Seed, refuse_idle, say, say_json, warn
from ggr_agents.cli.unfinished import TIME_LIMIT, place_for
from ggr_agents.estimates import as_record
from ggr_gym import Err, Grammar, Rule, Transduction, check
from ggr_gym.errors import require_positive
from ggr_gym.files import Kind, check_output
from ggr_gym.formats.pairs import source_files
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.rules.uses.scoring import score
from ggr_gym.text import Tokenization, Tokens, join, of_outputs, split
from ggr_gym.variants import Variants

if TYPE_CHECKING:
    from ggr_agents.discovery import Discovery

RULE_FILE = Kind("a rule file", [".ggr", ".txt"], Grammar.load)
_SHOWN_RULES = 100
_SHOWN_MEMORISED = 10
_SHOWN_UNCOVERED = 10
_QUIET_SECONDS = 5
_AUDITED_IN_A_HURRY = 100
_AUDITED, _AUDITED_WITH_WEIGHTS = 25_000, 2000  # pairs
_OF_A_LISTED_PAIR = Err(0.0, 0.0, 0.0, None, 0.0, 0.0, instances=1, unknown=0, undefined=0)
_STOPS = {
    "finished": "no proposal shortened the grammar",
    "budget": "--budget was spent",
    "time limit": "--time-limit was reached",
    "interrupted": "it was interrupted",
}


def discover(
    pairs: Annotated[str, typer.Argument(help="A pairs file, or a task such as scan-length.")],
    test: Annotated[Path | None, typer.Option(help="Held-out pairs, only for scoring.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the grammar to this .ggr file.")] = None,
    agent: Agent = "search",
    seed: Seed = 0,
    budget: Annotated[int, typer.Option(min=1, help="The most rules to score.")] = 30_000,
    time_limit: Annotated[
        float | None, typer.Option(help="Seconds, after which the best grammar so far is taken.")
    ] = None,
    beta: Annotated[
        float, typer.Option(help="The β of Err_β, for the errors that are printed.")
    ] = 1.0,
    tokens: Annotated[Tokenization, typer.Option(help="How text is split into tokens.")] = "words",
    columns: Columns = None,
    as_json: AsJson = False,
    start: Annotated[
        Path | None, typer.Option(help="Rules and classes to extend or repair.")
    ] = None,
) -> None:
    """Find a grammar that maps the inputs of PAIRS to their outputs."""
    from ggr_agents import discovery
    from ggr_gym.tasks import LANGUAGES, language

    require_positive("--beta", beta)
    if out:
        check_output(
            out, RULE_FILE, [*source_files(pairs), *(source_files(test) if test else []), start]
        )
    if pairs in LANGUAGES and not test:
        refuse_idle("on a built-in task", columns=columns)
    given = Grammar.load(start) if start else None
    data = _read(pairs, tokens, columns, given)
    held_out = language(pairs).test if pairs in LANGUAGES else None
    if test:
        held_out = Transduction.from_file(test, tokens=data.tokens, columns=columns)
    _suggest_tokens(data)

    limits: dict[str, Any] = {"budget": budget, "time_limit": time_limit, "catch_interrupt": True}
    found = discovery.discover(
        data, agent, seed=seed, report=_print_progress, start=given, **limits
    )
    if out and found.stop == "interrupted":
        out = place_for(out, lambda file: True, "interrupted")
    elif out and found.stop == TIME_LIMIT:
        out = place_for(out, lambda file: _is_better(Grammar.load(file), found.grammar, data))
    if out:
        found.grammar.save(out)
    is_hurried = time_limit is not None or found.stop == "interrupted"
    errors = _errors(found.grammar, data, beta, is_hurried)
    tested = None
    if held_out:
        tested = figures.tested(held_out.pairs, data.pairs, found.grammar.attempt)
    if as_json:
        say_json(
            {
                "rules": [str(rule) for rule in found.grammar],
                "weighted": found.grammar.weights is not None,
                "classes": {each.name: each.members for each in found.grammar.classes},
                "err": [err.value for err in errors],
                "train_accuracy": found.train_accuracy,
                **figures.test_record(tested),
                "uncovered": [join(text, data.tokens) for text in found.uncovered],
                "exceptions": {
                    join(text, data.tokens): join(output, of_outputs(data.tokens))
                    for text, output in found.exceptions.items()
                },
                "proposed_by": _proposers(found, agent),
                "rules_scored": found.rules_scored,
                "seconds": found.seconds,
                **as_record(found.estimate),
                "why_no_estimate": found.why_no_estimate,
                "compression": found.compression,
                "stop": found.stop,
                "memorised": found.is_memorised,
            }
        )
    else:
        _print_grammar(found.grammar, errors, data.pairs, out)
        _print_scores(found, data.pairs, agent)
        if tested:
            say(f"# {tested}")
    _print_warnings(found)
    if found.stop == "interrupted":
        raise typer.Exit(130)


def _is_better(grammar: Grammar, rival: Grammar, data: Transduction) -> bool:
    """It makes fewer mistakes, or is shorter by more rules than it would take to list those."""
    wrong, rivals_wrong = (len(score(each, data.pairs).mistakes) for each in (grammar, rival))
    return wrong < rivals_wrong or len(grammar) + wrong < len(rival) + rivals_wrong


def _errors(grammar: Grammar, data: Transduction, beta: float, is_hurried: bool) -> list[Err]:
    """Of many pairs, or in a hurry, only the shortest count. They are nearly all of Err_β."""
    pairs = data.pairs
    most = _AUDITED_WITH_WEIGHTS if grammar.weights else _AUDITED
    if len(pairs) > most:
        shortest = {text: pairs[text] for text in sorted(pairs, key=len)[:most]}
        data = Transduction(shortest, data.alphabet, data.tokens)
    if grammar.weights or not is_hurried:
        return [finding.err for finding in check(grammar, data, beta=beta)]
    shortest = {text: pairs[text] for text in sorted(pairs, key=len)[:_AUDITED_IN_A_HURRY]}
    listed = {rule for rule in grammar if pairs.get(rule.pattern) == rule.output}  # type: ignore[arg-type]
    audited = [rule for rule in grammar if rule not in listed or rule.pattern in shortest]
    sample = Transduction(shortest, data.alphabet, data.tokens)
    findings = check(Grammar(audited, grammar.tokens, format=grammar.format), sample, beta=beta)
    errors = {finding.rule: finding.err for finding in findings}
    return [errors.get(rule, _OF_A_LISTED_PAIR) for rule in grammar]


def _print_warnings(found: "Discovery") -> None:
    if found.stop in ("time limit", "interrupted"):
        warn(f"warning: the search stopped early, because {_STOPS[found.stop]}")
    if found.is_memorised:
        warn(
            "warning: the grammar mostly memorises: its rules have few instances, and it is "
            f"{found.compression:.0%} as long as the pairs. Expect little on new inputs; give more "
            "pairs, or other --tokens"
        )


def _read(
    pairs: str, tokens: Tokenization, columns: ColumnChoice | None, given: Grammar | None
) -> Transduction:
    """Given rules say how text is split. Otherwise an inflection table has a token for each tag."""
    from ggr_gym.tasks import training_data

    if given and tokens == "words":
        return training_data(pairs, tokens=given.tokens, columns=columns)
    data = training_data(pairs, tokens=tokens, columns=columns)
    if tokens == "words" and data.tokens == "characters":  # as only an inflection table is
        return _with_a_token_for_each_tag(data)
    return data


def _with_a_token_for_each_tag(data: Transduction) -> Transduction:
    def retagged(by_input: Mapping[Tokens, Any]) -> dict[Tokens, Any]:
        return {
            (*text[:-1], *split(f";{text[-1]}", "tagged:words")): value
            for text, value in by_input.items()
        }

    pairs = retagged(data.pairs)
    if isinstance(data.pairs, Variants):
        pairs = Variants(pairs, retagged(data.pairs.every))
    alphabet = dict.fromkeys(token for text in pairs for token in text)
    return Transduction(pairs, tuple(alphabet), "tagged:characters")


def _suggest_tokens(data: Transduction) -> None:
    """Before the search, since no rule can look inside a token."""
    pairs = {} if data.is_function or not data.tokens.startswith("words") else data.pairs
    if len(pairs) > 1 and sum(len(text) == 1 < len(text[0]) for text in pairs) > 0.9 * len(pairs):
        is_spaced = 2 * sum(len(output) > 1 for output in pairs.values()) > len(pairs)
        option = "characters:words" if is_spaced else "characters"
        warn(
            f"warning: each input is one token, so rules can only list them; try --tokens {option}"
        )


def _print_progress(found: "Discovery") -> None:
    if found.seconds > _QUIET_SECONDS:
        share = f"{found.train_accuracy:.2%} of the pairs"
        warn(f"after {found.seconds:.0f} s, {len(found.grammar):,} rules give {share}")


def _proposers(found: "Discovery", agent: str) -> Counter[str]:
    counts = Counter({agent: found.rules_by_agent})
    counts["search"] += len(found.grammar) - found.rules_by_agent
    return counts


def _print_grammar(
    grammar: Grammar, errors: list[Err], pairs: Mapping[Tokens, Tokens], out: Path | None
) -> None:
    """As a rule file, with the figures in comments. Where rules are many, it counts some."""
    rows = list(zip(grammar, grammar.rule_lines(), errors, strict=True))
    general = [row for row in rows if not _is_memorised(row[0], pairs)]
    if len(rows) > _SHOWN_RULES // 2 and len(rows) - len(general) > _SHOWN_MEMORISED:
        rows = general
    shown = rows[:_SHOWN_RULES]
    width = max((len(line) for _, line, _ in shown if len(line) <= 76), default=0)
    say("\n".join(grammar.header_lines()))
    for _, line, err in shown:
        say(f"{line:{width}}  # Err_β {err.value:.3g}, instances {err.instances:,}")
    if len(shown) < len(grammar):
        counts = {"memorised pairs": len(grammar) - len(rows), "more rules": len(rows) - len(shown)}
        hidden = " and ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        where = f"{out} has" if out else "--out saves"
        # Not a comment, so that a redirected copy cannot pass for the whole grammar.
        say(f"… and {hidden}; {where} them all")
    elif grammar.weights:
        say("\n".join(["", *grammar.weights.lines()]))


def _is_memorised(rule: Rule, pairs: Mapping[Any, Tokens]) -> bool:
    """Whether it only lists a pair. One for a single token is a word of the lexicon."""
    is_word = len(rule.pattern) == 1 and any(len(text) > 1 for text in pairs)
    return not is_word and pairs.get(rule.pattern) == rule.output


def _print_scores(found: "Discovery", pairs: Mapping[Tokens, Tokens], agent: str) -> None:
    shares = ", ".join(f"{name} {count:,}" for name, count in _proposers(found, agent).items())
    if found.grammar.weights:
        say(f"\n# {len(found.grammar):,} rules with weights, learned in {found.seconds:.1f} s")
    else:
        scored = f"{found.rules_scored:,} scored in {found.seconds:.1f} s"
        say(f"\n# rules proposed by {shares}; {scored}")
    say(f"# the search stopped because {_STOPS[found.stop]}")
    say(f"# training accuracy {found.train_accuracy:.2%} on {len(pairs):,} pairs")
    say(f"# {figures.on_new_data(found.estimate, found.why_no_estimate)}")
    shown = {text: pairs[text] for text in found.uncovered[:_SHOWN_UNCOVERED]}
    kinds = (
        {each.input: each.kind for each in score(found.grammar, shown).mistakes} if shown else {}
    )
    for text in shown:
        written = join(text, found.grammar.tokens)
        if text in found.exceptions:
            expected = join(found.exceptions[text], of_outputs(found.grammar.tokens))
            say(f"#   exception: {written}; the rules give {expected}")
        else:
            say(f"#   {kinds.get(text, 'work limit')}: {written}")
    if (more := len(found.uncovered) - _SHOWN_UNCOVERED) > 0:
        say(f"#   and {more:,} more, which --json lists")
