"""Keeps compiled kernels in the user's cache folder, under a hash of all the source they use.

Numba's own cache lives beside the source, which may be read-only, and it misses an edit to a
function that a kernel calls in another file.
"""

import fcntl
import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, config

from gridpress.compiling import announce, folder

# A module, and the names taken from it, which may be modules too. ruff forbids relative imports.
_IMPORT = re.compile(r"^ *(?:from|import) (gridpress[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)
_ROOT = Path(__file__).parents[3]


@cache
def source_hash(module: str, root: Path = _ROOT) -> str:
    """A hash of a module and of every Gridpress module that it imports, however indirectly.

    Call it as the module is imported: by the time a kernel is compiled, the files may be newer.
    """
    sources: dict[Path, str] = {}
    waiting = [module]
    while waiting:
        file = root.joinpath(*waiting.pop().split(".")).with_suffix(".py")
        if file not in sources and (source := _read(file)):
            sources[file] = source
            for name, taken in _IMPORT.findall(source):
                waiting += [name, *(f"{name}.{each}" for each in re.findall(r"\b[a-z]\w*", taken))]
    parts = (numba.__version__, str(config.BOUNDSCHECK), *sorted(sources.values()))
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:20]


@cache
def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.is_file() else ""


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._hash = source_hash(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(folder())

    def get_source_stamp(self) -> str:
        return self._hash

    def get_disambiguator(self) -> str:
        return self._hash


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that is missing, damaged or cannot be written costs time, and nothing else."""

    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first loads all of Numba's typing rules, which only compiling needs.
            compiled = self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            announce()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def is_empty(self) -> bool:
        return not Path(self._cache_file._index_path).exists()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for any other process that is compiling this kernel, so that only one does."""
        with ExitStack() as held:
            with suppress(OSError):
                folder().mkdir(parents=True, exist_ok=True)
                lock = held.enter_context((folder() / f"{self._impl.filename_base}.lock").open("a"))
                if self.is_empty():
                    announce()
                fcntl.flock(lock, fcntl.LOCK_EX)
                # Closing would not be enough, should another thread fork meanwhile.
                held.callback(fcntl.flock, lock, fcntl.LOCK_UN)
            yield
