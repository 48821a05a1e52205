"""A folder on this machine."""

import fcntl
import hashlib
import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from gridpress.whole_files import sweep_drafts, whole_file
from publishing.delivery.destinations import DestinationError, FileStore
from publishing.delivery.watch import Watch

_POLL_SECONDS = 0.05


class Folder(FileStore):
    keeps_files = True
    takes_whole_issues = True

    def __init__(self, path: Path) -> None:
        self.path = path

    def connect(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise DestinationError(f"{self.path} is a file; a folder is needed")
        self.path.mkdir(parents=True, exist_ok=True)

    def close(self) -> None:
        """Nothing stays open."""

    @contextmanager
    def locked(self, watch: Watch) -> Iterator[None]:
        """Take turns with others who write editions here, and clear away what a kill left."""
        self.connect()
        handle = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            _lock(handle, watch)
            sweep_drafts(self.path)
            yield
        finally:
            os.close(handle)

    def read(self, name: str) -> bytes | None:
        """What is no plain file reads as empty. To open a pipe would be to wait for ever."""
        path = self.path / name
        try:
            return path.read_bytes() if stat.S_ISREG(path.stat().st_mode) else b""
        except FileNotFoundError:
            return None

    def checksum(self, name: str) -> str | None:
        data = self.read(name)
        return None if data is None else hashlib.sha256(data).hexdigest()

    def put(self, name: str, data: bytes) -> None:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            # Writing through a link would reach outside the folder, and a pipe would take no file.
            path.unlink(missing_ok=True)
        with whole_file(path) as stream:
            stream.write(data)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def written_at(self, name: str) -> datetime:
        """Now, if the file has gone."""
        try:
            return datetime.fromtimestamp((self.path / name).stat().st_mtime, UTC)
        except FileNotFoundError:
            return datetime.now(UTC)

    def glance(self, names: Iterable[str]) -> dict[str, str]:
        """By name, a text that changes when the file does. No file is read."""
        found = {}
        for name in names:
            with suppress(OSError):
                facts = (self.path / name).stat()
                found[name] = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ino}"
        return found


def _lock(handle: int, watch: Watch) -> None:
    changed = os.fstat(handle).st_mtime_ns
    with watch.waiting_for("another program keeps the folder locked"):
        while True:
            with suppress(BlockingIOError):
                return fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The holder is not hung while it writes files, or while it draws them in this process.
            if changed != (changed := os.fstat(handle).st_mtime_ns):
                watch.note_progress()
            with watch.own_work():
                pass
            time.sleep(_POLL_SECONDS)
