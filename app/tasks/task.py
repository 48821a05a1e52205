"""What an action is given while it runs."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from app.actions.call import Call, Caller
from gridpress.errors import RequestError
from models.pipeline.batches import Batch, get_batches
from models.refusals import ShortStockError
from models.settings import Settings
from models.tasks.tasks import StoredTask, read_file
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError
from scheduler.ordering import restock

LARGEST_RESULT = 100_000_000
"""Bytes, of all the files that a task makes."""


class Stopped(BaseException):
    """The task is cancelled, or another worker has it. Like Ctrl-C, it passes every handler."""


class Postponed(BaseException):
    """The task gives up its worker, which may be the only one, until some batches have ended."""

    def __init__(self, batches: list[Batch]) -> None:
        self.awaited = [batch.id for batch in batches]


class Task:
    """It may be cut short at any point and begun again, so its work must be safe to repeat."""

    def __init__(self, engine: Engine, stored: StoredTask, folder: Path) -> None:
        self.engine = engine
        self.stored = stored
        self.options: dict[str, Any] = stored.options
        self.folder = folder
        """Empty, and removed afterwards."""
        self.files: dict[str, bytes] = {}
        self.progress: tuple[int, int | None] = (0, None)
        self.stopping = threading.Event()

    @property
    def call(self) -> Call:
        """For an action. Whoever started the task was allowed to."""
        return Call(Caller(), self.engine, Settings.load(), self.restock)

    def upload(self, name: str) -> bytes:
        with self.engine.connect() as connection:
            return read_file(connection, self.stored.id, name, made=False)

    def report(self, done: int, total: int | None = None) -> None:
        """Cheap enough for every puzzle. This is where a cancelled task stops."""
        self.progress = done, total
        if self.stopping.is_set():
            raise Stopped

    def keep(self, name: str, content: bytes) -> None:
        """A file to download, once the task is done."""
        self.files[name] = content
        if sum(map(len, self.files.values())) > LARGEST_RESULT:
            limit = f"{LARGEST_RESULT // 10**6} MB"
            raise RequestError(f"its files come to over {limit}, which is the limit; ask for less")

    def restock(self, missing: Mapping[Slot, int]) -> None:
        """For `with_stock`. The task begins again when the puzzles are made."""
        with self.engine.connect() as connection:
            earlier = get_batches(connection, self.stored.awaited)
        for batch in earlier:
            if batch.status != "done":
                ended = f"batch {batch.id} ended as {batch.status}"
                raise ShortStockError(f"{ShortfallError(missing)}, as {ended}")
        restock(self.engine, _postpone, missing)


def _postpone(batches: list[Batch]) -> None:
    raise Postponed(batches)
