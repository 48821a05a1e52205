"""Backups that the service makes by itself.

Each is written on this machine and read back, and then perhaps sent to a server and read back from
there. Only a good one makes an older one go, and only what this database has made is ever deleted.
"""

import hashlib
import logging
import mmap
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import cast

from sqlalchemy import Engine

from gridpress.errors import GridpressError
from gridpress.whole_files import sweep_drafts
from models.backup import write_backup
from models.failures import describe_failure
from models.settings import Settings
from models.upkeep import Backup, add_backup, all_backups, forget_backup, update_backup
from publishing.delivery.destinations import (
    CannotDeleteError,
    DestinationError,
    FileStore,
    checksum_of,
    destination_at,
)
from publishing.delivery.turns import Begin, Turns, TurnTakenError
from publishing.settings.addresses import Address, backup_place
from scheduler.dispatcher import Duty

log = logging.getLogger(__name__)

PAUSE_AFTER_A_FAILURE = timedelta(minutes=30)
_LOOK_SECONDS = 5


class Backups(Duty):
    def __init__(self, settings: Settings) -> None:
        super().__init__("backups", settings, _LOOK_SECONDS)
        self._place = backup_place(settings)
        self._has_tried = False
        """A start heeds no pause, as whatever was wrong may have been mended."""

    def work(self, engine: Engine, now: datetime | None = None) -> None:
        """Make a backup, if one is due and no other scheduler is at it."""
        now, place = now or datetime.now(UTC), self._place
        if place is None:
            with engine.begin() as connection:
                for failed in (each for each in all_backups(connection) if each.error):
                    forget_backup(connection, failed.id)
        elif self._is_due(engine.begin, place, now):
            turns = Turns(engine, self.settings.lease_seconds)
            with suppress(TurnTakenError), turns.take("the backups", within=0) as begin:
                if self._is_due(begin, place, now):
                    self._has_tried = True
                    self._back_up(engine, begin, place, now)
                    self._rotate(begin, place)
        self.all_is_well()

    def _is_due(self, begin: Begin, place: Address, now: datetime) -> bool:
        with begin() as connection:
            made = all_backups(connection)
        if not made or made[0].place != str(place) or not made[0].finished_at:
            return True
        pause = timedelta(hours=self.settings.backup_hours)
        if made[0].error:
            pause = min(pause, PAUSE_AFTER_A_FAILURE) if self._has_tried else timedelta()
        return made[0].started_at + pause <= now

    def _back_up(self, engine: Engine, begin: Begin, place: Address, now: datetime) -> None:
        folder = Path(place.path) if place.is_folder else self.settings.home / "backups"
        with begin() as connection:
            # First of all, so that whatever a kill leaves behind is known, and is cleared away.
            earlier = all_backups(connection)
            name = f"gridpress-{now:%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}.zip"
            backup_id = add_backup(connection, str(place), str(file := folder / name), now)
        started, size, read_back, problem = time.monotonic(), None, False, None
        try:
            _check_room(folder, earlier)
            write_backup(engine, file)
            size = file.stat().st_size
            read_back = place.is_folder or self._send(file, place)
            log.info("backup made", extra={"file": file, "place": str(place), "bytes": size})
        except Exception as error:
            problem = describe_failure(error)
            log.error("backup failed", extra={"place": str(place), "error": problem})
        outcome = {"size": size, "read_back": read_back, "error": problem}
        finished_at = now + timedelta(seconds=time.monotonic() - started)
        with begin() as connection:
            update_backup(connection, backup_id, finished_at=finished_at, **outcome)

    def _send(self, file: Path, place: Address) -> bool:
        """Whether the copy could be read back. An account may be meant only to write."""
        with self._server(place).connected() as server, file.open("rb") as stream:
            # It acts as bytes, and takes no more memory than the machine can spare.
            data = cast(bytes, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
            server.put(file.name, data)
            there = hashlib.sha256()
            is_read = server.fetch(file.name, there.update)
            if is_read and there.hexdigest() != checksum_of(data):
                raise DestinationError("the copy on the server differs from what was sent")
        return is_read

    def _rotate(self, begin: Begin, place: Address) -> None:
        """Keep the latest try, the latest whole file, and so many good ones."""
        with begin() as connection:
            made = all_backups(connection, place=str(place))
        good, whole = [x for x in made if x.is_good], [x for x in made if x.size]
        kept = {*made[:1], *whole[:1], *good[: self.settings.backups_kept]}
        for each in (old := [each for each in made if each not in kept]):
            with suppress(OSError):
                Path(each.file).unlink()
        if old and not place.is_folder:
            try:
                with self._server(place).connected() as server:
                    for each in old:
                        with suppress(CannotDeleteError):  # Then its owner sees to old ones.
                            server.remove(Path(each.file).name)
            except DestinationError:
                return  # They are still known after the next backup.
        with begin() as connection:
            for each in old:
                forget_backup(connection, each.id)

    def _server(self, place: Address) -> FileStore:
        return cast(FileStore, destination_at(place, self.settings))


def _check_room(folder: Path, earlier: Sequence[Backup]) -> None:
    """The database may be on the same disk, so a backup that would all but fill it is not begun."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep_drafts(folder)
    last = next((each.size for each in earlier if each.size), 0)
    if (free := shutil.disk_usage(folder).free) < 2 * last:
        raise GridpressError(
            f"{folder} has {free / 1e6:,.1f} MB free, and the last backup took {last / 1e6:,.1f}"
        )
