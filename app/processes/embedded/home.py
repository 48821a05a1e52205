"""A home's servers: the first command in starts them, and the last one out stops them."""

import logging
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from app.processes.embedded.locks import is_locked, locked
from app.processes.embedded.postgres import Postgres
from app.processes.embedded.redis import Redis
from app.processes.embedded.server import Server, ServerError

log = logging.getLogger(__name__)

# A socket's path may have about 100 bytes, and must survive being part of a URL.
_SHORT_AND_PLAIN = re.compile(r"[\w/.-]{1,50}", re.ASCII)


class SocketsLostError(ServerError):
    """The sockets' folder is gone for good. Only a new start, with a new folder, helps."""


class Home:
    """A command's share in the servers of a home. Get one from `attach`."""

    def __init__(
        self, path: Path, sockets: Path, announce: Callable[[str], None], share: ExitStack
    ) -> None:
        self.path = path
        self.postgres = Postgres(path, sockets, announce)
        self.redis = Redis(path, sockets)
        self._sockets = sockets
        self._share = share

    def start(self, server: Server) -> str:
        """See that a server runs and can be called, and return its URL."""
        with _control(self.path):
            if _recorded_sockets(_link(self.path)) != self._sockets:
                self._remake_sockets()
            server.start()
        return server.url

    def _remake_sockets(self) -> None:
        """Under the same name, so that the URLs which running processes hold stay true."""
        log.warning("sockets' folder removed", extra={"folder": self._sockets})
        try:
            self._sockets.mkdir(mode=0o700)
        except OSError as error:
            raise SocketsLostError(
                f"the servers' sockets in {self._sockets} were removed, and the folder cannot be "
                f"made again ({error.strerror}); start Gridpress again"
            ) from None
        self._hold_sockets()

    def _hold_sockets(self) -> None:
        """systemd does not clean a temporary folder that is locked."""
        self._share.enter_context(locked(self._sockets, shared=True))

    def is_running(self, server: Server) -> bool:
        with _control(self.path):
            return server.is_running()

    def _stop(self) -> None:
        try:
            self.redis.stop()
        finally:
            self.postgres.stop()


@contextmanager
def attach(path: Path, announce: Callable[[str], None]) -> Iterator[Home]:
    _prepare(path)
    users, link = path / "run" / "users.lock", _link(path)
    with ExitStack() as share:
        with _control(path):
            sockets = _recorded_sockets(link)
            if sockets is None:
                if is_locked(users):
                    raise ServerError(
                        f"the servers of {path} are in use, but their sockets are out of reach. "
                        "If their folder was just removed, try again; if that does not help, start "
                        "the running Gridpress again, outside any container or private /tmp"
                    )
                sockets = _new_sockets(link)
                # Any server left over from a killed command listens where nobody can call.
                Home(path, sockets, announce, share)._stop()
            share.enter_context(locked(users, shared=True))
            home = Home(path, sockets, announce, share)
            home._hold_sockets()
        try:
            yield home
        finally:
            with _control(path):
                share.close()
                if not is_locked(users):
                    home._stop()
                    if _recorded_sockets(link):
                        shutil.rmtree(sockets, ignore_errors=True)
                    link.unlink(missing_ok=True)


def _control(path: Path) -> AbstractContextManager[int]:
    return locked(path / "run" / "control.lock")


def _link(path: Path) -> Path:
    return path / "run" / "sockets"


def _prepare(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise ServerError(f"GRIDPRESS_HOME must be a folder, and {path} is not")
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    run = path / "run"
    run.mkdir(mode=0o700, exist_ok=True)
    if (owner := run.stat().st_uid) != os.geteuid():
        raise ServerError(f"{path} belongs to user {owner}; run Gridpress as that user")


def _prefix(link: Path) -> str:
    """Ties a socket folder to one home, so that a copy of a home never calls the original."""
    run = link.parent.stat()
    return f"gridpress-{run.st_dev:x}-{run.st_ino:x}-"


def _recorded_sockets(link: Path) -> Path | None:
    try:
        folder = link.readlink()
        found = folder.lstat()
    except OSError:
        return None
    # After a reboot, anybody could have made a folder of the same name.
    ours = stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
    return folder if ours and folder.name.startswith(_prefix(link)) else None


def _new_sockets(link: Path) -> Path:
    # Root runs a copy of Postgres from there.
    unfit = os.ST_RDONLY | (getattr(os, "ST_NOEXEC", 0) if os.geteuid() == 0 else 0)
    for parent in ("/tmp", "/var/tmp", os.environ.get("TMPDIR", "")):
        usable = _SHORT_AND_PLAIN.fullmatch(parent) and os.access(parent, os.W_OK)
        if usable and not os.statvfs(parent).f_flag & unfit:
            link.unlink(missing_ok=True)
            link.symlink_to(tempfile.mkdtemp(prefix=_prefix(link), dir=parent))
            return link.readlink()
    raise ServerError("no folder suits the servers' sockets; set TMPDIR to a short, plain path")
