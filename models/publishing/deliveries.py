"""The delivery ledger: each paper's destinations, and every file that was sent or is on its way."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple, Self, TypedDict

from sqlalchemy import Connection, Text, case, cast, delete, func, select, tuple_, update
from sqlalchemy.dialects.postgresql import ARRAY, insert

from models.publishing.tables import deliveries, destinations, publications


class RefusedFile(TypedDict):
    """A file that a destination has refused for good to take, or to give up."""

    version: str
    """What was refused. Any other is worth a try."""
    date: str
    problem: str
    dismissed: bool
    """Whether somebody has seen to it by hand."""


class StoredDestination(NamedTuple):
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

    @property
    def seen_to(self) -> dict[str, RefusedFile]:
        return {name: each for name, each in self.refused.items() if each["dismissed"]}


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
    message_id: str | None = None
    sent_at: datetime | None = None
    extra: bool = False

    @property
    def extension(self) -> str:
        return self.file.rpartition(".")[2]

    @property
    def leaves(self) -> str | None:
        """The checksum of what is under its name once it has arrived."""
        return None if self.withdrawn else self.sha256

    @property
    def version(self) -> str:
        return self.leaves or "withdrawal"

    def after(self, last: "Delivery | None") -> Self:
        """As the revision after `last`. If its bytes are the same, it is that one again."""
        if not last or (last.leaves, last.date) != (self.leaves, self.date):
            revision = last.revision + 1 if last else 1
            return self._replace(revision=revision, message_id=None, sent_at=None)
        return self._replace(
            revision=last.revision, message_id=last.message_id, sent_at=last.sent_at
        )


_KEY = ("destination_id", "file", "revision")
_new = insert(deliveries)
_RECORD = _new.on_conflict_do_update(
    index_elements=_KEY,
    set_={name: _new.excluded[name] for name in Delivery._fields if name not in _KEY},
)


def client_destinations(connection: Connection) -> list[StoredDestination]:
    """Those that are or were in a paper's `deliver_to`."""
    rows = connection.execute(select(destinations).filter_by(is_client=True))
    return [StoredDestination(*row) for row in rows]


def destinations_of(connection: Connection, publication_id: int) -> dict[str, StoredDestination]:
    """By address, with the folders that `daily` has written to."""
    rows = connection.execute(select(destinations).filter_by(publication_id=publication_id))
    return {row.address: StoredDestination(*row) for row in rows}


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
    return StoredDestination._make(connection.execute(statement.returning(destinations)).one())


def update_destination(
    connection: Connection, destination_id: int, **values: object
) -> StoredDestination:
    statement = update(destinations).filter_by(id=destination_id).values(values)
    return StoredDestination._make(connection.execute(statement.returning(destinations)).one())


def update_refusals(
    connection: Connection,
    destination_id: int,
    new: Mapping[str, RefusedFile],
    over: Collection[str] = (),
    **values: object,
) -> None:
    """In one statement, as an editor may dismiss one while a delivery adds another."""
    rest = destinations.c.refused.op("-")(cast(list(over), ARRAY(Text)))
    update_destination(connection, destination_id, refused=rest.concat(new), **values)


def deliveries_to(connection: Connection, destination_id: int) -> list[Delivery]:
    """A file's revisions come in rising order."""
    query = select(*deliveries.c[Delivery._fields]).filter_by(destination_id=destination_id)
    rows = connection.execute(query.order_by(deliveries.c.revision)).all()
    return list(map(Delivery._make, rows))


def record_deliveries(
    connection: Connection, destination_id: int, recorded: Sequence[Delivery]
) -> None:
    rows = [{"destination_id": destination_id} | each._asdict() for each in recorded]
    connection.execute(_RECORD, rows)
    if arrived := {each.file: each.sent_at for each in recorded if each.sent_at}:
        delivered_at = func.greatest(destinations.c.delivered_at, max(arrived.values()))
        update_refusals(connection, destination_id, {}, arrived, delivered_at=delivered_at)


def forget_intents(
    connection: Connection, destination_id: int, intents: Sequence[Delivery]
) -> None:
    """They have certainly not arrived. Any that is confirmed stays."""
    named = tuple_(*deliveries.c["file", "revision"]).in_([each[:2] for each in intents])
    unconfirmed = delete(deliveries).filter_by(destination_id=destination_id, sent_at=None)
    connection.execute(unconfirmed.where(named))


def send_again(
    connection: Connection, destination_id: int, which: Callable[[Delivery], object]
) -> None:
    """Have the next pass make sure of these files, or of their withdrawal, as a new revision."""
    latest = {each.file: each for each in deliveries_to(connection, destination_id)}
    anew = {"destination_id": destination_id, "message_id": None, "sent_at": None}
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
    for each in destinations_of(connection, publication_id).values():
        since = each.since and max(each.since, today)
        update_destination(connection, each.id, overwrite=True, tried_for=None, since=since)
        if each.is_client:
            send_again(connection, each.id, lambda file: file.date >= today)


def forgotten_through(connection: Connection, publication_id: int) -> date:
    query = select(publications.c.forgotten_through).filter_by(id=publication_id)
    return connection.scalar(query) or date.min


def move_deliveries(connection: Connection, old: StoredDestination, to: int) -> StoredDestination:
    """The same place has a new address, under which nothing was sent so far."""
    moved = update(deliveries).filter_by(destination_id=old.id).values(destination_id=to)
    connection.execute(moved)
    update_destination(connection, old.id, delivered_at=None)
    kept = {"delivered_at": old.delivered_at, "in_doubt": old.in_doubt, "refused": old.seen_to}
    return update_destination(connection, to, **kept)


def sent_to_clients(
    connection: Connection, first: date, last: date, slug: str | None
) -> list[tuple[dict[str, Any], Delivery]]:
    """Every revision that arrived, of the issues between two dates, with its line of the report.

    A file is gone once it is removed, or once its name has passed to another issue. It stands
    unless it is gone or about to go, or a later revision has arrived.
    """
    sent, later = deliveries.c, deliveries.alias().c
    after = select(later.sent_at).where(
        later.destination_id == sent.destination_id,
        later.file == sent.file,
        later.revision > sent.revision,
    )
    ends, arrived = later.withdrawn | (later.date != sent.date), later.sent_at.is_not(None)
    successor = after.where(arrived).order_by(later.revision).limit(1)
    query = (
        select(
            publications.c.slug.label("publication"),
            *sent["date", "number", "file"],
            destinations.c.address.label("destination"),
            *sent["revision", "sha256", "sent_at"],
            successor.with_only_columns(case((ends, later.sent_at))).label("withdrawn_at"),
            (~after.where(ends | arrived).exists()).label("stands"),
        )
        .select_from(deliveries.join(destinations).join(publications))
        .where(sent.date.between(first, last), sent.sent_at.is_not(None), ~sent.withdrawn)
        .where(destinations.c.is_client)
        .order_by("publication", "destination", sent.date, sent.slot, sent.file, sent.revision)
    )
    query = query.where(publications.c.slug == slug) if slug else query
    columns = query.selected_columns.keys()
    rows = connection.execute(query.add_columns(*sent[Delivery._fields]))
    return [(dict(zip(columns, row, strict=False)), Delivery(*row[len(columns) :])) for row in rows]
