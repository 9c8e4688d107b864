"""The command that finds sound laws, or a cascade of plain replacements."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from unicodedata import normalize

import typer

from ggr_agents.cascades.laws import Block, applied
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
from ggr_gym.formats.wordlists import is_wordlist, read_wordlist
from ggr_gym.rules.uses.scoring import score
from ggr_gym.text import Tokenization, Tokens, join, split
from ggr_gym.variants import is_right, outputs_of

if TYPE_CHECKING:
    from ggr_agents.cascades.sound_laws import Reflexes

_SHOWN_EXCEPTIONS = 20
_FIRST_BLOCK = "These apply at once. Where several fit one place, the first of them applies."
_MOST_LAWS, _MOST_REPLACEMENTS = 1000, 20
_LONGEST_SEGMENT = 3  # characters, on average. Longer ones between spaces are words.
_FOMA = Kind(
    "a foma script",
    [".foma", ".xfst"],
    lambda path: bool(re.match("(#.*\n)*regex", read_text(path))),
)
_RULES = RULE_FILE._replace(name="a rule file, or a script for foma", suffixes=[".ggr", ".foma"])


def cascade(
    pairs: Annotated[Path, typer.Argument(help="Words and what they became, or a word list.")],
    out: Annotated[Path | None, typer.Option(help="Write the rules: .ggr, or .foma.")] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out pairs, only for scoring.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            "--class",
            metavar="NAME=SEGMENTS",
            help="A class of segments, such as front=ie. Repeatable.",
        ),
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Seek replacements with no context that fit every pair.")
    ] = False,
    max_rules: Annotated[
        int | None, typer.Option(min=1, help="The most rules. [default: 1000, or 20 with --plain]")
    ] = None,
    longest: Annotated[
        int, typer.Option(min=1, max=5, help="The most segments on either side of a replacement.")
    ] = 3,
    time_limit: Annotated[float, typer.Option(help="Seconds to search for, at most.")] = 10,
    columns: Columns = None,
    as_json: AsJson = False,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FROM TO", help="Two languages of a CLDF or LingPy word list."),
    ] = None,
) -> None:
    """Find sound laws, such as `p → f / V _ V`, that map inputs to their outputs."""
    from ggr_agents.cascades import files, foma, sound_laws
    from ggr_agents.cli.progress import counting_bar

    require_positive("--time-limit", time_limit)
    is_foma = out is not None and out.suffix.lower() in _FOMA.suffixes
    if out:
        inputs = [*source_files(pairs), *(source_files(test) if test else [])]
        check_output(out, _FOMA if is_foma else _RULES, inputs)
    data = _read(pairs, None, columns, languages)
    held_out = test and _read(test, data.tokens, columns, languages).pairs
    words = {text: outputs_of(data.pairs, text) for text in data.pairs}
    segments = {s for text, outputs in words.items() for word in (text, *outputs) for s in word}
    files.require_writable(segments)
    if is_foma:
        foma.require_writable(segments)
    if plain:
        refuse_idle("with --plain", **{"class": classes or None})
        most = max_rules or _MOST_REPLACEMENTS
        with counting_bar("fitting pairs") as advance:
            found = sound_laws.find_replacements(words, most, longest, time_limit, advance)
    else:
        given = dict(map(_parse_class, classes or ()))
        found = sound_laws.find_laws(words, given, max_rules or _MOST_LAWS, longest, time_limit)
    if found.was_cut_short:
        warn_of_time_limit()
    if out and found.was_cut_short:
        # A script for foma cannot be run here, and so is never replaced.
        out = place_for(out, lambda file: is_foma or _fits_more(file, found.blocks, data))
    if out and is_foma:
        write_whole(out, foma.as_foma(found.blocks, segments, data.tokens == "words"))
    elif out:
        write_whole(out, files.as_rule_file(found.blocks, data.tokens, data.alphabet))

    outputs = partial(applied, found.blocks)
    tested = figures.tested(held_out, words, outputs) if held_out else None
    record = _as_record(found.blocks, words, data.tokens)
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


def _read(
    path: Path,
    tokens: Tokenization | None,
    columns: ColumnChoice | None,
    languages: tuple[str, str] | None,
) -> Transduction:
    """Beside a word list, held-out words may also be given as pairs."""
    is_held_out = tokens is not None
    if languages and not is_held_out:
        refuse_idle("with --languages", columns=columns)
    if (
        len(source_files(path)) == 1
        and not columns
        and (is_wordlist(path) or (languages and not is_held_out))
    ):
        return Transduction.from_read(read_wordlist(path, languages, tokens), path, variants=True)
    return Transduction.from_file(path, tokens=tokens or _tokens_of(path, columns), columns=columns)


def _fits_more(file: Path, blocks: Sequence[Block], data: Transduction) -> bool:
    outputs = zip(data.pairs, applied(blocks, data.pairs), strict=True)
    wrong = sum(not is_right(data.pairs, word, output) for word, output in outputs)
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
    if read.form.kind == "json" and all(split("".join(w), "sounds") == w for w in words):
        return "sounds"
    return "words" if are_divided and are_short else "sounds"


def _parse_class(text: str) -> tuple[str, Tokens]:
    name, _, members = normalize("NFC", text).partition("=")
    if not (re.fullmatch(r"[A-Za-z]\w*", name) and members.strip()) or name == "word":
        raise InputError(f"--class {text}: write a name and its segments, as in --class front=ie")
    is_divided = re.search("[ ,]", members.strip())
    return name, tuple(re.findall("[^ ,]+", members)) if is_divided else split(members, "sounds")


def _as_record(blocks: Sequence[Block], words: "Reflexes", tokens: Tokenization) -> dict[str, Any]:
    from ggr_agents.cascades.sound_laws import effects

    separator = " " if tokens == "words" else ""
    outputs = dict(zip(words, applied(blocks, words), strict=True))
    details = []
    for law, block, mended, harmed in effects(blocks, words):
        shown = sorted(mended, key=lambda word: (outputs[word] not in words[word], len(word)))[:1]
        example = [join(each, tokens) for word in shown for each in (word, outputs[word])]
        counts = {"mends": len(mended), "harms": len(harmed)}
        details.append(
            {"law": law.text(separator), "block": block + 1, **counts, "example": example}
        )
    unfitted = [
        {"input": join(word, tokens), "label": join(labels[0], tokens), "output": join(got, tokens)}
        for (word, labels), got in zip(words.items(), outputs.values(), strict=True)
        if got not in labels
    ]
    rules = [law.spelled(separator) for block in blocks for law in block]
    return {"rules": rules, "laws": details, "pairs": len(words), "unfitted": unfitted}


def _print_laws(record: dict[str, Any]) -> None:
    laws, unfitted = record["laws"], record["unfitted"]
    width = max((len(each["law"]) for each in laws), default=0)
    sizes = Counter(each["block"] for each in laws)
    for number, each in enumerate(laws):
        is_first = not number or each["block"] != laws[number - 1]["block"]
        if is_first and max(sizes.values()) > 1:
            say(_FIRST_BLOCK if each["block"] == 1 else "\nThen, on what those give:")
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
