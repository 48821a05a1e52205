"""The database and the broker that a command works with: the user's own, or those of its home.

The first command into a home starts its servers, and the last one out stops them.
"""

import logging
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Engine

from app.processes.embedded import Postgres, Redis, Server, ServerError, is_locked, locked
from gridpress.errors import RequestError
from models import schema
from models.database import open_engine, require_own_sessions
from models.settings import Settings

log = logging.getLogger(__name__)

# A socket's path may have about 100 bytes, and must survive being part of a URL.
_SHORT_AND_PLAIN = re.compile(r"[\w/.-]{1,50}", re.ASCII)
_BOTH_OR_NEITHER = (
    "{} is set but {} is not; set both to use your own servers, or neither for the embedded ones"
)


@dataclass(slots=True)
class Servers:
    engine: Engine
    settings: Settings
    """With the URLs of the servers in use."""
    home: "Home | None"
    """None when the servers are the user's own."""

    def need_broker(self) -> Settings:
        """Start an embedded broker, or check the user's. Return the settings, with both URLs."""
        if self.home:
            url = self.home.start(self.home.redis)
            self.settings = self.settings.model_copy(update={"broker_url": url})
        elif not self.settings.broker_url:
            raise RequestError(
                _BOTH_OR_NEITHER.format("GRIDPRESS_DATABASE_URL", "GRIDPRESS_BROKER_URL")
            )
        else:
            self._call_broker(self.settings.broker_url)
        return self.settings

    def _call_broker(self, url: str) -> None:
        from workers.broker import Broker

        with closing(Broker(url, database="")) as broker:
            broker.waiting()

    def running_broker(self) -> str | None:
        """The broker's URL, without starting an embedded one."""
        if self.home:
            return self.home.redis.url if self.home.is_running(self.home.redis) else None
        return self.settings.broker_url

    def need_reviving(self) -> bool:
        """Much cheaper than `revive`, as it calls no server."""
        if not self.home:
            return False
        wanted = [self.home.postgres, *([self.home.redis] if self.settings.broker_url else [])]
        return not all(each.socket.exists() and self.home.is_running(each) for each in wanted)

    def revive(self) -> None:
        """Start again any embedded server that has died or lost its socket."""
        if self.home:
            self.home.start(self.home.postgres)
            if self.settings.broker_url:
                self.home.start(self.home.redis)


@contextmanager
def open_servers(announce: Callable[[str], None], *, any_schema: bool = False) -> Iterator[Servers]:
    """Connect as the settings say. The embedded database migrates itself; another is checked."""
    settings = Settings.load()
    with ExitStack() as stack:
        with ExitStack() as keep_out:
            home, url = None, settings.database_url
            if url is None:
                if settings.broker_url:
                    raise RequestError(
                        _BOTH_OR_NEITHER.format("GRIDPRESS_BROKER_URL", "GRIDPRESS_DATABASE_URL")
                    )
                _forget_other_postgres()
                home = stack.enter_context(attach(settings.home, announce, keep_out))
                home.postgres.start()
                url = home.postgres.url
                backup_to = settings.backup_to or str(settings.home / "backups")
                settings = settings.model_copy(update={"backup_to": backup_to})
            else:
                require_own_sessions(url)
            engine = open_engine(url)
            stack.callback(engine.dispose)
            servers = Servers(engine, settings.model_copy(update={"database_url": url}), home)
            if home:
                upgrade(servers, announce)
            elif not any_schema:
                with engine.connect() as connection:
                    schema.require_current(connection)
        yield servers


def upgrade(servers: Servers, announce: Callable[[str], None], *, with_backup: bool = True) -> str:
    """Migrate after a backup, and never under another release. Return the schema's revision."""
    newest = schema.known_revisions()[-1]
    with servers.engine.connect() as connection:
        if schema.is_current(connection):
            return newest
        revision = schema.current_revision(connection)
        schema.refuse_other_releases(connection)
    # One of this release would have upgraded it on its way in.
    if revision and servers.home and not servers.home.was_unused:
        raise schema.in_use_error(f"it has {servers.home.path} open")
    if revision and with_backup:
        from models.backup import write_backup

        backup = servers.settings.home / "backups" / f"before-upgrade-from-{revision}.zip"
        announce(f"Backing up the database before it is upgraded, to {backup}")
        backup.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_backup(servers.engine, backup)
    with servers.engine.begin() as connection:
        schema.upgrade(connection, announce)
    return newest


def _forget_other_postgres() -> None:
    """PGHOSTADDR and its kin describe some other server, and libpq would heed them."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]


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
        self.was_unused = not is_locked(path / "run" / "users.lock")
        """Whether no other command or service had a share as this one came."""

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
def attach(
    path: Path, announce: Callable[[str], None], keep_out: ExitStack | None = None
) -> Iterator[Home]:
    """With `keep_out`, no other command can come in until that stack is closed."""
    _prepare(path)
    users, link = path / "run" / "users.lock", _link(path)
    with ExitStack() as share:
        with ExitStack() as entering:
            (keep_out or entering).enter_context(_control(path))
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
            home = Home(path, sockets, announce, share)
            share.enter_context(locked(users, shared=True))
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
