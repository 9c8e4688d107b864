"""The command that finds sound laws, or a cascade of plain replacements."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from unicodedata import normalize

import typer

from ggr_agents.cascades.laws import Law, applied, classes_of
from ggr_agents.cli import figures
from ggr_agents.cli.console import AsJson, Columns, refuse_idle, say, say_json
from ggr_agents.cli.grammars import RULE_FILE
from ggr_agents.cli.unfinished import FINISHED, TIME_LIMIT, place_for, warn_of_time_limit
from ggr_agents.estimates import as_record
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.errors import require_positive, without_notes
from ggr_gym.files import Kind, check_output, peek_text, read_text, write_whole
from ggr_gym.formats.pairs import read_pairs, source_files
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.rules.uses.scoring import score
from ggr_gym.text import Tokenization, Tokens, join, split
from ggr_gym.variants import is_right, outputs_of

if TYPE_CHECKING:
    from ggr_agents.cascades.sound_laws import Reflexes

_SHOWN_EXCEPTIONS = 20
_MOST_LAWS, _MOST_REPLACEMENTS = 100, 20
_LONGEST_SEGMENT = 3  # characters, on average. Longer ones between spaces are words.
_FOMA = Kind("a foma script", [".foma", ".xfst"], lambda path: read_text(path).startswith("regex"))
_RULES = RULE_FILE._replace(name="a rule file, or a script for foma", suffixes=[".ggr", ".foma"])


def cascade(
    pairs: Annotated[Path, typer.Argument(help="A pairs file: words, and what they became.")],
    out: Annotated[Path | None, typer.Option(help="Write the rules: .ggr, or .foma.")] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out pairs, only for scoring.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME=SEGMENTS", help="Such as front=ie. Repeatable."),
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Seek replacements with no context that fit every pair.")
    ] = False,
    max_rules: Annotated[
        int | None, typer.Option(min=1, help="The most rules. [default: 100, or 20 with --plain]")
    ] = None,
    longest: Annotated[int, typer.Option(min=1, max=5, help="Segments on a side of one.")] = 3,
    time_limit: Annotated[float, typer.Option(help="Seconds to search for, at most.")] = 10,
    columns: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Find ordered sound laws, such as `p → f / V _ V`, that map inputs to their outputs."""
    from ggr_agents.cascades import files, sound_laws
    from ggr_agents.cli.progress import counting_bar

    require_positive("--time-limit", time_limit)
    is_foma = out is not None and out.suffix.lower() in _FOMA.suffixes
    if out:
        inputs = [*source_files(pairs), *(source_files(test) if test else [])]
        check_output(out, _FOMA if is_foma else _RULES, inputs)
    data = Transduction.from_file(pairs, tokens=_tokens_of(pairs, columns), columns=columns)
    held_out = test and Transduction.from_file(test, tokens=data.tokens, columns=columns).pairs
    words = {text: outputs_of(data.pairs, text) for text in data.pairs}
    segments = {s for text, outputs in words.items() for word in (text, *outputs) for s in word}
    files.require_writable(segments, is_foma)
    if plain:
        refuse_idle("with --plain", **{"class": classes or None})
        most = max_rules or _MOST_REPLACEMENTS
        with counting_bar("fitting pairs") as advance:
            found = sound_laws.find_replacements(words, most, longest, time_limit, advance)
    else:
        known = classes_of(sorted(segments), dict(map(_parse_class, classes or ())))
        found = sound_laws.find_laws(words, known, max_rules or _MOST_LAWS, longest, time_limit)
    if found.was_cut_short:
        warn_of_time_limit()
    if out and found.was_cut_short:
        # A script for foma cannot be run here, and so is never replaced.
        out = place_for(out, lambda file: is_foma or _fits_more(file, found.laws, data))
    if out and is_foma:
        write_whole(out, files.as_foma(found.laws, segments, data.tokens == "words"))
    elif out:
        write_whole(out, files.as_rule_file(found.laws, data.tokens))

    def outputs(texts: Sequence[Tokens]) -> list[Tokens]:
        return [applied(found.laws, text) for text in texts]

    tested = figures.tested(held_out, words, outputs) if held_out else None
    record = _as_record(found.laws, words, data.tokens)
    record["stop"] = TIME_LIMIT if found.was_cut_short else FINISHED
    if as_json:
        say_json(record | as_record(found.estimate) | figures.test_record(tested))
        return
    _print_laws(record)
    if found.was_cut_short:
        say("the search stopped because --time-limit was reached")
    say(figures.on_new_data(found.estimate, found.why_no_estimate, "words"))
    if tested:
        say(str(tested))


def _fits_more(file: Path, laws: Sequence[Law], data: Transduction) -> bool:
    wrong = sum(not is_right(data.pairs, word, applied(laws, word)) for word in data.pairs)
    return len(score(Grammar.load(file), data.pairs).mistakes) < wrong


def _tokens_of(pairs: Path, columns: ColumnChoice | None) -> Tokenization:
    """`words` where spaces, or lists in JSON, divide the segments."""
    for file in source_files(pairs):
        peek_text(file, times=2)
    with without_notes():
        read = read_pairs(pairs, "words", columns)
    words = [word for pair in read.pairs for word in pair[:2]]
    segments = [segment for word in words for segment in word]
    are_divided = 2 * sum(len(word) > 1 for word in words) > len(words)
    are_short = sum(map(len, segments)) <= _LONGEST_SEGMENT * len(segments)
    if read.form.kind == "json" and all(split("".join(w), "segments") == w for w in words):
        return "segments"
    return "words" if are_divided and are_short else "segments"


def _parse_class(text: str) -> tuple[str, Tokens]:
    name, _, members = normalize("NFC", text).partition("=")
    if not (re.fullmatch(r"[A-Za-z]\w*", name) and members.strip()) or name == "word":
        raise InputError(f"--class {text}: write a name and its segments, as in --class front=ie")
    is_divided = re.search("[ ,]", members.strip())
    return name, tuple(re.findall("[^ ,]+", members)) if is_divided else split(members, "segments")


def _as_record(laws: Sequence[Law], words: "Reflexes", tokens: Tokenization) -> dict[str, Any]:
    from ggr_agents.cascades.sound_laws import effects

    separator = " " if tokens == "words" else ""
    outputs = {word: applied(laws, word) for word in words}
    details = []
    for law, (mended, harmed) in zip(laws, effects(laws, words), strict=True):
        shown = sorted(mended, key=lambda word: (outputs[word] not in words[word], len(word)))[:1]
        example = [join(each, tokens) for word in shown for each in (word, outputs[word])]
        counts = {"mends": len(mended), "harms": len(harmed)}
        details.append({"law": law.text(separator), **counts, "example": example})
    unfitted = [
        {"input": join(word, tokens), "label": join(labels[0], tokens), "output": join(got, tokens)}
        for (word, labels), got in zip(words.items(), outputs.values(), strict=True)
        if got not in labels
    ]
    rules = [law.spelled(separator) for law in laws]
    return {"rules": rules, "laws": details, "pairs": len(words), "unfitted": unfitted}


def _print_laws(record: dict[str, Any]) -> None:
    laws, unfitted = record["laws"], record["unfitted"]
    width = max((len(each["law"]) for each in laws), default=0)
    for each in laws:
        counts = f"mends {each['mends']:3,}, harms {each['harms']:2,}"
        say(f"{each['law']:{width}}   {counts}   {' > '.join(each['example'])}".rstrip())
    if unfitted:
        say("\nExceptions:")
    for each in unfitted[:_SHOWN_EXCEPTIONS]:
        say("  {input} gives {output}, and not {label}".format(**each))
    if len(unfitted) > _SHOWN_EXCEPTIONS:
        say(f"  and {len(unfitted) - _SHOWN_EXCEPTIONS:,} more, which --json lists")
    share = len(unfitted) / record["pairs"]
    fitted = f"{record['pairs'] - len(unfitted):,} of {record['pairs']:,} pairs"
    say(f"\n{len(laws)} rules fit {fitted}: a training error of {share:.1%}")
