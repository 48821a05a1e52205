"""The issues that are assigned, as records and as files in memory. Nothing is assigned here."""

import io
import zipfile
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
    return Download(f"{sheet.stem}.{extension}", artwork.file(sheet, extension))


def month_zip(engine: Engine, slug: str, month: str, extension: str, now: datetime) -> Download:
    _check_format(extension)
    artwork, sheets = _month(engine, slug, month, now)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for sheet in sheets:
            archive.writestr(f"{sheet.stem}.{extension}", artwork.file(sheet, extension))
    return Download(f"{slug}-{sheets[0].date:%Y-%m}-{extension}.zip", content.getvalue())


def month_proof(engine: Engine, slug: str, month: str, now: datetime) -> Download:
    artwork, sheets = _month(engine, slug, month, now)
    return Download(f"{slug}-{sheets[0].date:%Y-%m}-proof.pdf", draw_proof(artwork, sheets))


def _month(engine: Engine, slug: str, month: str, now: datetime) -> tuple[Artwork, list[Sheet]]:
    with snapshot(engine) as connection:
        series = read_series(connection, slug)
        paper = series.paper(slug)
        sheets = list(sheets_of(series, paper, *month_range(paper.publication, month, now)))
        if not sheets:
            raise NotFoundError(f"{slug} has no issues assigned in {month}")
        return artwork_for(connection, paper, sheets), sheets


def _check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise RequestError.unknown("format", extension, FORMATS)
