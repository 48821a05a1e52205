"""Checks, before a publication is stored, that its font can set all that it will ever print."""

from collections.abc import Iterator
from datetime import date

from gridpress.errors import RequestError
from gridpress.levels import LEVELS
from publishing.drawing.fonts import FontError, Typeface
from publishing.layout.grid import Grid
from publishing.publication import Publication
from publishing.series import Series


def check_coverage(publication: Publication, typeface: Typeface, series: Series) -> None:
    for key, text in _texts(publication, series):
        try:
            for font in (typeface.regular, typeface.medium, typeface.bold):
                font.check(text)
        except FontError as error:
            raise RequestError(f"{publication.slug}: {key}: {error}") from None


def _texts(publication: Publication, series: Series) -> Iterator[tuple[str, str]]:
    for key in ("name", "title", "rules", "credit"):
        if getattr(publication.show, key):
            yield key, getattr(publication, key) or ""
    for level in LEVELS:
        yield f"level_names.{level.name}", publication.level_name(level.name)

    captions = publication.captions
    week = series.leader.publication.week
    slots = {slot for day in (week.days() if week else ()) for slot in day}
    slots |= {edition.wanted for day in series.days.values() for edition in day}
    grids = [Grid(slot.kind, "", slot.symbols) for slot in slots]
    grids += [Grid(each.kind, "", each.symbols) for each in publication.previous]
    for grid in grids:
        yield "symbols", "".join(grid.alphabet)
        yield "font", captions.rules_for(grid)
    for caption in (captions.number, captions.answer_to, captions.previous_answer, captions.answer):
        yield "font", caption.format(number="0123456789 ()")
    # The first days of a year's months fall on every day of the week.
    for month in range(1, 13):
        yield "font", captions.day(date(2027, month, 1))
