"""Fixed blocks of memory that Python and kernels both read by field name.

    @struct
    class Board:
        empty: int
        places: Rows = array(MAX_HOUSES, MAX_DIGITS)

In a kernel a struct is one pointer and `board.places[house][digit]` is one load. A NumPy array
would be seven arguments, a reference count and a test for negative indices. Every number read is
a 64-bit signed integer, so Numba never mixes signs into a float. With `NUMBA_BOUNDSCHECK=1`
indices are checked, except into a `Row` argument and by `Lanes`.
"""

import ctypes
import mmap
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

T = TypeVar("T")
Row: TypeAlias = list[int]
Rows: TypeAlias = list[Row]

INT64 = ir.IntType(64)
_CACHE_LINE = 64


def array(*shape: int, of: Any = ctypes.c_int32) -> Any:
    """Declare a field that holds 32-bit numbers, or items of another type."""
    for length in reversed(shape):
        of = of * length
    return of


def wide_array(*shape: int) -> Any:
    return array(*shape, of=ctypes.c_int64)


def struct(cls: type[T]) -> type[T]:
    """Lay out the annotated fields of a class: numbers, arrays and other structs.

    A field of whole cache lines starts on one, as `Lanes` that straddle two are slow.
    """
    fields: list[tuple[str, Any]] = []
    size, is_lined = 0, False

    def add(name: str, layout: Any) -> None:
        nonlocal size
        size += -size % ctypes.alignment(layout) + ctypes.sizeof(layout)
        fields.append((name, layout))

    for name, declared in cls.__annotations__.items():
        layout = ctypes.c_int64 if declared is int else vars(cls).get(name, declared)
        if ctypes.sizeof(layout) % _CACHE_LINE == 0:
            add(f"_before_{name}", ctypes.c_int8 * (-size % _CACHE_LINE))
            is_lined = True
        add(name, layout)
    if is_lined:
        add("_after", ctypes.c_int8 * (-size % _CACHE_LINE))
    body = {"_fields_": fields, "__module__": cls.__module__}
    return cast(type[T], type(cls.__name__, (ctypes.Structure,), body))


def allocate(cls: type[T]) -> T:
    """A struct of zeros. Pages that are never touched take no memory."""
    layout: Any = cls
    memory = mmap.mmap(-1, ctypes.sizeof(layout), flags=mmap.MAP_PRIVATE)
    block = layout.from_buffer(memory)
    block.memory = memory
    return cast(T, block)


class Window:
    """The start of a row of numbers below 256, as bytes. Many times quicker than ctypes."""

    def __init__(self, allocated: Any, row: Row, length: int) -> None:
        """`row` lies somewhere within the struct that `allocate` gave."""
        start = ctypes.addressof(cast(Any, row)) - ctypes.addressof(allocated)
        self._memory: mmap.mmap = allocated.memory
        # Numba runs on little-endian processors only.
        self._low_bytes = slice(start, start + 4 * length, 4)

    def read(self) -> bytes:
        return self._memory[self._low_bytes]

    def write(self, values: bytes) -> None:
        self._memory[self._low_bytes] = values


def numbers_in(row: Row) -> memoryview:
    """A lasting view of a row, whose `tolist` is much quicker than a slice."""
    return memoryview(cast(Any, row)).cast("B").cast("i")


class Pointer(types.Type):  # type: ignore[misc]
    """Numba's type for the address of a ctypes struct or array."""

    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(f"{layout.__module__}.{layout.__name__}")

    def can_convert_to(self, _context: Any, other: Any) -> Any:
        is_row = getattr(self.layout, "_type_", None) is ctypes.c_int32
        return Conversion.safe if is_row and other == ANY_ROW else None


ANY_ROW = Pointer(array(0))
"""The type of a `Row` argument, whose length the callee does not know."""

register_model(Pointer)(models.OpaqueModel)


def _type_of(layout: Any) -> Any:
    return Pointer(layout) if issubclass(layout, ctypes.Structure | ctypes.Array) else types.int64


def _read(builder: Any, address: Any, layout: Any) -> Any:
    if isinstance(_type_of(layout), Pointer):
        return address
    number = ir.IntType(8 * ctypes.sizeof(layout))
    return builder.sext(builder.load(builder.bitcast(address, number.as_pointer())), INT64)


def _write(builder: Any, address: Any, layout: Any, value: Any) -> None:
    size = ctypes.sizeof(layout)
    if isinstance(_type_of(layout), Pointer):
        cgutils.raw_memcpy(builder, address, value, INT64(size), 1)
    else:
        number = ir.IntType(8 * size)
        builder.store(builder.trunc(value, number), builder.bitcast(address, number.as_pointer()))


def _field(builder: Any, owner: Pointer, address: Any, name: str) -> tuple[Any, Any]:
    offset = INT64(getattr(owner.layout, name).offset)
    return builder.gep(address, [offset], inbounds=True), dict(owner.layout._fields_)[name]


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    layout = signature.args[0].layout
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if config.BOUNDSCHECK and layout._length_:
        with cgutils.if_unlikely(
            builder, builder.icmp_unsigned(">=", index, INT64(layout._length_))
        ):
            context.call_conv.return_user_exc(builder, IndexError, (layout.__name__,))
    offset = builder.mul(index, INT64(ctypes.sizeof(layout._type_)), flags=["nsw"])
    return builder.gep(arguments[0], [offset], inbounds=True), layout._type_


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Pointer

    def generic_resolve(self, owner: Pointer, name: str) -> Any:
        layout = dict(owner.layout._fields_).get(name)
        return layout and _type_of(layout)


@lower_getattr_generic(Pointer)
def _get_field(_context: Any, builder: Any, owner: Pointer, address: Any, name: str) -> Any:
    return _read(builder, *_field(builder, owner, address, name))


@lower_setattr_generic(Pointer)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    address, layout = _field(builder, signature.args[0], arguments[0], name)
    value = context.cast(builder, arguments[1], signature.args[1], _type_of(layout))
    _write(builder, address, layout, value)


@type_callable(operator.getitem)
def _type_get_item(_context: Any) -> Callable[..., Any]:
    return lambda row, index: _type_of(row.layout._type_) if isinstance(row, Pointer) else None


@type_callable(operator.setitem)
def _type_set_item(_context: Any) -> Callable[..., Any]:
    return lambda row, index, value: types.none if isinstance(row, Pointer) else None


@lower_builtin(operator.getitem, Pointer, types.Any)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _read(builder, *_item(context, builder, signature, arguments))


@lower_builtin(operator.setitem, Pointer, types.Any, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, layout = _item(context, builder, signature, arguments)
    value = context.cast(builder, arguments[2], signature.args[2], _type_of(layout))
    _write(builder, address, layout, value)
    return context.get_dummy_value()


@lower_cast(Pointer, Pointer)
def _forget_length(_context: Any, _builder: Any, _source: Any, _target: Any, address: Any) -> Any:
    return address


@unbox(Pointer)
def _unbox(_type: Pointer, block: Any, context: Any) -> Any:
    builder, view = context.builder, context.pyapi.alloca_buffer()
    context.pyapi.get_buffer(block, view)
    pointer = builder.load(builder.bitcast(view, cgutils.voidptr_t.as_pointer()))
    context.pyapi.release_buffer(view)
    return NativeValue(pointer, is_error=context.pyapi.c_api_error())


def local(layout: Any) -> Callable[[], Any]:
    """A function that gives a kernel a struct or array on its own stack, not zeroed."""

    def define(_context: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
            with builder.goto_entry_block():
                block = builder.alloca(ir.IntType(8), ctypes.sizeof(layout))
            block.align = 64
            return block

        return Pointer(layout)(), emit

    return cast(Callable[[], Any], intrinsic(define))


@intrinsic
def _copy(_context: Any, target: Pointer, source: Pointer) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        _write(builder, arguments[0], target.layout, arguments[1])
        return context.get_dummy_value()

    return types.none(target, target), emit


copy: Callable[[T, T], None] = _copy
"""`copy(target, source)`, in a kernel. Assigning to a field or an item copies as well."""
