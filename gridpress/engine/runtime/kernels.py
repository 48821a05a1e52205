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
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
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


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    """Compiles one signature. Numba would compile another for each constant argument."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options)
        source_hash(function.__module__)

    def compiled(self) -> Any:
        with global_compiler_lock:
            if not self.overloads:
                declared = inspect.signature(self.py_func)
                arguments = [_numba_type(each.annotation) for each in declared.parameters.values()]
                self.compile(_numba_type(declared.return_annotation)(*arguments))
                self.disable_compile()
        return next(iter(self.overloads.values()))

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        self.compiled()
        return super().get_call_template(arguments, keywords)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    return cast(Callable[P, R], _Dispatcher(function, no_cpython_wrapper=True))


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is copied into its callers, however long it is."""
    return cast(Callable[P, R], _Dispatcher(function, no_cpython_wrapper=True, forceinline=True))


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
        self._dispatcher = _Dispatcher(function, nogil=True)

    @cached_property
    def _compiled(self) -> Any:
        cache = self._dispatcher._cache = KernelCache(self._dispatcher.py_func)

        def make_ready() -> Any:
            with cache.turn(), global_compiler_lock, _plain_loops():
                return self._dispatcher.compiled()

        return run_aside(make_ready) if cache.is_empty() else make_ready()

    def load(self) -> int:
        """Compile the kernel or read it from the cache, and return its address."""
        name = self._compiled.fndesc.llvm_func_name
        return int(self._compiled.library.get_pointer_to_function(name))

    def __call__(self, *arguments: P.args, **_keywords: P.kwargs) -> R:
        result: R = self._compiled.entry_point(*arguments)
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
