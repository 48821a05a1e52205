"""Sixteen 32-bit numbers that are worked on at once: here, one for each digit.

LLVM turns each operation into whatever the processor has, from one AVX-512 instruction to four
of NEON or SSE. A plain number beside `Lanes` stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from gridpress.engine.runtime.instructions import instruction
from gridpress.engine.runtime.structs import ANY_ROW, INT64, Row

WIDTH = 16


class Lanes(Protocol):
    def __and__(self, other: "Lanes | int") -> "Lanes": ...
    def __or__(self, other: "Lanes | int") -> "Lanes": ...
    def __xor__(self, other: "Lanes | int") -> "Lanes": ...
    def __add__(self, other: "Lanes | int") -> "Lanes": ...
    def __sub__(self, other: "Lanes | int") -> "Lanes": ...
    def __mul__(self, other: "Lanes | int") -> "Lanes": ...
    def __lshift__(self, other: int) -> "Lanes": ...
    def __rshift__(self, other: int) -> "Lanes": ...
    def __invert__(self) -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


LANES = _LanesType("Lanes")
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(_INT32, WIDTH)
_ZERO = _VECTOR([0] * WIDTH)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _broadcast(builder: Any, number: Any) -> Any:
    one = builder.insert_element(_ZERO, builder.trunc(number, _INT32), _INT32(0))
    return builder.shuffle_vector(one, one, _ZERO)


def _define_operator(function: Any, opcode: str) -> None:
    @type_callable(function)
    def result_type(_context: Any) -> Callable[..., Any]:
        return lambda left, right: LANES if left == LANES else None

    @lower_builtin(function, _LanesType, types.Any)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[1] != LANES:
            right = _broadcast(
                builder, context.cast(builder, right, signature.args[1], types.int64)
            )
        return getattr(builder, opcode)(left, right)


for _function, _opcode in {
    operator.and_: "and_",
    operator.iand: "and_",
    operator.or_: "or_",
    operator.ior: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define_operator(_function, _opcode)


@type_callable(operator.invert)
def _type_invert(_context: Any) -> Callable[..., Any]:
    return lambda lanes: LANES if lanes == LANES else None


@lower_builtin(operator.invert, _LanesType)
def _invert(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    return builder.xor(arguments[0], _VECTOR([-1] * WIDTH))


def _address(builder: Any, row: Any, start: Any) -> Any:
    number = builder.gep(builder.bitcast(row, _INT32.as_pointer()), [start])
    return builder.bitcast(number, _VECTOR.as_pointer())


@instruction(LANES(ANY_ROW))
def _load(builder: Any, row: Any) -> Any:
    return builder.load(_address(builder, row, INT64(0)), align=4)


@instruction(LANES(ANY_ROW, types.int64))
def _load_from(builder: Any, row: Any, start: Any) -> Any:
    return builder.load(_address(builder, row, start), align=4)


@instruction(types.none(ANY_ROW, LANES))
def _store(builder: Any, row: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, row, INT64(0)), align=4)


@instruction(types.none(ANY_ROW, types.int64, LANES))
def _store_at(builder: Any, row: Any, start: Any, lanes: Any) -> None:
    builder.store(lanes, _address(builder, row, start), align=4)


@instruction(LANES(types.int64, types.int64))
def _only(builder: Any, chosen: Any, number: Any) -> Any:
    flags = builder.trunc(chosen, ir.IntType(WIDTH))
    mask = builder.bitcast(flags, ir.VectorType(ir.IntType(1), WIDTH))
    return builder.select(mask, _broadcast(builder, number), _ZERO)


@instruction(types.int64(LANES))
def _occupied(builder: Any, lanes: Any) -> Any:
    mask = builder.icmp_unsigned("!=", lanes, _ZERO)
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), INT64)


@instruction(types.int64(LANES))
def _first(builder: Any, lanes: Any) -> Any:
    return builder.zext(builder.extract_element(lanes, _INT32(0)), INT64)


@instruction(types.int64(LANES))
def _merged(builder: Any, lanes: Any) -> Any:
    merge = _declared(builder, "llvm.vector.reduce.or.v16i32", _INT32)
    return builder.zext(builder.call(merge, [lanes]), INT64)


@instruction(types.int64(LANES, types.int64))
def _no_larger(builder: Any, lanes: Any, size: Any) -> Any:
    counts = builder.call(_declared(builder, "llvm.ctpop.v16i32", _VECTOR), [lanes])
    mask = builder.icmp_signed("<=", counts, _broadcast(builder, size))
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), INT64)


def _declared(builder: Any, name: str, result: Any) -> Any:
    return cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [_VECTOR]), name)


def swapper(distance: int) -> Callable[[Lanes], Lanes]:
    """A function that swaps each lane `i` with lane `i ^ distance`."""

    @instruction(LANES(LANES))
    def swap(builder: Any, lanes: Any) -> Any:
        return builder.shuffle_vector(lanes, lanes, _VECTOR([i ^ distance for i in range(WIDTH)]))

    return swap  # type: ignore[no-any-return]


load: Callable[[Row], Lanes] = _load
"""The first sixteen numbers of a row."""
load_from: Callable[[Row, int], Lanes] = _load_from
store: Callable[[Row, Lanes], None] = _store
store_at: Callable[[Row, int, Lanes], None] = _store_at
only: Callable[[int, int], Lanes] = _only
"""`only(chosen, number)`: the number in each lane whose bit is set in `chosen`, else zero."""
occupied: Callable[[Lanes], int] = _occupied
"""One bit for each lane that is not zero."""
first: Callable[[Lanes], int] = _first
merged: Callable[[Lanes], int] = _merged
"""The bits that any lane has."""
no_larger: Callable[[Lanes, int], int] = _no_larger
"""`no_larger(sets, size)`: one bit for each lane that has at most `size` bits."""
