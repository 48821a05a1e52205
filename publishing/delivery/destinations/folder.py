"""Folders, on this machine and on a server. A file arrives as a draft, and is then renamed."""

import secrets
import stat
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from gridpress.whole_files import sweep_drafts, whole_file
from publishing.delivery.destinations import (
    DROPPED,
    CannotDeleteError,
    DestinationError,
    FileStore,
    NotSentError,
    RefusedError,
    draft_names,
)
from publishing.settings.addresses import check_folder


class Folder(FileStore):
    """Files stay in it, so one that has gone or changed is a fault to mend."""

    takes_whole_issues = True

    @property
    def path(self) -> Path:
        return Path(self.address.path)

    def connect(self) -> None:
        check_folder(self.address.path)
        if self.path.exists() and not self.path.is_dir():
            raise DestinationError(f"{self.path} is a file; a folder is needed")
        self.path.mkdir(parents=True, exist_ok=True)
        sweep_drafts(self.path)

    def fetch(self, name: str, take: Callable[[bytes], object]) -> bool:
        """What is no plain file reads as empty. To open a pipe would be to wait for ever."""
        path = self.path / name
        with suppress(FileNotFoundError):
            take(path.read_bytes() if stat.S_ISREG(path.stat().st_mode) else b"")
            return True
        return False

    def put(self, name: str, data: bytes) -> None:
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            # Writing through a link would reach outside the folder, and a pipe would take no file.
            path.unlink(missing_ok=True)
        with whole_file(path) as stream:
            stream.write(data)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)


def written_at(file: Path) -> datetime:
    """Now, if the file has gone."""
    with suppress(FileNotFoundError):
        return datetime.fromtimestamp(file.stat().st_mtime, UTC)
    return datetime.now(UTC)


def glance(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """By name, a text that changes when the file does. No file is read."""
    found = {}
    for name in names:
        with suppress(OSError):
            facts = (folder / name).stat()
            found[name] = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ino}"
    return found


class ServerFolder(FileStore):
    """What SFTP and FTP share. Each step raises NotSentError if the server says no."""

    @abstractmethod
    def _upload(self, name: str, data: bytes) -> None: ...

    @abstractmethod
    def _rename(self, draft: str, name: str) -> None: ...

    @abstractmethod
    def _delete(self, name: str) -> None: ...

    @abstractmethod
    def _size(self, name: str) -> int | None:
        """None if the server does not tell."""

    @abstractmethod
    def _is_gone(self, name: str) -> bool:
        """Whether there is evidence that a file which could not be deleted is not there."""

    def put(self, name: str, data: bytes) -> None:
        # An account that can neither delete nor overwrite needs a new name after a failure.
        drafts = *draft_names(name), f"gridpress.{name}.{secrets.token_hex(4)}.part"
        try:
            draft = self._upload_as_any(drafts, data)
            # To some servers a connection that breaks is the end of the file.
            if (size := self._size(draft)) not in (None, len(data)):
                raise DestinationError(f"{DROPPED} in the middle of {name}")
            try:
                self._rename(draft, name)
            except NotSentError:
                if self._size(draft) != size:
                    raise DestinationError(f"somebody else has taken {draft} away") from None
                self._replace(draft, name)
        except NotSentError as error:
            self._discard(drafts)
            raise type(error)(f"the server refused {name}: {error}") from None

    def remove(self, name: str) -> None:
        self._discard(draft_names(name))
        try:
            self._delete(name)
        except NotSentError as error:
            if not self._is_gone(name):
                raise CannotDeleteError(f"the server answered: {error}") from None

    def _upload_as_any(self, names: Sequence[str], data: bytes) -> str:
        """Gives the first of the names that the server takes."""
        for name in names[:-1]:
            with suppress(RefusedError):
                self._upload(name, data)
                return name
        self._upload(names[-1], data)
        return names[-1]

    def _replace(self, draft: str, name: str) -> None:
        """On many servers a rename replaces nothing."""
        self._discard([name])
        try:
            self._rename(draft, name)
        except NotSentError as error:
            if self._is_gone(name):
                raise
            raise RefusedError(
                f"{error}; the account cannot delete an earlier file of that name, so the client "
                "must remove it"
            ) from None

    def _discard(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(NotSentError):
                self._delete(name)
