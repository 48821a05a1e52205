"""The decorators that compile a function, for exactly the types in its annotations.

A `@kernel` is called by other kernels, and its code is linked into theirs. An `@entry` is called
from Python, or by its address. It is compiled at its first use, on its own, and cached on disk.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_args, get_origin

from numba import types
from numba.core import config
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typing.templates import make_concrete_template
from numba.extending import intrinsic

from gridpress.compiling import run_aside
from gridpress.engine.runtime.cache import KernelCache, source_hash
from gridpress.engine.runtime.lanes import LANES, Lanes
from gridpress.engine.runtime.structs import ANY_ROW, Pointer, Row

P = ParamSpec("P")
R = TypeVar("R")

_TYPES = {int: types.int64, bool: types.boolean, None: types.none, Row: ANY_ROW, Lanes: LANES}
# Kernels allocate nothing, so they need none of Numba's reference counting.
_OPTIONS = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(annotation)])
    return _TYPES[annotation] if annotation in _TYPES else Pointer(annotation)


def _signature(function: Callable[..., Any]) -> Any:
    declared = inspect.signature(function)
    arguments = [_numba_type(each.annotation) for each in declared.parameters.values()]
    return _numba_type(declared.return_annotation)(*arguments)


class _RawCode(JITCodeLibrary):  # type: ignore[misc]
    """Is only tidied. It is optimised, and made into machine code, as a part of an entry.

    Numba would do both for every kernel, and again for it inside each of its callers.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Kernel:
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self._function, self._options = function, _OPTIONS | options
        source_hash(function.__module__)

    @cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it meets the kernel in a caller."""
        typing, target = cpu_target.typing_context, cpu_target.target_context
        name, signature = self._function.__name__, _signature(self._function)
        flags = cpu_target.options.parse_as_flags(Flags(), self._options)
        flags.no_compile = flags.no_cpython_wrapper = True
        code = _RawCode(target.codegen(), name)
        compiled = compile_extra(
            typing, target, self._function, signature.args, signature.return_type, flags, {}, code
        )
        target.insert_user_function(self, compiled.fndesc, [code])
        return types.Function(make_concrete_template(name, self, [signature]))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    return cast(Callable[P, R], _Kernel(function))


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is copied into its callers, however long it is."""
    return cast(Callable[P, R], _Kernel(function, forceinline=True))


@contextmanager
def _plain_loops() -> Iterator[None]:
    """Our loops run only a few times each, and say `Lanes` where they want vectors."""
    before = config.LOOP_VECTORIZE
    config.LOOP_VECTORIZE = 0
    try:
        yield
    finally:
        config.LOOP_VECTORIZE = before


class EntryPoint(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        # Other threads go on meanwhile: each has memory of its own.
        self._dispatcher = CPUDispatcher(function, targetoptions=_OPTIONS | {"nogil": True})
        source_hash(function.__module__)

    @cached_property
    def _compiled(self) -> Any:
        cache = self._dispatcher._cache = KernelCache(self._dispatcher.py_func)

        def make_ready() -> Any:
            with cache.turn(), global_compiler_lock, _plain_loops():
                self._dispatcher.compile(signature := _signature(self._dispatcher.py_func))
                return self._dispatcher.overloads[signature.args]

        return run_aside(make_ready) if cache.is_empty() else make_ready()

    @cached_property
    def _run(self) -> Any:
        return self._compiled.entry_point

    def load(self) -> int:
        """Compile the kernel or read it from the cache, and return its address."""
        name = self._compiled.fndesc.llvm_func_name
        return int(self._compiled.library.get_pointer_to_function(name))

    def __call__(self, *arguments: P.args, **_keywords: P.kwargs) -> R:
        result: R = self._run(*arguments)
        return result


entry = EntryPoint


def caller(result: type | None, *parameters: type) -> Callable[..., Any]:
    """A function with which a kernel calls an entry of this signature: `call(address, ...)`."""
    returned = _numba_type(result)
    taken = [_numba_type(each) for each in parameters]

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        address, packed = arguments
        function_type = convention.get_function_type(returned, taken)
        function = builder.inttoptr(address, function_type.as_pointer())
        values = [builder.extract_value(packed, index) for index in range(len(taken))]
        status, value = convention.call_function(builder, function, returned, taken, values)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return value

    def define(_context: Any, address: Any, *arguments: Any) -> Any:
        return returned(types.int64, types.StarArgTuple.from_types(taken)), emit

    return cast(Callable[..., Any], intrinsic(define))
