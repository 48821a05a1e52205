"""The stored twins of puzzles that are being imported."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from models.stock.puzzles import has_id_among, ids_by_fingerprint
from models.stock.uses import Purpose
from models.tables import puzzles, uses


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
