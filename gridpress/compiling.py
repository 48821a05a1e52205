"""Lets a program tell its user that the engine is being compiled, without importing Numba."""

from collections.abc import Callable

_listeners: list[Callable[[], object]] = []


def on_compile(listener: Callable[[], object]) -> None:
    """Call `listener` once, when this process first finds a kernel missing from the cache."""
    _listeners.append(listener)


def announce() -> None:
    while _listeners:
        _listeners.pop()()
