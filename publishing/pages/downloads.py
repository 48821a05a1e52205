"""The issues that are assigned, as records and as files in memory. Nothing is assigned here."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Engine

from gridpress.errors import RequestError
from models.database import snapshot
from models.refusals import NotFoundError
from publishing.calendar.dates import month_range
from publishing.calendar.editions import require_issue
from publishing.calendar.loading import read_series
from publishing.calendar.lookup import date_of
from publishing.calendar.series import Series
from publishing.calendar.sheets import Role, Sheet, puzzles_of, sheet_at, sheets_of
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.proof import draw_proof
from publishing.settings.values import FORMATS


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    content: bytes
    sheets: tuple[Sheet, ...] = ()
    """Those that it holds as files of their own."""


def edition_records(
    connection: Connection, series: Series, slug: str, first: date, last: date
) -> list[dict[str, Any]]:
    paper = series.paper(slug)
    sheets = puzzles_of(series, paper, first, last)
    artwork = artwork_for(connection, paper, sheets)
    return [artwork.record(sheet) for sheet in sheets]


def edition_file(
    engine: Engine, slug: str, which: str, extension: str, now: datetime, slot: int, role: Role
) -> Download:
    """The same bytes, under the same name, as `daily` writes."""
    _check_format(extension)
    with snapshot(engine) as connection:
        series = read_series(connection, slug)
        paper = series.paper(slug)
        day = date_of(paper, which, now)
        require_issue(series, paper, day)
        if (sheet := sheet_at(series, paper, (day, slot, role))) is None:
            raise NotFoundError(f"{slug} has no {role} in slot {slot} on {day}")
        artwork = artwork_for(connection, paper, [sheet])
    return Download(f"{sheet.stem}.{extension}", artwork.file(sheet, extension), (sheet,))


def month_zip(engine: Engine, slug: str, month: str, extension: str, now: datetime) -> Download:
    _check_format(extension)
    artwork, sheets, stem = _month(engine, slug, month, now)
    files = {f"{sheet.stem}.{extension}": artwork.file(sheet, extension) for sheet in sheets}
    return Download(f"{stem}-{extension}.zip", zipped(files), tuple(sheets))


def month_proof(engine: Engine, slug: str, month: str, now: datetime) -> Download:
    artwork, sheets, stem = _month(engine, slug, month, now)
    return Download(f"{stem}-proof.pdf", draw_proof(artwork, sheets))


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _month(
    engine: Engine, slug: str, month: str, now: datetime
) -> tuple[Artwork, list[Sheet], str]:
    """With a name for its download, which says so if some issues are not assigned yet."""
    with snapshot(engine) as connection:
        series = read_series(connection, slug)
        paper = series.paper(slug)
        first, last = month_range(paper.publication, month, now)
        if not (sheets := list(sheets_of(series, paper, first, last))):
            raise NotFoundError(f"{slug} has no issues assigned in {month}")
        assigned = len({sheet.date for sheet in sheets})
        lacking = sum(day >= first for day in series.upcoming(paper, last))
        part = f"-only-{assigned}-of-{assigned + lacking}" if lacking else ""
        return artwork_for(connection, paper, sheets), sheets, f"{slug}-{first:%Y-%m}{part}"


def _check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise RequestError.unknown("format", extension, FORMATS)
