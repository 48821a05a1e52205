"""Declares a function whose body is LLVM instructions."""

import inspect
from collections.abc import Callable
from typing import Any

from numba.extending import intrinsic


def instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Decorate `emit(builder, *arguments)`, which writes the code in place of each call."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def lower(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            result = emit(builder, *arguments)
            return context.get_dummy_value() if result is None else result

        def define(*_types: Any) -> Any:
            return signature, lower

        # Numba reads the number of arguments from here, and skips the first as we skip `builder`.
        define.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        define.__name__ = emit.__name__
        return intrinsic(define)

    return decorate
