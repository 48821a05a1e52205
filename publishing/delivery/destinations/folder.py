"""A folder on this machine."""

import hashlib
import stat
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from gridpress.whole_files import sweep_drafts, whole_file
from publishing.delivery.destinations import DestinationError, FileStore


class Folder(FileStore):
    keeps_files = True
    takes_whole_issues = True

    def __init__(self, path: Path) -> None:
        self.path = path

    def connect(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise DestinationError(f"{self.path} is a file; a folder is needed")
        self.path.mkdir(parents=True, exist_ok=True)
        sweep_drafts(self.path)

    def close(self) -> None:
        """Nothing stays open."""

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
