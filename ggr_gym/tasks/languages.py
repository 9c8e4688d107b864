"""The built-in languages, by name."""

from collections.abc import Callable, Sequence
from functools import cache

from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike
from ggr_gym.formats.machines import is_machine_file, read_machine
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.tasks import scan
from ggr_gym.tasks.miniscan import miniscan
from ggr_gym.tasks.montague import montague
from ggr_gym.tasks.pcfg_set import pcfg_set
from ggr_gym.tasks.task import Language, require_path
from ggr_gym.text import Tokenization
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transduction import Transduction

LANGUAGES: dict[str, Callable[[], Language]] = {
    "scan-simple": scan.simple,
    "scan-length": scan.length,
    "scan-jump": scan.jump,
    "scan-turn-left": scan.turn_left,
    "scan-around-right": scan.around_right,
    "miniscan": miniscan,
    "montague": montague,
    "pcfg-set": pcfg_set,
}


@cache
def language(name: str) -> Language:
    """Generate a built-in language.

    Args:
        name: A key of `LANGUAGES`.

    Returns:
        Its training pairs, held-out pairs and grammar.

    Raises:
        InputError: If the name is unknown.

    Examples:
        >>> len(language("miniscan").train.pairs)
        14
    """
    require_choice("language", name, LANGUAGES)
    return LANGUAGES[name]()


def training_data(
    task: PathLike | Transduction | Transducer,
    *,
    tokens: Tokenization = "words",
    columns: ColumnChoice | None = None,
    also: Sequence[str] = (),
) -> Transduction:
    """Get training pairs from whatever a `task` argument may be.

    Args:
        task: A built-in language's name, a pairs or machine file, or an object.
        tokens: How a file's text is split.
        columns: The two columns to read from a table, counted from 1.
        also: Other names that the caller accepts, for the message about a wrong one.

    Returns:
        The pairs.

    Raises:
        InputError: If the file is missing or cannot be read. The message names the line.

    Examples:
        >>> training_data("miniscan").pairs["dax",]
        ('RED',)
    """
    if isinstance(task, Transduction):
        return task
    if isinstance(task, Transducer):
        return Transduction.from_machine(task)
    if isinstance(task, str) and task in LANGUAGES:
        if tokens != "words":
            raise InputError(f"{task} is split into words; leave out --tokens")
        return language(task).train
    require_path(task, [*also, *LANGUAGES], "a Transduction")
    if not columns and is_machine_file(task):
        return Transduction.from_machine(read_machine(task))
    return Transduction.from_file(task, tokens=tokens, columns=columns)
