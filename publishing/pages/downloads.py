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
from publishing.calendar.files import Page, Role, page_at, pages_of, puzzles_of
from publishing.calendar.issues import Calendar, date_of, month_range, require_issue
from publishing.calendar.store import read_calendar
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.proof import draw_proof
from publishing.settings.values import FORMATS


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    content: bytes
    pages: tuple[Page, ...] = ()
    """Those that it holds as files of their own."""


def edition_records(
    connection: Connection, calendar: Calendar, slug: str, first: date, last: date
) -> list[dict[str, Any]]:
    paper = calendar.paper(slug)
    pages = puzzles_of(calendar, paper, first, last)
    artwork = artwork_for(connection, paper, pages)
    return [artwork.record(page) for page in pages]


def edition_file(
    engine: Engine, slug: str, which: str, extension: str, now: datetime, slot: int, role: Role
) -> Download:
    """The same bytes, under the same name, as `daily` writes."""
    _check_format(extension)
    with snapshot(engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        day = date_of(paper, which, now)
        require_issue(calendar, paper, day)
        if (page := page_at(calendar, paper, (day, slot, role))) is None:
            raise NotFoundError(f"{slug} has no {role} in slot {slot} on {day}")
        artwork = artwork_for(connection, paper, [page])
    return Download(f"{page.stem}.{extension}", artwork.file(page, extension), (page,))


def month_zip(engine: Engine, slug: str, month: str, extension: str, now: datetime) -> Download:
    _check_format(extension)
    artwork, pages, stem = _month(engine, slug, month, now)
    files = {f"{page.stem}.{extension}": artwork.file(page, extension) for page in pages}
    return Download(f"{stem}-{extension}.zip", zipped(files), tuple(pages))


def month_proof(engine: Engine, slug: str, month: str, now: datetime) -> Download:
    artwork, pages, stem = _month(engine, slug, month, now)
    return Download(f"{stem}-proof.pdf", draw_proof(artwork, pages))


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def _month(engine: Engine, slug: str, month: str, now: datetime) -> tuple[Artwork, list[Page], str]:
    """With a name for its download, which says so if some issues are not assigned yet."""
    with snapshot(engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        first, last = month_range(paper.publication, month, now)
        if not (pages := list(pages_of(calendar, paper, first, last))):
            raise NotFoundError(f"{slug} has no issues assigned in {month}")
        assigned = len({page.date for page in pages})
        lacking = sum(day >= first for day in calendar.upcoming(paper, last))
        part = f"-only-{assigned}-of-{assigned + lacking}" if lacking else ""
        return artwork_for(connection, paper, pages), pages, f"{slug}-{first:%Y-%m}{part}"


def _check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise RequestError.unknown("format", extension, FORMATS)
