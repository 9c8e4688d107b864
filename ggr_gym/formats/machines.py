"""Machine files, of either format."""

import re
from pathlib import Path

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import InputError, notify, require_count
from ggr_gym.files import Kind, PathLike, peek_text, read_text, write_whole
from ggr_gym.formats.att import Epsilon, format_att, parse_att
from ggr_gym.formats.dot import format_dot, parse_dot
from ggr_gym.transducers.machine import Form, Transducer, is_special

MAX_LINES = 1_500_000

_DOT = re.compile(r"(?:\s|//.*|#.*|/\*(?s:.*?)\*/)*+(strict\s+)?(di)?graph\b[^{\n]*\s*\{", re.I)
_ATT_ARC = re.compile(r"\d+[ \t]+\d+([ \t]+\S+){1,3}\s*")
_ATT_ENDING = re.compile(r"\d+([ \t]+\S+)?\s*|--\s*")
_DOT_SUFFIXES = (".dot", ".gv")
_ATT_SUFFIXES = (".att", ".fst")


def is_machine_file(path: PathLike) -> bool:
    """By its suffix, or else by its content. A table of numbers with no halting line is none."""
    suffix = Path(path).suffix.lower()
    if suffix in _DOT_SUFFIXES + _ATT_SUFFIXES:
        return True
    if suffix in (".ggr", ".xes", ".gz"):
        return False
    text = peek_text(path)
    if _DOT.match(text):
        return True
    if suffix in (".tsv", ".csv", ".src", ".tgt"):
        return False
    others = [line for line in text.split("\n") if line.strip() and not _ATT_ARC.fullmatch(line)]
    halts = any(len(line.split()) == 1 or re.search(r"\.|,\d{6}", line) for line in others)
    return halts and all(map(_ATT_ENDING.fullmatch, others))


@without_collection()
def read_machines(path: PathLike, epsilon: Epsilon = "auto") -> list[Transducer]:
    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: over {MAX_LINES:,} lines; use a smaller machine")
    is_dot = Path(path).suffix.lower() in _DOT_SUFFIXES or _DOT.match(text)
    return [parse_dot(text, str(path))] if is_dot else parse_att(text, str(path), epsilon)


def read_machine(
    path: PathLike, number: int | None = None, epsilon: Epsilon = "auto"
) -> Transducer:
    """`number`, from 1, picks among several machines in one file."""
    machines = read_machines(path, epsilon)
    if number is None and len(machines) > 1:
        raise InputError(f"{path} holds {len(machines)} machines; pick one with --machine 1")
    require_count("--machine", 1 if number is None else number, 1, len(machines))
    return machines[(number or 1) - 1]


MACHINE_FILE = Kind("a machine", [*_DOT_SUFFIXES, *_ATT_SUFFIXES, ".txt"], read_machines)
SYMBOLS_FILE = Kind("a table of symbols", [".syms"], lambda path: "<eps>" in read_text(path))


def written_files(path: PathLike) -> list[Path]:
    """The files that `write_machine` writes for this path."""
    is_att = Path(path).suffix.lower() in (*_ATT_SUFFIXES, ".txt")
    return [Path(path), Path(f"{path}.syms")] if is_att else [Path(path)]


def written_states(machine: Transducer, path: PathLike) -> int:
    """The states that `write_machine` puts in this file. AT&T text needs some for long outputs."""
    if len(written_files(path)) == 1:
        return len(machine.states)
    rows = [line.split("\t") for line in format_att(machine)[0].split("\n") if line]
    return len({state for row in rows for state in row[: 2 if len(row) > 2 else 1]})


def write_machine(machine: Transducer, path: PathLike) -> None:
    """Graphviz; or AT&T text for `.att`, `.fst` and `.txt`, with its symbols in `PATH.syms`."""
    files = written_files(path)
    if len(files) == 1 and any(map(is_special, machine.alphabet)):
        notify(f"{path}: in Graphviz, HFST's and foma's special symbols become plain tokens")
    if len(files) > 1 and machine.form.first_output:
        notify(f"{path}: AT&T text has no place for the output of a Moore machine's start")
    if len(files) > 1 and machine.form.labels != Form().labels:
        rejected, accepted = machine.form.labels
        notify(
            f"{path}: AT&T text has no place for labels, so `ggr apply` will give 1 for "
            f"{accepted!r} and 0 for {rejected!r}; a .dot file keeps them"
        )
    contents = format_att(machine) if len(files) > 1 else [format_dot(machine)]
    for file, content in zip(files, contents, strict=True):
        write_whole(file, content)
