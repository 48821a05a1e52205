"""What a program can know and do about the compiling of the engine, without importing Numba."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_THREAD = "gridpress-compiling"
_listeners: list[Callable[[], object]] = []

announced = threading.Event()
"""Set whenever a kernel is found missing. Whoever shows that clears it, once work goes on."""


def folder() -> Path:
    """Where compiled kernels are kept."""
    import platformdirs

    chosen = os.environ.get("GRIDPRESS_CACHE") or platformdirs.user_cache_dir("gridpress")
    return Path(chosen) / "kernels"


def has_generated_before() -> bool:
    """Whether the folder has the verdict, which every search needs, from any version."""
    return any(folder().glob("goal.find_verdict-*.nbi"))


def on_compile(listener: Callable[[], object]) -> None:
    """Call `listener` once, when this process first finds a kernel missing from the cache."""
    _listeners.append(listener)


def announce() -> None:
    announced.set()
    while _listeners:
        _listeners.pop()()


def run_aside(compile_kernel: Callable[[], T]) -> T:
    """Compile in another thread, so that this one hears Ctrl-C while LLVM is at work.

    After a Ctrl-C the kernel in hand is still finished, and Python waits for that as it exits.
    """
    pool = ThreadPoolExecutor(1, _THREAD)
    compiled = pool.submit(compile_kernel)
    pool.shutdown(wait=False)
    return compiled.result()


def is_left_running() -> bool:
    return any(thread.name.startswith(_THREAD) for thread in threading.enumerate())
