"""One destination's part of the ledger, while it is brought in line."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from sqlalchemy import Connection

from models.publishing.deliveries import (
    Delivery,
    StoredDestination,
    deliveries_to,
    forget_intents,
    record_deliveries,
)

Begin = Callable[[], AbstractContextManager[Connection]]
"""Starts a transaction."""


class Ledger:
    """Whoever makes one must have the sole right to its destination."""

    def __init__(self, begin: Begin, destination: StoredDestination) -> None:
        self.destination = destination
        self._begin = begin
        with begin() as connection:
            self.history = deliveries_to(connection, destination.id)
        self.latest = {each.file: each for each in self.history}

    def revised(self, wanted: Delivery) -> Delivery:
        """With the next revision. If its bytes are those of the latest, it is that one again."""
        last = self.latest.get(wanted.file)
        if last and (last.sha256, last.withdrawn) == (wanted.sha256, wanted.withdrawn):
            return wanted._replace(revision=last.revision, parcel=last.parcel, sent_at=last.sent_at)
        return wanted._replace(revision=last.revision + 1 if last else 1, parcel=None, sent_at=None)

    def record(self, deliveries: Sequence[Delivery]) -> None:
        if changed := [each for each in deliveries if each != self.latest.get(each.file)]:
            with self._begin() as connection:
                record_deliveries(connection, self.destination.id, changed)
        for each in changed:
            if each.revision >= self.latest.get(each.file, each).revision:
                self.latest[each.file] = each

    def disregard(self, intents: Sequence[Delivery]) -> None:
        """They never arrived, so their revisions are free. They stay stored until all is done."""
        if intents:
            self.latest = {each.file: each for each in self.history if each not in intents}

    def forget_intents(self, parcel: str | None = None) -> None:
        with self._begin() as connection:
            forget_intents(connection, self.destination.id, parcel)
