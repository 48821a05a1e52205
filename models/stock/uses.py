"""The record of what each puzzle was used for. A puzzle is used once at most, and for good."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Select, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from models import names
from models.hold import refuse_on_hold
from models.refusals import NameTakenError, ShortStockError
from models.stock.puzzles import (
    PUZZLE_COLUMNS,
    StoredPuzzle,
    has_id_among,
    ids_by_fingerprint,
    stored_puzzle,
    stream_rows,
)
from models.stock.selection import Selection, page_of_ids
from models.tables import claims, puzzles, uses

_MOST_PER_STATEMENT = 10_000


class Purpose(StrEnum):
    EDITION = "edition"
    BOOK = "book"
    CLAIM = "claim"
    PUBLISHED = "published"
    """Published elsewhere, and imported so that it is never printed again."""
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Use:
    purpose: Purpose
    name: str
    used_at: datetime


def take_unused(
    connection: Connection, selection: Selection, count: int | None, purpose: Purpose, name: str
) -> list[int]:
    """Use the oldest `count` unused puzzles of a selection, or all, and return their ids in order.

    Fewer come back if the stock is short; roll back to return them. Takers that run at the same
    time get different puzzles, and do not wait for each other.
    """
    refuse_on_hold(connection)  # Also where the stock is short, and Postgres has nothing to refuse.
    selection = replace(selection, include_used=False)
    taken: list[int] = []
    after = 0
    while count is None or len(taken) < count:
        size = min(count - len(taken), _MOST_PER_STATEMENT) if count else _MOST_PER_STATEMENT
        if not (ids := page_of_ids(connection, selection, size, after)):
            break
        free = _unused_among(ids).with_for_update(key_share=True, skip_locked=True)
        if selection.level is not None:
            # A regrade may have moved a puzzle since the page was read.
            free = free.where(puzzles.c.level == selection.level)
        taken += _use(connection, free, purpose, name)
        after = ids[-1]
    return taken


def mark_used(connection: Connection, ids: Iterable[int], purpose: Purpose, name: str) -> list[int]:
    """Use these very puzzles, and return the ids of those that had no use before."""
    return _use(connection, _unused_among(ids).with_for_update(key_share=True), purpose, name)


def hold_unused(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    """Keep others from those that are unused and that nobody holds, and give their levels."""
    free = _unused_among(ids).add_columns(puzzles.c.level)
    return dict(connection.execute(free.with_for_update(key_share=True, skip_locked=True)).all())


def _unused_among(ids: Iterable[int]) -> Select[int]:
    return select(puzzles.c.id).where(has_id_among(ids), ~puzzles.c.used).order_by(puzzles.c.id)


def _use(connection: Connection, chosen: Select[int], purpose: Purpose, name: str) -> list[int]:
    rows = chosen.add_columns(literal(purpose.value), literal(name))
    record = insert(uses).from_select(["puzzle_id", "purpose", "name"], rows)
    return sorted(connection.scalars(record.on_conflict_do_nothing().returning(uses.c.puzzle_id)))


def retire(connection: Connection, ids: Iterable[int]) -> None:
    """Record that used puzzles were withdrawn. They never return to the stock."""
    withdrawn = update(uses).where(uses.c.puzzle_id.in_(list(ids)))
    connection.execute(withdrawn.values(purpose=Purpose.RETIRED.value))


def uses_of(connection: Connection, ids: Iterable[int]) -> dict[int, Use]:
    """The use of each of these puzzles that has one."""
    rows = connection.execute(select(uses).join(puzzles).where(has_id_among(ids)))
    return {row.puzzle_id: Use(Purpose(row.purpose), row.name, row.used_at) for row in rows}


def stream_used(connection: Connection, purpose: Purpose, name: str) -> Iterator[StoredPuzzle]:
    """The puzzles of one claim, book or publication, oldest first and in constant memory."""
    query = (
        select(*PUZZLE_COLUMNS)
        .join(uses)
        .where(uses.c.purpose == purpose.value, uses.c.name == name)
        .order_by(uses.c.puzzle_id)
    )
    return map(stored_puzzle, stream_rows(connection, query))


LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Claim:
    name: str
    count: int
    new: bool


@dataclass(frozen=True, slots=True)
class ListedClaim:
    name: str
    puzzles: int
    options: dict[str, Any]
    """Those that it was made with."""
    created_at: datetime


def check_name(name: str) -> None:
    names.check_name(name, "claim", LONGEST_NAME, at="claim")


def claim(connection: Connection, name: str, selection: Selection, limit: int | None) -> Claim:
    """Reserve `limit` selected puzzles, or all, unless `name` has its puzzles already.

    Commit before handing them out, and read them with `stream_used`. A claim is whole or not made.
    """
    with connection.begin_nested():
        if earlier := open_claim(connection, name, selection, limit=limit):
            return earlier
        taken = len(take_unused(connection, selection, limit, Purpose.CLAIM, name))
        if taken < (limit or 1):
            found = f"only {taken:,} of the {limit:,} puzzles asked for" if taken else "no match"
            raise ShortStockError(
                "the unused stock has {found}, so nothing was claimed",
                code="short_claim",
                found=found,
            )
        connection.execute(update(claims).where(claims.c.name == name).values(puzzles=taken))
    return Claim(name, taken, new=True)


def open_claim(
    connection: Connection, name: str, selection: Selection, **amount: Any
) -> Claim | None:
    """The claim of this name, or else None: then take its puzzles, or roll back.

    `amount` is its `limit` or its `mix`.
    """
    check_name(name)
    options = _options(selection, amount)
    promised = sum(amount.get("mix", {}).values())
    # A second caller with the same name waits here until the first has committed.
    record = insert(claims).values(name=name, options=options, puzzles=promised)
    record = record.on_conflict_do_nothing()
    is_new = connection.scalar(record.returning(claims.c.name)) is not None
    return None if is_new else _earlier_claim(connection, name, options)


def list_claims(connection: Connection) -> list[ListedClaim]:
    """Oldest first."""
    c = claims.c
    rows = connection.execute(
        select(c.name, c.puzzles, c.options, c.created_at).order_by(c.created_at, c.name)
    )
    return [ListedClaim(*row) for row in rows]


def describe_options(options: Mapping[str, Any]) -> str:
    """As in `kind classic, mix easy=500,hard=200`."""

    def spelled(value: Any) -> str:
        if isinstance(value, dict):
            return ",".join(f"{level}={count}" for level, count in value.items())
        if isinstance(value, list):
            is_range = not isinstance(value[0], str)
            return "-".join(f"{end:g}" for end in value) if is_range else ",".join(value)
        return str(value)

    return ", ".join(f"{key} {spelled(value)}" for key, value in options.items()) or "no options"


def _options(selection: Selection, amount: dict[str, Any]) -> dict[str, Any]:
    given = asdict(selection) | amount | {"include_used": None, "to_draw": None}
    return {key: json.loads(json.dumps(value)) for key, value in given.items() if value is not None}


def _earlier_claim(connection: Connection, name: str, options: dict[str, Any]) -> Claim:
    name = names.stored_name(connection, claims, name) or name
    query = select(claims.c.options, claims.c.puzzles).where(claims.c.name == name)
    earlier, count = connection.execute(query).one()
    if any(earlier.get(key) != value for key, value in options.items()):
        made_with = describe_options(earlier)
        raise NameTakenError(
            f"the claim {name!r} was made with {made_with}; give the same options to get its "
            "puzzles again, or choose a new name"
        )
    return Claim(name, count, new=False)


@dataclass(frozen=True, slots=True)
class Twin:
    id: int
    source: str | None
    """The file and line that it was imported from."""
    batch: int | None
    purpose: Purpose | None
    used_by: str | None
    created_at: datetime


def find_twins(connection: Connection, fingerprints: Iterable[str]) -> dict[str, Twin]:
    """The stored puzzle for each of these fingerprints that has one."""
    ids = ids_by_fingerprint(connection, fingerprints)
    query = (
        select(puzzles.c.id, puzzles.c.source, puzzles.c.batch_id, uses.c.purpose, uses.c.name)
        .add_columns(puzzles.c.created_at)
        .outerjoin(uses)
        .where(has_id_among(ids.values()))
    )
    twins = {
        puzzle_id: Twin(puzzle_id, source, batch, purpose and Purpose(purpose), name, created_at)
        for puzzle_id, source, batch, purpose, name, created_at in connection.execute(query)
    }
    return {fingerprint: twins[puzzle_id] for fingerprint, puzzle_id in ids.items()}
