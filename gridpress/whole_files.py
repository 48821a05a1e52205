"""Files that appear whole or not at all.

Each is written as a hidden draft, which its writer keeps locked. A lock ends with its process, so
a draft that can be locked was left by one that was killed, and the next writer there removes it.
"""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DESCRIPTORS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_DRAFT = re.compile(r"\.gridpress-[0-9a-f]{16}-locked\.part")
_NAMES_PER_WRITE = 100
"""A folder of 5,000 files is swept at every 50th write, so that filling it stays linear."""

_writes_until_sweep: dict[Path, int] = {}


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write to a hidden file beside `path`, which takes its place only if the block succeeds."""
    if path.parent in _DESCRIPTORS or (path.exists() and not path.is_file()):
        # A pipe, a device, or the file behind /dev/stdout must be written to, never replaced.
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    if (writes := _writes_until_sweep.pop(target.parent, 0)) > 1:
        _writes_until_sweep[target.parent] = writes - 1
    else:
        sweep_drafts(target.parent)
    draft = target.with_name(f".gridpress-{secrets.token_hex(8)}-locked.part")
    try:
        with _create_locked(draft) as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _create_locked(draft: Path) -> BinaryIO:
    while True:
        stream = draft.open("xb")
        # Where the file system has no locks, no sweep gets one either.
        with suppress(OSError):
            fcntl.flock(stream, fcntl.LOCK_EX)
        if draft.exists():
            return stream
        stream.close()  # A sweep came between creating and locking it.


def sweep_drafts(folder: Path) -> None:
    """Remove abandoned drafts. What cannot be listed, locked or removed is left alone."""
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208
        if len(names) > _NAMES_PER_WRITE:
            _writes_until_sweep[folder] = len(names) // _NAMES_PER_WRITE
        for found in filter(None, map(_DRAFT.fullmatch, names)):
            with suppress(OSError):
                _remove_if_unlocked(folder / found[0])


def _remove_if_unlocked(draft: Path) -> None:
    handle = os.open(draft, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
        draft.unlink()
    finally:
        os.close(handle)
