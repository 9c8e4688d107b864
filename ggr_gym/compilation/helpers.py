"""Compiling with less work than numba would do.

It would optimise a kernel's helper and turn it into machine code, and then do both again inside
every caller. Here a helper is only translated, and the kernel that it ends up in is optimised once.

This overrides private passes of numba, which is worth it only for the time that it saves. Without
it, the first step of the five default ids from an empty cache takes 1.3 to 1.7 times as long, and
1.45 times in all. benchmarks/compile_time.py measures that.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonRewrites
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing.templates import AbstractTemplate
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import lower_builtin

_IDLE_PASSES = (InlineClosureLikes, NopythonRewrites)
"""They serve closures, comprehensions and arithmetic on whole arrays, which kernels never have."""


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    """Numba's own, without the work that code which allocates nothing has no use for."""

    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:
            name = self.state.func_id.func_qualname
            self.state.library = _OptimisedOnce(self.state.targetctx.codegen(), name)
            self.state.library.enable_object_caching()
        (manager,) = super().define_pipelines()
        manager.passes = [each for each in manager.passes if each[0] not in _IDLE_PASSES]
        return [manager]


class _OptimisedOnce(JITCodeLibrary):  # type: ignore[misc]
    """Numba's two extra rounds are for pruning reference counts, and kernels keep none."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Unoptimised(_OptimisedOnce):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def helper_type(function: Callable[..., Any], is_inlined: bool) -> Any:
    """The type under which compiled code can call a function, with positional arguments."""

    @cache
    def translated(arguments: tuple[Any, ...]) -> Any:
        return _translate(function, arguments, is_inlined)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
            return None if named else translated(tuple(map(_widened, arguments))).signature

    @lower_builtin(function, VarArg(types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        helper = translated(signature.args)
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, signature, values)

    return types.Function(Typing)


def _widened(kind: Any) -> Any:
    """One type for all signed whole numbers, so that a function is translated once for them all."""
    plain = unliteral(kind)
    return types.int64 if plain in types.signed_domain else plain


def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], is_inlined: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.error_model = "numpy"
    flags.forceinline = is_inlined
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        typing, target, function, arguments, None, flags, {}, library, Pipeline
    )
