"""Small sets as the bits of a number: `count(s)`, `lowest(s)`, `for digit in bits(s)`."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from gridpress.engine.runtime.instructions import instruction
from gridpress.engine.runtime.structs import INT64


class _Bits(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator, held as a pointer to the bits that are still to come."""


register_model(_Bits)(models.OpaqueModel)


@instruction(types.int64(types.int64))
def _count(builder: Any, members: Any) -> Any:
    return builder.ctpop(members)


@instruction(types.int64(types.int64))
def _lowest(builder: Any, members: Any) -> Any:
    return builder.cttz(members, ir.IntType(1)(0))


@instruction(_Bits("bits", types.int64)(types.int64))
def _bits(builder: Any, members: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, members), cgutils.voidptr_t)


@lower_builtin("iternext", _Bits)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(_context: Any, builder: Any, _signature: Any, arguments: Any, result: Any) -> None:
    state = builder.bitcast(arguments[0], INT64.as_pointer())
    members = builder.load(state)
    result.set_valid(builder.icmp_unsigned("!=", members, INT64(0)))
    result.yield_(builder.cttz(members, ir.IntType(1)(0)))
    builder.store(builder.and_(members, builder.sub(members, INT64(1))), state)


count: Callable[[int], int] = _count
lowest: Callable[[int], int] = _lowest
bits: Callable[[int], Iterator[int]] = _bits
