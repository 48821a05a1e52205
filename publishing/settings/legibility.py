"""Checks, before a publication is stored, that all it will ever print can be set and read."""

import math
from collections.abc import Iterator
from datetime import date

from gridpress.errors import RequestError
from gridpress.grading.levels import LEVELS
from gridpress.puzzle.grid import Grid
from publishing.calendar.issues import Calendar
from publishing.drawing.fonts import FontError, Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import INCH, MM
from publishing.pages.layout.daily import SMALLEST_CLUE
from publishing.pages.layout.grid import narrowest
from publishing.settings.page_size import check_page_size
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from publishing.settings.values import parse_width


def check_legibility(
    publication: Publication, typeface: Typeface, logo: Logo | None, calendar: Calendar
) -> None:
    days = _days(publication, calendar)
    grids = [slot.blank_grid() for day in days for slot in day]
    grids = list(dict.fromkeys(grids + [each.blank_grid() for each in publication.previous]))
    for key, text in _texts(publication, grids):
        try:
            for font in (typeface.regular, typeface.medium, typeface.bold):
                font.check(text)
        except FontError as error:
            raise RequestError(f"{publication.slug}: {key}: {error}") from None
    if not days:  # A follower may take only days on which its leader has no puzzle as yet.
        return
    if publication.height:
        check_page_size(publication, typeface, logo, days)
    _check_width(publication, typeface, grids)
    _check_own_rules(publication, grids)


def _days(publication: Publication, calendar: Calendar) -> list[tuple[Slot, ...]]:
    """Each list of slots that the paper has printed or may print."""
    days = [slots for _, slots in calendar.foreseen(publication)]
    printed = {
        day for each in calendar.papers if each.slug == publication.slug for day in each.issues
    }
    coming = (day for day in calendar.days if day >= publication.start)
    dates = (day for day in coming if day in printed or publication.takes(day))
    days += (tuple(edition.wanted for edition in calendar.days[day]) for day in dates)
    return list(dict.fromkeys(days))


def _check_width(publication: Publication, typeface: Typeface, grids: list[Grid]) -> None:
    widths = {grid: narrowest(grid, typeface.medium, SMALLEST_CLUE) for grid in grids}
    grid, least = max(widths.items(), key=lambda pair: pair[1])
    if least > parse_width(publication.width) + 1e-6:
        small = "sums" if grid.constraints.cages else "clues"
        raise RequestError(
            f"{publication.slug}: width: at {publication.width}, {grid.kind} puzzles' {small} "
            f"would be under {SMALLEST_CLUE:g} pt; it needs at least "
            f"{math.ceil(least / INCH * 100 - 1e-6) / 100}in or {math.ceil(least / MM)}mm"
        )


def _check_own_rules(publication: Publication, grids: list[Grid]) -> None:
    kinds = list(dict.fromkeys(grid.kind for grid in grids))
    if publication.rules and publication.rules.keys().isdisjoint(kinds):
        raise RequestError(
            f"{publication.slug}: rules: is for {' and '.join(publication.rules)} puzzles, which "
            f'the paper does not print; write rules = {{ {kinds[0]} = "..." }}'
        )


def _texts(publication: Publication, grids: list[Grid]) -> Iterator[tuple[str, str]]:
    show, captions = publication.show, publication.captions
    for key in ("name", "credit"):
        if getattr(show, key):
            yield key, getattr(publication, key)
    for level in LEVELS:
        yield f"level_names.{level.name}", publication.level_name(level.name)
    for grid in grids:
        yield "symbols", "".join(grid.alphabet)
        if show.title:
            yield "title", publication.title_for(grid)
        if show.title and publication.height:
            yield "font", captions.titles[grid.kind]
        if show.rules:
            yield "rules", f"{captions.how_to_play} {publication.rules_for(grid)}"
    for caption in (captions.number, captions.answer_to, captions.previous_answer, captions.answer):
        yield "font", caption.format(number="0123456789 ()")
    # The first days of a year's months fall on every day of the week.
    for month in range(1, 13):
        yield "font", captions.day(date(2027, month, 1))
