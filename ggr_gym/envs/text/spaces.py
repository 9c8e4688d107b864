"""A space of text that also works in Gymnasium's `AsyncVectorEnv`.

That reads its shared memory once, and counts on getting a view of it. For a plain `Text` it gets
strings, which never change.
"""

from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import read_from_shared_memory

_read: Any = read_from_shared_memory


class Prompts(Text):
    pass


class _SharedTexts(Sequence[str]):
    """What the memory holds at the time of reading. A deep copy of it is a plain tuple."""

    def __init__(self, space: Text, memory: Any, count: int) -> None:
        self._arguments = space, memory, count

    def __len__(self) -> int:
        return self._arguments[-1]

    def __getitem__(self, index: Any) -> Any:
        return self.__deepcopy__({})[index]

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(_read.dispatch(Text)(*self._arguments))


@_read.register(Prompts)  # type: ignore[untyped-decorator]
def _read_prompts(space: Prompts, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(space, shared_memory, n)
