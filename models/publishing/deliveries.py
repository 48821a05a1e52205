"""The delivery ledger: each paper's destinations, and every file that was sent or is on its way."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from models.publishing.tables import deliveries, destinations, publications


@dataclass(frozen=True, slots=True)
class StoredDestination:
    """Its table says what the fields mean."""

    id: int
    publication_id: int
    address: str
    is_client: bool
    since: date | None
    tried_for: str | None
    left_as: dict[str, str]
    problem: str | None
    failures: int
    retry_at: datetime | None
    delivered_at: datetime | None
    in_doubt: list[str]


class Delivery(NamedTuple):
    """One revision of one file at one destination. Its table says what the fields mean.

    Years of them are loaded at a time, and a tuple is far quicker to make than a frozen class.
    """

    file: str
    revision: int
    withdrawn: bool
    sha256: str
    date: date
    slot: int
    role: str
    number: int
    fingerprints: list[str]
    answer_fingerprints: list[str]
    lettering: str
    design: str
    parcel: str | None = None
    sent_at: datetime | None = None

    @property
    def extension(self) -> str:
        return self.file.rpartition(".")[2]


_KEY = ("destination_id", "file", "revision")
_new = insert(deliveries)
_RECORD = _new.on_conflict_do_update(
    index_elements=_KEY,
    set_={name: _new.excluded[name] for name in Delivery._fields if name not in _KEY},
)


def current_destinations(connection: Connection) -> list[StoredDestination]:
    """Those that unattended delivery serves."""
    rows = connection.execute(select(destinations).where(destinations.c.since.is_not(None)))
    return [StoredDestination(*row) for row in rows]


def find_destination(
    connection: Connection, publication_id: int, address: str
) -> StoredDestination | None:
    query = select(destinations).filter_by(publication_id=publication_id, address=address)
    row = connection.execute(query).first()
    return StoredDestination(*row) if row else None


def open_destination(
    connection: Connection, publication_id: int, address: str, *, is_client: bool
) -> StoredDestination:
    """The paper's destination at this address, which is added if it is new."""
    new = insert(destinations).values(
        publication_id=publication_id, address=address, is_client=is_client
    )
    statement = new.on_conflict_do_update(
        index_elements=["publication_id", "address"],
        set_={"is_client": destinations.c.is_client | is_client},
    )
    return StoredDestination(
        **connection.execute(statement.returning(destinations)).one()._asdict()
    )


def update_destination(
    connection: Connection, destination_id: int, **values: object
) -> StoredDestination:
    statement = update(destinations).filter_by(id=destination_id).values(values)
    return StoredDestination(
        **connection.execute(statement.returning(destinations)).one()._asdict()
    )


def deliveries_to(connection: Connection, destination_id: int) -> list[Delivery]:
    """A file's revisions come in rising order."""
    query = select(*deliveries.c[Delivery._fields]).filter_by(destination_id=destination_id)
    return list(
        map(Delivery._make, connection.execute(query.order_by(deliveries.c.revision)).all())
    )


def record_deliveries(
    connection: Connection, destination_id: int, recorded: Sequence[Delivery]
) -> None:
    rows = [{"destination_id": destination_id} | each._asdict() for each in recorded]
    connection.execute(_RECORD, rows)
    if latest := max(filter(None, (each.sent_at for each in recorded)), default=None):
        delivered_at = func.greatest(destinations.c.delivered_at, latest)
        update_destination(connection, destination_id, delivered_at=delivered_at)


def forget_intents(connection: Connection, destination_id: int, parcel: str | None = None) -> None:
    """Drop what was never confirmed, of one parcel or of all."""
    intents = delete(deliveries).filter_by(destination_id=destination_id, sent_at=None)
    connection.execute(intents.filter_by(parcel=parcel) if parcel else intents)


def sent_to_clients(
    connection: Connection, first: date, last: date, slug: str | None
) -> list[dict[str, Any]]:
    """Every revision that arrived, of the issues between two dates."""
    sent, later = deliveries.c, deliveries.alias().c
    withdrawn_at = select(later.sent_at).where(
        later.destination_id == sent.destination_id,
        later.file == sent.file,
        later.revision == sent.revision + 1,
        later.withdrawn,
    )
    query = (
        select(
            publications.c.slug.label("publication"),
            *sent["date", "number", "file"],
            destinations.c.address.label("destination"),
            *sent["revision", "sha256", "sent_at"],
            withdrawn_at.scalar_subquery().label("withdrawn_at"),
        )
        .select_from(deliveries.join(destinations).join(publications))
        .where(sent.date.between(first, last), sent.sent_at.is_not(None), ~sent.withdrawn)
        .where(destinations.c.is_client)
        .order_by("publication", "destination", sent.date, sent.slot, sent.file, sent.revision)
    )
    query = query.where(publications.c.slug == slug) if slug else query
    return [dict(row) for row in connection.execute(query).mappings()]
