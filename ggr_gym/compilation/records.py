"""The state of compiled code, as annotated classes from which numpy dtypes are made.

Compiled code passes a record as one pointer, and a tuple of arrays as many words for each. So state
that is kept in records compiles and runs several times faster.

>>> class Walker(Record):
...     steps: int
...     path: Array = array(np.int32, 3)
>>> walkers = records(Walker, 2)
>>> walkers[1].steps += 1
>>> walkers["steps"].tolist(), walkers[0].path.shape
([0, 1], (3,))
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, get_type_hints

import numpy as np
from numpy.typing import DTypeLike

from ggr_gym.arrays import Array

Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
_Item = TypeVar("_Item", covariant=True)
_Kind = TypeVar("_Kind", bound="Record")


class Record:
    """A subclass declares the fields of a record, and may inherit more. It is never instantiated.

    A field is an `int`, a `float`, a `bool`, an `Int32`, an `Int16`, or an `Array` whose value is
    given by `array`.
    """


class Records(np.ndarray[Any, Any], Generic[_Item]):
    """The type of an array of records. `Records[Records[Node]]` has two axes.

    At run time such an array is a plain one. tools/mypy_records.py tells mypy what indexing gives.
    """

    if TYPE_CHECKING:

        def __getitem__(self, index: Any) -> Any: ...

        def __iter__(self) -> Iterator[_Item]: ...  # type: ignore[override]


def array(dtype: DTypeLike, *shape: int) -> Any:
    """The value of a field that is an array of a fixed shape."""
    return np.dtype((dtype, shape))


def records(kind: type[_Kind], count: int) -> Records[_Kind]:
    """So many records, filled with zeros."""
    return np.zeros(count, dtype_of(kind))  # type: ignore[return-value]


def record_rows(kind: type[_Kind], rows: int, count: int) -> Records[Records[_Kind]]:
    return np.zeros((rows, count), dtype_of(kind))  # type: ignore[return-value]


def record_tables(
    kind: type[_Kind], tables: int, rows: int, count: int
) -> Records[Records[Records[_Kind]]]:
    return np.zeros((tables, rows, count), dtype_of(kind))  # type: ignore[return-value]


def dtype_of(kind: type[Record]) -> np.dtype[Any]:
    """The numbers come first, and then the arrays from the smallest to the largest.

    So the front of a record can be copied without its large arrays, which are mostly unused.
    """
    if kind not in _DTYPES:
        _DTYPES[kind] = _new_dtype(kind)
    return _DTYPES[kind]


_DTYPES: dict[type[Record], np.dtype[Any]] = {}


def _new_dtype(kind: type[Record]) -> np.dtype[Any]:
    numbers = []
    arrays = []
    for name, annotation in get_type_hints(kind, include_extras=True).items():
        if annotation == Array:
            arrays.append((name, getattr(kind, name)))
        else:
            (dtype,) = getattr(annotation, "__metadata__", [annotation])
            numbers.append((name, np.dtype(dtype)))
    arrays.sort(key=lambda field: field[1].itemsize)
    return np.dtype((np.record, np.dtype(numbers + arrays, align=True)))
