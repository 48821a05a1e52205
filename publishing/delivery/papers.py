"""The papers that are served unattended, read without loading any calendar.

A paper's `state` stands for all that its due files follow from. Work that was done for the present
state need not be looked at again, which is what makes an idle pass cheap.
"""

import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from models.publishing.deliveries import StoredDestination, current_destinations
from models.publishing.publications import (
    StoredPublication,
    all_publications,
    calendar_states,
    require_publications,
)
from publishing.delivery.destinations.folder import Folder
from publishing.pages.artwork import release
from publishing.settings.addresses import Address
from publishing.settings.publication import Publication

_GLANCE_SECONDS = 1.5


@dataclass(frozen=True)
class ServedPaper:
    row: StoredPublication
    now: datetime
    destinations: dict[str, StoredDestination]
    """By address: those that were served so far."""
    _calendar: str

    @cached_property
    def publication(self) -> Publication:
        return Publication.model_validate(self.row.settings)

    @cached_property
    def state(self) -> str:
        return f"{release()} {self.publication.today(self.now)} {self._calendar}"

    @cached_property
    def addresses(self) -> tuple[Address, ...]:
        """Empty if its settings cannot be read. Whoever asks for those is told why."""
        try:
            return self.publication.addresses
        except ValueError:
            return ()

    @property
    def is_unattended(self) -> bool:
        return bool(self.publication.deliver_to or self.publication.public)


def served_papers(
    connection: Connection, now: datetime, slugs: Collection[str] = ()
) -> list[ServedPaper]:
    """Those named, or all. The connection should be a `snapshot`."""
    rows, states = all_publications(connection), calendar_states(connection)
    require_publications(connection, slugs)
    destinations: dict[int, dict[str, StoredDestination]] = {row.id: {} for row in rows}
    for each in current_destinations(connection):
        destinations[each.publication_id][each.address] = each
    return [
        ServedPaper(row, now, destinations[row.id], states[row.id])
        for row in rows
        if row.slug in slugs or not slugs
    ]


def glance_at_folders(papers: Iterable[ServedPaper]) -> dict[tuple[int, str], bool | None]:
    """By paper and path, whether a folder is as it was left. None if its disk does not answer.

    Those that are known to have a problem are left out.
    """
    untouched: dict[tuple[int, str], bool | None] = {}

    def glance(key: tuple[int, str], left_as: dict[str, str]) -> None:
        found = Folder(Path(key[1])).glance([".", *left_as])
        untouched[key] = bool(found.pop(".", None)) and found == left_as

    threads = []
    for paper in papers:
        for address in paper.addresses:
            stored = paper.destinations.get(address.path)
            if address.is_folder and not (stored and stored.problem):
                untouched[key := (paper.row.id, address.path)] = None
                task = key, stored.left_as if stored else {}
                threads.append(threading.Thread(target=glance, args=task, daemon=True))
                threads[-1].start()
    deadline = time.monotonic() + _GLANCE_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return dict(untouched)
