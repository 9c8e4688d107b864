"""Reading text as people save it, and writing files whole or not at all."""

import os
import re
import secrets
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from ggr_gym.errors import GGRError, InputError, notify, without_notes

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20
_FENCED = re.compile(r"(\n*)```[\w-]* *\n(.*\n)```\s*", re.DOTALL)
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UNMARKED = ["utf_16_be", "utf_16_le"]  # almost any bytes pass for both, so a zero byte must tell
_peeked: dict[str, list[str]] = {}


def peek_text(path: PathLike, times: int = 1) -> str:
    """As `read_text`, but a pipe's text is kept, so that it can be read so many times more."""
    text = read_text(path)
    if not os.path.isfile(path):
        _peeked[os.fspath(path)] = [text] * times
    return text


def read_text(path: PathLike) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with LF line ends and composed accents."""
    if kept := _peeked.get(os.fspath(path)):
        return kept.pop()
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}); check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB; use a part of it")
    encodings = [_UNMARKED[data.index(0)]] if 0 in data[:2] else _ENCODINGS
    matches = from_bytes(data, cp_isolation=encodings, threshold=1e9)
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: not a text file; save it as UTF-8 text")
    if match.encoding == "cp1252":
        notify(
            f"{path} is not UTF-8, and is read as Windows-1252; if that is wrong, save it as UTF-8"
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    text = text.replace("\ufeff", "")  # joined files have a byte-order mark each
    if fenced := _FENCED.fullmatch(text):  # pasted from Markdown; lines keep their numbers
        text = fenced[1] + "\n" + fenced[2]
    return unicodedata.normalize("NFC", text)


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Replace `path` in one step, so that no reader and no crash ever sees half a file."""
    target = Path(
        os.path.realpath(path) if os.path.isfile(path) or not os.path.exists(path) else path
    )
    data = content.encode() if isinstance(content, str) else content
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        refuse_unwritable(path)
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            target.write_bytes(data)
            return
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror}); pick another path") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


class Kind(NamedTuple):
    """Of a file that a command writes."""

    name: str
    suffixes: Sequence[str]
    """A path may also have none."""
    read: Callable[[Path], object]
    """Raises `InputError`, or returns False, if a file is not of this kind."""


def check_output(path: PathLike, kind: Kind, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any long work, an output path that cannot or must not be written."""
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isfile(path) or not os.path.exists(path):
        if not os.path.isdir(folder):
            raise InputError(
                f"{path}: the folder {Path(path).parent} does not exist; create it first"
            )
        if not _can_write_in(folder):
            raise InputError(f"{path}: cannot write in its folder; pick another path")
    refuse_unwritable(path)
    if os.path.isfile(path):
        for source in filter(None, inputs):
            if os.path.exists(source) and os.path.samefile(path, source):
                raise InputError(f"{path} is also an input; write to another file")
    if Path(path).suffix.lower() not in ("", *kind.suffixes):
        raise InputError(f"{path}: this writes {kind.name}; end it in {' or '.join(kind.suffixes)}")
    if os.path.isfile(path) and os.path.getsize(path) and not _is_of(kind, Path(path)):
        raise InputError(f"{path} is not {kind.name}, and is left as it is; name another file")


def _is_of(kind: Kind, path: Path) -> bool:
    try:
        with without_notes():
            return kind.read(path) is not False
    except GGRError:
        return False


def unused_beside(path: Path, word: str) -> Path:
    """Such as `rules.interrupted.ggr`, with a number if that is taken."""
    names = (f"{word}-{number}" if number > 1 else word for number in count(1))
    paths = (path.with_name(f"{path.stem}.{name}{path.suffix}") for name in names)
    return next(each for each in paths if not each.exists())


def refuse_unwritable(path: PathLike) -> None:
    """A file's mode counts too, which an administrator's rights would override."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; name a file to write")
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise InputError(f"{path} is read-only; make it writable, or pick another path")


def make_folder(path: PathLike) -> None:
    """Make it if need be, and see that files can be written in it."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot make this folder ({error.strerror}); pick another"
        ) from None
    if not _can_write_in(path):
        raise InputError(f"{path}: cannot write in this folder; pick another")


def _can_write_in(folder: PathLike) -> bool:
    """It tries, since `os.access` tells an administrator that anything can be written."""
    try:
        with tempfile.TemporaryFile(dir=folder):
            return bool(os.stat(folder).st_mode & 0o222)
    except OSError:
        return False
