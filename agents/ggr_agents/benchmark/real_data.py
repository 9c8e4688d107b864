"""The real data of the suites. Each source gives an environment's arguments for a split."""

import json
import os
import random
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from ggr_gym.errors import InputError
from ggr_gym.files import read_text
from ggr_gym.formats.machines import read_machine
from ggr_gym.formats.tptp import read_library
from ggr_gym.tasks import pcfg_set
from ggr_gym.tasks.merging import Merging
from ggr_gym.tasks.random_machines import random_traces
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.weighted import prefix_tree
from ggr_gym.transduction import Transduction

_LANGUAGES = {"train": "ita", "validation": "wel_sw", "test": "rum"}
_BLUETOOTH = "CC2640R2-no-feature-req CC2650 CYBLE-416045-02 CYW43455 cc2652r1 nRF52832"
_TLS = "JSSE_1.8.0_25 NSS_3.17.4 OpenSSL_1.0.2 RSA_BSAFE_C_4.0.4 miTLS_0.1.3"
_SAMPLES, _TRACES, _TRACE_LENGTH = 20, 120, 8


class MissingDataError(InputError):
    """A task needs public data that is not on this machine."""


def public_file(name: str) -> Path:
    folder = os.environ.get("GGR_DATA")
    if not (folder and (Path(folder) / name).exists()):
        raise MissingDataError(f"it needs the public data {name}; set GGR_DATA to its folder")
    return Path(folder) / name


def mizar_in_order(folder: Path) -> str:
    """The text of MPTP2078's formulas. The published file has them in alphabetical order."""
    lines = read_text(folder / "00allformulas").splitlines()
    by_name = {line[len("fof(") : line.index(",")]: line for line in lines}
    return "\n".join(by_name[name] for name in read_text(folder / "FormulasInMMLOrder").split())


def _pcfg_set(split: Split) -> dict[str, Any]:
    kinds = {"letter": pcfg_set.LETTERS, "unary": pcfg_set.UNARY, "binary": pcfg_set.BINARY}
    return {"task": "pcfg-set", "classes": {name: list(each) for name, each in kinds.items()}}


@cache
def _pronunciation(split: Split) -> dict[str, Any]:
    """Each split has a language of its own."""
    file = public_file(f"g2p/{_LANGUAGES[split]}_train.tsv")
    return {"task": Transduction.from_file(file, tokens="characters:words")}


@cache
def _protocols(split: Split) -> dict[str, Any]:
    """Traces of Bluetooth devices for training, and of TLS servers for the test."""
    tls = [f"{name}_server_regular" for name in _TLS.split()]
    names = tls if split == "test" else _BLUETOOTH.split()
    rng = random.Random(f"traces {split}")
    problems = []
    for machine in [read_machine(public_file(f"mealy/{name}.dot")) for name in names] * _SAMPLES:
        tree = prefix_tree(random_traces(machine, _TRACES, _TRACE_LENGTH, rng))
        held_out = random_traces(machine, _TRACES, 2 * _TRACE_LENGTH, rng)
        problems.append(Merging(tree, is_sample=True, held_out=held_out, source=machine))
    return {"task": problems}


@cache
def _mizar() -> dict[str, Any]:
    folder = public_file("mizar")
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "mizar.p")).write_text(mizar_in_order(folder), "utf-8")
        return {"task": read_library(file, folder / "atpproved")}


@cache
def pbebench(name: str) -> list[list[tuple[str, str]]]:
    """The problems of `lite` or `hard`."""
    lines = read_text(public_file(f"pbebench/{name}.jsonl")).splitlines()
    records = map(json.loads, filter(str.strip, lines))
    return [list(zip(each["inputs"], each["outputs"], strict=True)) for each in records]


def _pbebench(name: str, split: Split) -> dict[str, Any]:
    """It is for testing only. Training is on generated problems of the same sizes."""
    return {"task": pbebench(name)} if split == "test" else {}


SOURCES: dict[str, Callable[[Split], dict[str, Any]]] = {
    "pcfg-set": _pcfg_set,
    "pronunciation": _pronunciation,
    "protocols": _protocols,
    "mizar": lambda split: _mizar(),
    "pbebench-lite": partial(_pbebench, "lite"),
    "pbebench-hard": partial(_pbebench, "hard"),
}
FOLDERS = {
    "pronunciation": "g2p",
    "protocols": "mealy",
    "mizar": "mizar",
    "pbebench-lite": "pbebench",
    "pbebench-hard": "pbebench",
}
"""The folder under GGR_DATA of each source that needs one."""


def require_data(source: str | None) -> None:
    if source in FOLDERS:
        public_file(FOLDERS[source])
