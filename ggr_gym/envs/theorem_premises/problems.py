"""The theorems of a task, by split."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ggr_gym.envs.core.sources import Pooled
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.files import PathLike
from ggr_gym.formats.tptp import read_library
from ggr_gym.tasks.random_libraries import random_library
from ggr_gym.tasks.task import SPLITS, Split, require_items, require_path
from ggr_gym.theorems.library import Library

Task = str | PathLike | Library | Sequence[Library]
Posed = tuple[Library, list[int]]
"""A library, and the places of the theorems that are posed."""
_SPLIT_OF_TENTH: dict[int, Split] = {0: "test", 1: "validation"}
_CALLED_THEOREMS = ("theorem", "lemma", "conjecture", "question")
_random_library = lru_cache(maxsize=64)(random_library)


class ListedTheorems(Pooled):
    def __init__(self, size: int, posed: Sequence[Posed]) -> None:
        self.libraries = [library for library, _ in posed]
        self.theorems = [(library, place) for library, places in posed for place in places]
        super().__init__(size, len(self.theorems))
        # As they were given, since training adds to them.
        self._given = [library.with_proofs_of(library.proofs) for library in self.libraries]

    def content(self) -> Iterable[object]:
        yield [place for _, place in self.theorems]
        for library in self._given:
            yield [(each.name, each.role, each.formula) for each in library.statements]
            yield sorted((place, [*map(sorted, known)]) for place, known in library.proofs.items())


def load(
    task: Task,
    split: Split,
    proofs: PathLike | None,
    libraries: int,
    held_out: str,
    has_prover: bool,
) -> list[Posed]:
    """Each library is a copy, to which proofs may be added."""
    require_choice("split", split, SPLITS)
    require_choice("held_out", held_out, ["random", "later"])
    require_count("libraries", libraries)
    if isinstance(task, str) and task == "random":
        task = [_random_library(index, split) for index in range(libraries)]
    if isinstance(task, list | tuple):
        require_items(task, Library, "Library")
        return [(each.with_proofs_of(each.proofs), _theorems(each, has_prover)) for each in task]
    if not isinstance(task, Library):
        require_path(task, ["random"], "a Library")
        task = read_library(task, proofs)  # type: ignore[arg-type]
    theorems = _theorems(task, has_prover)
    splits = {each: split_of(task, each, held_out) for each in theorems}
    if split not in splits.values():
        raise InputError(f"the task has no {split} theorem; add some, or give task=[library]")
    # The proofs of a later split are no evidence in an earlier one.
    known = [each for each in theorems if SPLITS.index(splits[each]) <= SPLITS.index(split)]
    return [(task.with_proofs_of(known), [each for each in theorems if splits[each] == split])]


def split_of(library: Library, place: int, held_out: str) -> Split:
    """A tenth is for validation. The test has a `random` tenth, or the `later` fifth."""
    if held_out == "later":
        if place >= 0.8 * len(library):
            return "test"
        return "validation" if place >= 0.7 * len(library) else "train"
    tenth = zlib.crc32(library.statements[place].name.encode()) % 10
    return _SPLIT_OF_TENTH.get(tenth, "train")


def _theorems(library: Library, has_prover: bool) -> list[int]:
    """Those with known proofs, and for the prover those that are called theorems, or else all."""
    places = set(library.proofs)
    if has_prover:
        roles = enumerate(each.role for each in library.statements)
        places.update(place for place, role in roles if role in _CALLED_THEOREMS)
    if not places and not has_prover:
        raise InputError("the library has no known proofs; give proofs=FILE, or judge='prover'")
    return sorted(places or range(1, len(library)))
