"""The delivery ledger: each paper's destinations, and every file that was sent or is on its way."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple, TypedDict

from sqlalchemy import Connection, Text, case, cast, delete, exists, func, select, tuple_, update
from sqlalchemy.dialects.postgresql import ARRAY, insert

from models.publishing.tables import deliveries, destinations, issues, publications


class RefusedFile(TypedDict):
    """A file that a destination has refused for good to take, or to give up."""

    version: str
    """What was refused. Any other is worth a try."""
    date: str
    problem: str
    dismissed: bool
    """Whether somebody has seen to it by hand."""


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
    refused: dict[str, RefusedFile]
    in_conflict: bool
    overwrite: bool

    @property
    def open_refusals(self) -> dict[str, RefusedFile]:
        return {name: each for name, each in sorted(self.refused.items()) if not each["dismissed"]}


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
    extra: bool = False

    @property
    def extension(self) -> str:
        return self.file.rpartition(".")[2]

    @property
    def leaves(self) -> str | None:
        """The checksum of what is under its name once it has arrived."""
        return None if self.withdrawn else self.sha256


_KEY = ("destination_id", "file", "revision")
_new = insert(deliveries)
_RECORD = _new.on_conflict_do_update(
    index_elements=_KEY,
    set_={name: _new.excluded[name] for name in Delivery._fields if name not in _KEY},
)


def client_destinations(connection: Connection, **equal: object) -> list[StoredDestination]:
    """Those that are or were in a paper's `deliver_to`."""
    rows = connection.execute(select(destinations).filter_by(is_client=True, **equal))
    return [StoredDestination(*row) for row in rows]


def all_destinations(connection: Connection, publication_id: int) -> list[StoredDestination]:
    rows = connection.execute(select(destinations).filter_by(publication_id=publication_id))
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
    row = connection.execute(statement.returning(destinations)).one()
    return StoredDestination(**row._asdict())


def update_destination(
    connection: Connection, destination_id: int, **values: object
) -> StoredDestination:
    statement = update(destinations).filter_by(id=destination_id).values(values)
    row = connection.execute(statement.returning(destinations)).one()
    return StoredDestination(**row._asdict())


def update_refusals(
    connection: Connection,
    destination_id: int,
    new: Mapping[str, RefusedFile],
    over: Collection[str] = (),
) -> None:
    """In one statement, as an editor may dismiss one while a delivery adds another."""
    rest = destinations.c.refused.op("-")(cast(list(over), ARRAY(Text)))
    update_destination(connection, destination_id, refused=rest.concat(new))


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


def forget_intents(
    connection: Connection, destination_id: int, intents: Sequence[Delivery]
) -> None:
    """They have certainly not arrived. Any that is confirmed stays."""
    named = tuple_(*deliveries.c["file", "revision"]).in_([each[:2] for each in intents])
    unconfirmed = delete(deliveries).filter_by(destination_id=destination_id, sent_at=None)
    connection.execute(unconfirmed.where(named))


def send_again(
    connection: Connection, destination_id: int, which: Callable[[Delivery], bool]
) -> None:
    """Have the next pass make sure of these files, or of their withdrawal, as a new revision."""
    latest = {each.file: each for each in deliveries_to(connection, destination_id)}
    anew = {"destination_id": destination_id, "parcel": None, "sent_at": None}
    chosen = filter(which, latest.values())
    if rows := [each._asdict() | anew | {"revision": each.revision + 1} for each in chosen]:
        connection.execute(_new.on_conflict_do_nothing(), rows)
        update_destination(connection, destination_id, tried_for=None)


def doubt_deliveries(
    connection: Connection, publication_id: int, today: date, through: date
) -> None:
    """The ledger has forgotten some of what was sent, of issues up to `through`.

    All from today on goes again as a correction, over whatever is there. Past issues that seem
    to have been missed are not made up for.
    """
    paper = update(publications).filter_by(id=publication_id)
    connection.execute(paper.values(forgotten_through=through))
    places = update(destinations).filter_by(publication_id=publication_id)
    connection.execute(places.values(overwrite=True, tried_for=None))
    for each in client_destinations(connection, publication_id=publication_id):
        send_again(connection, each.id, lambda file: file.date >= today)
        update_destination(connection, each.id, since=each.since and max(each.since, today))


def forgotten_through(connection: Connection, publication_id: int) -> date:
    query = select(publications.c.forgotten_through).filter_by(id=publication_id)
    return connection.scalar(query) or date.min


def move_deliveries(connection: Connection, old: StoredDestination, new_id: int) -> None:
    """The same place has a new address, under which nothing was sent so far."""
    moved = update(deliveries).filter_by(destination_id=old.id).values(destination_id=new_id)
    connection.execute(moved)
    kept = {key: getattr(old, key) for key in ("delivered_at", "in_doubt")}
    dismissed = {name: each for name, each in old.refused.items() if each["dismissed"]}
    update_destination(connection, new_id, refused=dismissed, **kept)
    update_destination(connection, old.id, delivered_at=None)


def sent_to_clients(
    connection: Connection, first: date, last: date, slug: str | None
) -> list[dict[str, Any]]:
    """Every revision that arrived, of the issues between two dates.

    A file is gone once it is removed, or once its name has passed to another issue. It stands
    unless it is gone or about to go, a later revision has arrived, or its issue was skipped.
    """
    sent, later = deliveries.c, deliveries.alias().c
    after = select(later.sent_at).where(
        later.destination_id == sent.destination_id,
        later.file == sent.file,
        later.revision > sent.revision,
    )
    ends, arrived = later.withdrawn | (later.date != sent.date), later.sent_at.is_not(None)
    successor = after.where(arrived).order_by(later.revision).limit(1)
    is_printed = exists().where(
        issues.c.publication_id == publications.c.id, issues.c.date == sent.date
    )
    query = (
        select(
            publications.c.slug.label("publication"),
            *sent["date", "number", "file"],
            destinations.c.address.label("destination"),
            *sent["revision", "sha256", "sent_at"],
            successor.with_only_columns(case((ends, later.sent_at))).label("withdrawn_at"),
            (is_printed & ~after.where(ends | arrived).exists()).label("stands"),
        )
        .select_from(deliveries.join(destinations).join(publications))
        .where(sent.date.between(first, last), sent.sent_at.is_not(None), ~sent.withdrawn)
        .where(destinations.c.is_client)
        .order_by("publication", "destination", sent.date, sent.slot, sent.file, sent.revision)
    )
    query = query.where(publications.c.slug == slug) if slug else query
    return [dict(row) for row in connection.execute(query).mappings()]
