"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import os
import re
import secrets
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ggr_gym.errors import InputError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20
_FENCED = re.compile(r"(\n*)```[\w-]* *\n(.*\n)```\s*", re.DOTALL)


def read_text(path: PathLike) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with LF line ends and composed accents."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}); check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB; use a part of it")
    text = _decode(data)
    if text is None or "\0" in text:
        raise InputError(f"{path}: not a text file; save it as UTF-8 text")
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if fenced := _FENCED.fullmatch(text):  # pasted from Markdown; lines keep their numbers
        text = fenced[1] + "\n" + fenced[2]
    return unicodedata.normalize("NFC", text)


def _decode(data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-le" if data[0] else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Replace `path` in one step, so that no reader and no crash ever sees half a file."""
    target = Path(path).resolve()
    data = content.encode() if isinstance(content, str) else content
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            target.write_bytes(data)
            return
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror}); pick another path") from None
    finally:
        if draft.exists():
            draft.unlink()


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse, before any long work, an output path that cannot or must not be written."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if not target.resolve().parent.is_dir():
        raise InputError(f"{path}: the folder {target.parent} does not exist; create it first")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise InputError(f"{path} is also an input; write to another file")


def make_folder(path: PathLike) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot make this folder ({error.strerror}); pick another"
        ) from None
