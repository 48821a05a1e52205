"""The hold on a restored database, and what is remembered of the work that a restore lost.

A backup knows nothing of the puzzles that were sold or printed after it. So a restore puts the
database on hold, and Postgres itself then refuses to use a puzzle, assign an issue or record a
delivery. As a delivery is recorded before it is sent, nothing is sent either. Those triggers are
in the migration that made these tables.
"""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, delete, func, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from models.logins import mark_users, revoke_logins_from_backup
from models.refusals import NothingToDoError, OnHoldError
from models.tables import batches, metadata, puzzles, targets, uses
from models.tokens import mark_tokens, revoke_tokens_from_backup

BY_A_RESTORE = "a restore"
"""The name on the use of a puzzle that may have been used after the backup."""

restores = sa.Table(
    "restores",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("backup_at", sa.DateTime(timezone=True), nullable=False),
    # The highest ids in the backup. What is generated on hold has higher ones.
    sa.Column("last_puzzle_id", sa.BigInteger, nullable=False),
    sa.Column("last_batch_id", sa.Integer, nullable=False),
    sa.Column("seed_shift", sa.Integer, nullable=False),
    # Null while the database is on hold.
    sa.Column("resumed_at", sa.DateTime(timezone=True)),
)

# Puzzles that clients got after a backup. If one is ever stored, a trigger retires it at once.
lost_puzzles = sa.Table(
    "lost_puzzles", metadata, sa.Column("fingerprint", sa.LargeBinary, primary_key=True)
)

# The dates on which a paper may have printed other puzzles than its calendar has.
doubted_issues = sa.Table(
    "doubted_issues",
    metadata,
    sa.Column("publication_id", sa.ForeignKey("publications.id"), primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
)

_c = restores.c
_IS_OPEN = _c.resumed_at.is_(None)

SEED_SHIFT = func.coalesce(
    select(_c.seed_shift).order_by(_c.id.desc()).limit(1).scalar_subquery(), 0
)
"""Added to a batch's `repeat`, so that no seed gives again what it gave after the backup."""


@dataclass(frozen=True, slots=True)
class Hold:
    backup_at: datetime
    last_puzzle_id: int
    last_batch_id: int

    @property
    def unused_stock(self) -> ColumnElement[bool]:
        """Also what the backup's batches have made since, as they made the very same before."""
        c = puzzles.c
        return ~c.used & ((c.id <= self.last_puzzle_id) | (c.batch_id <= self.last_batch_id))

    @property
    def open_batches(self) -> ColumnElement[bool]:
        return batches.c.finished_at.is_(None) & (batches.c.id <= self.last_batch_id)


def begin_hold(connection: Connection, backup_at: datetime) -> None:
    """A backup that was itself taken on hold lacks all since the backup before it."""
    earlier = connection.scalar(delete(restores).where(_IS_OPEN).returning(_c.backup_at))
    hold = insert(restores).values(
        backup_at=earlier or backup_at,
        last_puzzle_id=select(func.coalesce(func.max(puzzles.c.id), 0)).scalar_subquery(),
        last_batch_id=select(func.coalesce(func.max(batches.c.id), 0)).scalar_subquery(),
        # By chance and not by count, as one backup may be restored twice.
        seed_shift=2**30 + secrets.randbelow(2**29),
    )
    connection.execute(hold)
    mark_tokens(connection, from_backup=True)
    mark_users(connection, from_backup=True)


def current_hold(connection: Connection, *, lock: bool = False) -> Hold | None:
    query = select(_c.backup_at, _c.last_puzzle_id, _c.last_batch_id).where(_IS_OPEN)
    row = connection.execute(query.with_for_update() if lock else query).first()
    return Hold(*row) if row else None


def require_hold(connection: Connection, *, lock: bool = False) -> Hold:
    if hold := current_hold(connection, lock=lock):
        return hold
    raise NothingToDoError("the database is not on hold, so there is nothing to resume")


def refuse_on_hold(connection: Connection) -> None:
    """For what shows or hands out an issue, and so writes nothing that Postgres could refuse."""
    if current_hold(connection):
        raise OnHoldError


def forget_hold(connection: Connection) -> None:
    """Nothing was lost, so all goes on as if there had been no restore."""
    connection.execute(delete(restores).where(_IS_OPEN))
    mark_tokens(connection, from_backup=False)
    mark_users(connection, from_backup=False)


def end_hold(connection: Connection, hold: Hold, now: datetime) -> None:
    """End the backup's batches, tokens and logins. Call `retire_stock` in the same transaction."""
    connection.execute(update(restores).where(_IS_OPEN).values(resumed_at=now))
    ended = {"status": "cancelled", "reason": "a backup was restored", "finished_at": func.now()}
    connection.execute(update(batches).where(hold.open_batches).values(ended))
    # Whichever of them is tried again must not make what it may have made after the backup.
    # New batches count up from the shift, so these count down.
    to_retry = (batches.c.id <= hold.last_batch_id) & (batches.c.status != "done")
    connection.execute(update(batches).where(to_retry).values(repeat=SEED_SHIFT - batches.c.id))
    # A target would take that end for a setback, and pause.
    refilled = update(targets).where(targets.c.batch_id <= hold.last_batch_id)
    connection.execute(refilled.values(batch_id=None, setbacks=0))
    revoke_tokens_from_backup(connection)
    revoke_logins_from_backup(connection)


def last_resumed(connection: Connection) -> datetime | None:
    resumed_at: datetime | None = connection.scalar(select(func.max(_c.resumed_at)))
    return resumed_at


def stock_at_stake(connection: Connection, hold: Hold) -> int:
    reserved = select(func.count()).where(uses.c.purpose == "reserved")
    counts = select(func.count()).where(hold.unused_stock), reserved
    return sum(connection.execute(each).scalar_one() for each in counts)


def batches_at_stake(connection: Connection, hold: Hold) -> list[int]:
    return list(connection.scalars(select(batches.c.id).where(hold.open_batches).order_by("id")))


def retire_stock(connection: Connection, hold: Hold, lost: Collection[str]) -> int:
    """Retire what may have been used since the backup, and the `lost` fingerprints for ever."""
    if rows := [{"fingerprint": bytes.fromhex(each)} for each in lost]:
        connection.execute(insert(lost_puzzles).on_conflict_do_nothing(), rows)
    is_lost = ~puzzles.c.used & puzzles.c.fingerprint.in_(select(lost_puzzles))
    retired = select(puzzles.c.id, literal("retired"), literal(BY_A_RESTORE))
    columns = ["puzzle_id", "purpose", "name"]
    using = insert(uses).from_select(columns, retired.where(hold.unused_stock | is_lost))
    # An editor may have put a reserved one somewhere.
    was_reserved = (uses.c.purpose == "reserved") & (uses.c.puzzle_id <= hold.last_puzzle_id)
    unreserving = update(uses).where(was_reserved).values(purpose="retired", name=BY_A_RESTORE)
    both = (each.execution_options(preserve_rowcount=True) for each in (using, unreserving))
    return sum(connection.execute(each).rowcount for each in both)


def use_for_issue(connection: Connection, puzzle_id: int, leader: str) -> bool:
    """Record that a paper printed a puzzle after all. False if it has some other use."""
    use = {"purpose": "edition", "name": leader}
    is_presumed = (uses.c.purpose == "retired") & (uses.c.name == BY_A_RESTORE)
    is_presumed |= uses.c.purpose == "reserved"
    using = insert(uses).values(puzzle_id=puzzle_id, **use)
    using = using.on_conflict_do_update(index_elements=["puzzle_id"], set_=use, where=is_presumed)
    return connection.scalar(using.returning(uses.c.puzzle_id)) is not None


def doubted_dates(connection: Connection, publication_id: int) -> frozenset[date]:
    c = doubted_issues.c
    return frozenset(connection.scalars(select(c.date).where(c.publication_id == publication_id)))


def doubt_dates(connection: Connection, publication_id: int, dates: Iterable[date]) -> None:
    if rows := [{"publication_id": publication_id, "date": day} for day in dates]:
        connection.execute(insert(doubted_issues).on_conflict_do_nothing(), rows)


def vouch_for(connection: Connection, publication_id: int, day: date) -> None:
    connection.execute(delete(doubted_issues).filter_by(publication_id=publication_id, date=day))
