"""A plugin that tells mypy what an index into `Records` gives.

Overloads cannot. In a kernel most indices are items of other arrays, whose type is `Any`, and an
overload with such an argument gives `Any` too. No field would then be checked.
"""

from collections.abc import Callable

from mypy.plugin import MethodContext, Plugin
from mypy.types import AnyType, Instance, TupleType, Type, TypeOfAny, get_proper_type

_RECORDS = "ggr_gym.compilation.records.Records"
_KEEPS_ITS_AXIS = ("builtins.slice", "builtins.list", "numpy.ndarray")


def _indexed(context: MethodContext) -> Type:
    index = get_proper_type(context.arg_types[0][0])
    axes = index.items if isinstance(index, TupleType) else [index]
    return _after(context.type, [_class_of(each) for each in axes])


def _after(indexed: Type, axes: list[str]) -> Type:
    """What is left of an array after an index, of these classes, on each of its first axes."""
    if not axes:
        return indexed
    array = get_proper_type(indexed)
    if axes[0] == "builtins.str" or not isinstance(array, Instance):  # one field of every record
        return AnyType(TypeOfAny.special_form)
    item = _after(array.args[0], axes[1:])
    return array.copy_modified(args=[item]) if axes[0] in _KEEPS_ITS_AXIS else item


def _class_of(index: Type) -> str:
    known = get_proper_type(index)
    return known.type.fullname if isinstance(known, Instance) else ""


class RecordsPlugin(Plugin):
    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        return _indexed if fullname == f"{_RECORDS}.__getitem__" else None


def plugin(version: str) -> type[Plugin]:
    return RecordsPlugin
