"""What Postgres and Redis have in common as processes that outlive the command that started them.

A server inherits a file lock, so "is it running?" has an answer that no crash, reboot or reused
process id can falsify. Callers take turns through the home's control lock.
"""

import importlib.util
import os
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from app.processes.embedded.locks import is_locked, locked
from gridpress.errors import GridpressError

PATIENCE_SECONDS = 120
"""Recovery after a crash, or the checkpoint before a stop, can take a while."""
_POLL_SECONDS = 0.01
_LARGEST_LOG = 1 << 20


class ServerError(GridpressError):
    """An embedded server would not start or stop."""


class Server(ABC):
    name: str
    programs: tuple[str, ...]
    stop_signal: signal.Signals

    def __init__(self, home: Path, sockets: Path) -> None:
        self.home = home
        self.sockets = sockets
        self.log = home / "run" / f"{self.name.lower()}.log"
        self._lock = self.log.with_suffix(".lock")
        self._child: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def url(self) -> str: ...

    @property
    @abstractmethod
    def pid_file(self) -> Path: ...

    @property
    @abstractmethod
    def socket(self) -> Path: ...

    @abstractmethod
    def answers(self) -> bool: ...

    @abstractmethod
    def launch(self) -> None: ...

    def is_running(self) -> bool:
        if self._child:
            self._child.poll()
        return is_locked(self._lock)

    def process(self) -> psutil.Process | None:
        """The process that the pid file names, if it is still this kind of server."""
        try:
            process = psutil.Process(int(self.pid_file.read_bytes().split()[0]))
            alive = process.status() != psutil.STATUS_ZOMBIE
            return process if alive and process.name() in self.programs else None
        except (OSError, ValueError, IndexError, psutil.Error):
            return None

    def start(self) -> None:
        """Return once the server answers, whether it had to be started or was there already."""
        launched = False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self.is_running():
                if self.answers():
                    return
                if not launched and not self.socket.exists():
                    # It was cleaned away, and a server makes its socket only as it starts.
                    self.stop()
            elif launched:
                raise self.failure("did not start")
            else:
                self.launch()
                launched = True
            time.sleep(_POLL_SECONDS)
        raise self.failure("does not answer")

    def stop(self) -> None:
        asked = False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_running():
            if time.monotonic() > deadline:
                raise self.failure("did not stop")
            # A server that is only just starting has yet to write its pid file.
            if not asked and (process := self.process()):
                process.send_signal(self.stop_signal)
                asked = True
            time.sleep(_POLL_SECONDS)
        if self._child:
            self._child.wait()

    def spawn(
        self, command: Sequence[str | Path], keep_open: Sequence[int] = (), **account: Any
    ) -> "subprocess.Popen[bytes]":
        """Run a program under the server's lock, out of reach of the terminal's Ctrl-C."""
        if self.log.exists() and self.log.stat().st_size > _LARGEST_LOG:
            self.log.replace(self.log.with_suffix(".log.old"))
        with locked(self._lock) as lock, self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                pass_fds=(lock, *keep_open),
                start_new_session=True,
                umask=0o077,
                **account,
            )
        return self._child

    def failure(self, what: str) -> ServerError:
        lines = self.log.read_text(errors="replace").splitlines()[-12:] if self.log.exists() else []
        # On a full disk the server cannot even log its complaint.
        if (
            any("No space left" in line for line in lines)
            or psutil.disk_usage(str(self.home)).free < 1 << 20
        ):
            return ServerError(
                f"the disk that holds {self.home} is full, so {self.name} {what}; "
                "what was stored is safe. Free some space and try again"
            )
        grave = [line for line in lines if any(w in line for w in ("FATAL", "PANIC", "rror"))]
        last_words = "".join(f": {line.strip()}" for line in (grave or lines)[-1:])
        return ServerError(f"the embedded {self.name} {what}{last_words} (see {self.log})")


def package_folder(package: str) -> Path | None:
    """Where a package that carries a server is installed. Importing it would run its wrapper."""
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None
