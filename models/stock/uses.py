"""What each puzzle was used for, claims among that. A puzzle is used once, and for good."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from models.hold import refuse_on_hold
from models.log import record
from models.names import stored_name
from models.refusals import NameTakenError, ShortStockError
from models.stock.puzzles import (
    StoredPuzzle,
    get_puzzles,
    has_fingerprint,
    has_id_among,
    stream_where,
)
from models.stock.selection import Selection, page_of_ids
from models.tables import claims, puzzles, uses

LONGEST_CLAIM_NAME = 200
_MOST_PER_STATEMENT = 10_000
_MOST_LISTED = 500


class Purpose(StrEnum):
    EDITION = "edition"
    BOOK = "book"
    CLAIM = "claim"
    PUBLISHED = "published"
    """Published elsewhere, and imported so that it is never printed again."""
    RESERVED = "reserved"
    """Kept for wherever an editor puts it."""
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Use:
    purpose: Purpose
    name: str
    used_at: datetime
    reason: str | None
    """Why an editor retired it."""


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
    """Use these very puzzles, and return the ids of those that were unused or only reserved."""
    ids = list(ids)
    taken = _use(connection, _unused_among(ids).with_for_update(key_share=True), purpose, name)
    if (others := set(ids).difference(taken)) and purpose is not Purpose.RESERVED:
        if purpose not in (Purpose.PUBLISHED, Purpose.RETIRED):
            refuse_on_hold(connection)  # Postgres watches only for new uses.
        reserved = update(uses).where(uses.c.puzzle_id.in_(others), uses.c.purpose == "reserved")
        reserved = reserved.values(purpose=purpose.value, name=name, used_at=func.now())
        taken += connection.scalars(reserved.returning(uses.c.puzzle_id))
    return sorted(taken)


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


def retire_unused(connection: Connection, ids: Iterable[int], reason: str) -> list[int]:
    """Those that are unused or reserved, whose ids it returns."""
    retired = mark_used(connection, ids, Purpose.RETIRED, "the stock")
    theirs = update(uses).where(uses.c.puzzle_id.in_(retired))
    connection.execute(theirs.values(reason=reason or None))
    return retired


def reserved_puzzles(connection: Connection) -> list[StoredPuzzle]:
    """The latest first, and no more than a page can list."""
    ids = select(uses.c.puzzle_id).filter_by(purpose=Purpose.RESERVED.value)
    latest = ids.order_by(uses.c.puzzle_id.desc()).limit(_MOST_LISTED)
    return get_puzzles(connection, connection.scalars(latest))[::-1]


def uses_of(connection: Connection, ids: Iterable[int]) -> dict[int, Use]:
    """The use of each of these puzzles that has one."""
    rows = connection.execute(select(uses).join(puzzles).where(has_id_among(ids)))
    return {
        row.puzzle_id: Use(Purpose(row.purpose), row.name, row.used_at, row.reason) for row in rows
    }


def stream_used(connection: Connection, purpose: Purpose, name: str) -> Iterator[StoredPuzzle]:
    """The puzzles of one claim, book or publication, oldest first and in constant memory."""
    mine = uses.c.puzzle_id == puzzles.c.id, uses.c.purpose == purpose.value, uses.c.name == name
    return stream_where(connection, mine)


@dataclass(frozen=True, slots=True)
class Claim:
    """Puzzles that are reserved for a customer, and that the same name gives again."""

    name: str
    puzzles: int
    options: dict[str, Any]
    """Those that it was made with."""
    created_at: datetime
    new: bool = False

    @property
    def made_with(self) -> str:
        """As in `kind classic, mix easy=500,hard=200`."""
        return ", ".join(f"{key} {_spelled(x)}" for key, x in self.options.items()) or "no options"


_CLAIM = (claims.c.name, claims.c.puzzles, claims.c.options, claims.c.created_at)
Amount = int | Mapping[str, int] | None
"""So many puzzles, so many of each level, or all that match."""


class ShortMixError(ShortStockError):
    def __init__(self, missing: Counter[str]) -> None:
        super().__init__("the unused stock is too short for the mix, so nothing was claimed")
        self.missing = missing
        """By level."""


def claim(connection: Connection, name: str, selection: Selection, amount: Amount) -> Claim:
    """Reserve puzzles, unless `name` has its own.

    Commit before handing them out, and read them with `stream_used`. A claim is whole or not made.
    """
    options = _options(selection, amount)
    row = insert(claims).values(name=name, options=options)
    with connection.begin_nested():
        # A second caller with the same name waits here until the first has committed.
        is_new = connection.scalar(row.on_conflict_do_nothing().returning(claims.c.name))
        if not is_new and (earlier := find_claim(connection, name, selection, amount)):
            return earlier
        take = partial(take_unused, connection, purpose=Purpose.CLAIM, name=name)
        if isinstance(amount, Mapping):
            taken = {x: len(take(replace(selection, level=x), n)) for x, n in amount.items()}
            if missing := Counter(amount) - Counter(taken):
                raise ShortMixError(missing)
            total = sum(taken.values())
        elif (total := len(take(selection, amount))) < (amount or 1):
            found = f"only {total:,} of the {amount:,} puzzles asked for" if total else "no match"
            words = "the unused stock has {found}, so nothing was claimed"
            raise ShortStockError(words, code="short_claim", at="limit", found=found)
        record(connection, "claim", name, new=options, puzzles=total)
        counted = update(claims).where(claims.c.name == name).values(puzzles=total)
        return replace(Claim(*connection.execute(counted.returning(*_CLAIM)).one()), new=True)


def find_claim(
    connection: Connection, typed: str, selection: Selection | None = None, amount: Amount = None
) -> Claim | None:
    """The claim of this name, in any spelling. Whatever options are given must be its own."""
    if (name := stored_name(connection, claims, typed)) is None:
        return None
    found = Claim(*connection.execute(select(*_CLAIM).where(claims.c.name == name)).one())
    if selection and not _options(selection, amount).items() <= found.options.items():
        raise NameTakenError(
            f"the claim {name!r} was made with {found.made_with}; give the same options "
            "to get its puzzles again, or choose a new name",
            at="claim",
        )
    return found


def list_claims(connection: Connection) -> list[Claim]:
    """Oldest first."""
    rows = connection.execute(select(*_CLAIM).order_by(claims.c.created_at, claims.c.name))
    return [Claim(*row) for row in rows]


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(f"{level}={count}" for level, count in value.items())
    if isinstance(value, list):
        is_range = not isinstance(value[0], str)
        return "-".join(f"{end:g}" for end in value) if is_range else ",".join(value)
    return str(value)


def _options(selection: Selection, amount: Amount) -> dict[str, Any]:
    given = asdict(selection) | {"include_used": None, "to_draw": None}
    given["mix" if isinstance(amount, Mapping) else "limit"] = amount
    return {key: json.loads(json.dumps(value)) for key, value in given.items() if value is not None}


class Twin(NamedTuple):
    """The stored puzzle that one from a file is a copy of."""

    id: int
    source: str | None
    """The file and line that it was imported from."""
    batch: int | None
    purpose: str | None
    used_by: str | None
    created_at: datetime


def find_twins(connection: Connection, fingerprints: Iterable[str]) -> dict[str, Twin]:
    """The stored puzzle for each of these fingerprints that has one."""
    c = puzzles.c
    query = select(c.fingerprint, c.id, c.source, c.batch_id, uses.c.purpose, uses.c.name)
    query = query.add_columns(c.created_at).outerjoin(uses).where(has_fingerprint(fingerprints))
    return {found.hex(): Twin(*rest) for found, *rest in connection.execute(query)}
