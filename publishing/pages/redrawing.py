"""The coming files that a paper's new look, formats or names make out of date."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime

from sqlalchemy import Connection

from publishing.calendar.changes import Resend
from publishing.calendar.series import Edition, Paper, Series
from publishing.calendar.sheets import Place, Role, Sheet, sheets_of
from publishing.drawing.fonts import own_typeface
from publishing.drawing.logo import own_logo
from publishing.pages.artwork import Artwork, artwork_for
from publishing.settings.file import PublicationFile


def redrawn(
    connection: Connection, series: Series, file: PublicationFile, now: datetime
) -> list[Resend]:
    """From today on, as delivery sends them, with every puzzle staying where it is."""
    old = series.paper(file.publication.slug)
    new, today = replace(old, publication=file.publication), old.publication.today(now)
    was, is_now = (_files(series, paper, today) for paper in (old, new))
    before = artwork_for(connection, old, [*was.values(), *is_now.values()])
    typeface, logo = own_typeface(file.font, file.bold_font), own_logo(file.logo)
    after = Artwork(file.publication, typeface, logo, before.puzzles)
    found: dict[tuple[Place, str, str], list[str]] = defaultdict(list)
    for name in sorted(was.keys() - is_now.keys()):
        found[was[name].place, "withdraw", "no longer one of its files"].append(name)
    differs: dict[object, bool] = {}
    for name, sheet in is_now.items():
        extension = name.rpartition(".")[2]
        if name not in was:
            found[sheet.place, "send", "new file"].append(name)
            continue
        if (sort := (_sort_of(sheet), extension)) not in differs:
            differs[sort] = _look(before, was[name], extension) != _look(after, sheet, extension)
        if differs[sort]:
            found[sheet.place, "send", "new look"].append(name)
    return [
        Resend(old.slug, day, slot, Role(role), action, reason, tuple(names))
        for ((day, slot, role), action, reason), names in found.items()
    ]


def _files(series: Series, paper: Paper, first: date) -> dict[str, Sheet]:
    sheets = sheets_of(series, paper, first)
    return {
        f"{each.stem}.{ending}": each for each in sheets for ending in paper.publication.formats
    }


def _sort_of(sheet: Sheet) -> object:
    """Sheets with the same slots gain and lose the same by a new look, so one is drawn for all."""
    sources = (*sheet.editions, *(answer.source for answer in sheet.answers))
    slots = (each.wanted if isinstance(each, Edition) else each.blank_grid() for each in sources)
    return sheet.role, len(sheet.editions), *slots


def _look(artwork: Artwork, sheet: Sheet, extension: str) -> object:
    """Every graphic format draws the same page, and SVG is the quickest."""
    if extension in ("json", "txt"):
        return artwork.file(sheet, extension)
    return artwork.file(sheet, "svg"), extension == "pdf" and artwork.publication.condition
