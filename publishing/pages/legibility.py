"""Checks, before a publication is stored, that all it will ever print can be set and read."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import product, starmap

from gridpress.errors import RequestError, within
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import LEVELS
from publishing.calendar.issues import Calendar
from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import INCH, MM
from publishing.pages.artwork import answer_copy, any_answer, puzzle_copy
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.daily import SMALLEST_CLUE
from publishing.pages.layout.fixed_page import FixedLayout
from publishing.pages.layout.grid import narrowest, needs_words
from publishing.settings.keys import located
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from publishing.settings.values import TALLEST, WIDEST, parse_height, parse_width


def check_legibility(
    publication: Publication, typeface: Typeface, logo: Logo | None, calendar: Calendar
) -> None:
    days = _days(publication, calendar)
    slots = (x.in_turn(n) for day in days for x in day for n in range(len(x.word or [x])))
    grids = [slot.blank_grid() for slot in slots]
    grids = list(dict.fromkeys(grids + [each.blank_grid() for each in publication.previous]))
    with located(publication.slug):
        for (key, text), font in product(_texts(publication, grids), typeface):
            with within(*key.split(".")):
                font.check(text)
        if days:  # A follower may take only days on which its leader has no puzzle as yet.
            if publication.height:
                _check_page_size(publication, typeface, logo, days)
            _check_width(publication, typeface, grids)
            _check_own_rules(publication, grids)


def _days(publication: Publication, calendar: Calendar) -> list[tuple[Slot, ...]]:
    """Each list of slots that the paper has printed or may print."""
    days = [slots for _, slots in calendar.foreseen(publication)]
    paper = calendar.paper(publication.slug)
    coming = (day + paper.delay for day in calendar.days if day + paper.delay >= publication.start)
    dates = sorted({*paper.issues, *filter(publication.takes, coming)} - {*paper.past})
    days += (tuple(each.wanted for each in calendar.editions_of(paper, day)) for day in dates)
    return list(dict.fromkeys(days))


def _check_width(publication: Publication, typeface: Typeface, grids: list[Grid]) -> None:
    widths = {grid: narrowest(grid, typeface.medium, SMALLEST_CLUE) for grid in grids}
    grid, least = max(widths.items(), key=lambda pair: pair[1])
    if least > parse_width(publication.width) + 1e-6:
        small = "sums" if grid.constraints.cages else "clues"
        raise RequestError(
            f"at {publication.width}, {grid.kind} puzzles' {small} "
            f"would be under {SMALLEST_CLUE:g} pt; it needs at least "
            f"{math.ceil(least / INCH * 100 - 1e-6) / 100}in or {math.ceil(least / MM)}mm",
            at="width",
        )


def _check_own_rules(publication: Publication, grids: list[Grid]) -> None:
    kinds = list(dict.fromkeys(grid.kind for grid in grids))
    if publication.rules and publication.rules.keys().isdisjoint(kinds):
        raise RequestError(
            f"is for {' and '.join(publication.rules)} puzzles, which "
            f'the paper does not print; write rules = {{ {kinds[0]} = "..." }}',
            at="rules",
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
        if publication.by_kind or (show.title and publication.height):
            yield "font", captions.titles[grid.kind]
        if show.rules or needs_words(grid):
            yield "rules", f"{captions.how_to_play} {publication.rules_for(grid)}"
    for caption in (captions.number, captions.answer_to, captions.previous_answer, captions.answer):
        yield "font", caption.format(number="0123456789 ()")
    # The first days of a year's months fall on every day of the week.
    for month in range(1, 13):
        yield "font", captions.day(date(2027, month, 1))


_STEP = INCH / 100
_MOST_ISSUES = 20_000
"""Over fifty years of a daily: numbers are given room to grow so far."""


def _check_page_size(
    publication: Publication, face: Typeface, logo: Logo | None, days: Sequence[tuple[Slot, ...]]
) -> None:
    """A skip can put any day after any other, so each must fit with the answers of each."""
    number, start = _widest_number(publication, face), publication.start

    def copy(place: int, slot: Slot) -> Copy:
        grid = slot.blank_grid()
        return puzzle_copy(
            publication, face, grid, slot.level, start, publication.label(number, place)
        )

    def answer(place: int, slot: Slot | Previous) -> Answer:
        return answer_copy(publication, any_answer(slot.blank_grid()), number, place)

    issues = {tuple(starmap(copy, enumerate(slots, 1))): slots for slots in days}
    before = (*days, publication.previous) if publication.show.answer else [()]
    answers = dict.fromkeys(tuple(starmap(answer, enumerate(slots, 1))) for slots in before)
    width, height = parse_width(publication.width), parse_height(publication.height)
    page = FixedLayout(width, height, face, logo)
    pairs = list(product(issues, answers))
    if not (unfit := [pair for pair in pairs if not page.fits(*pair)]):
        return

    def all_fit(width: float, height: float) -> bool:
        page = FixedLayout(width, height, face, logo)
        return all(page.fits(*pair) for pair in (*unfit, *pairs))

    taller = _least(lambda each: all_fit(width, each), height, TALLEST)
    wider = _least(lambda each: all_fit(each, height), width, WIDEST)
    ways = [f"a height of at least {_written(taller)} at this width"] if taller else []
    ways += [f"a width of at least {_written(wider)} at this height"] if wider else []
    if not ways and (wider := _least(lambda each: all_fit(each, TALLEST), width, WIDEST)):
        taller = _least(lambda each: all_fit(wider, each), height, TALLEST) or TALLEST
        ways = [f"a width of at least {_written(wider)}, and then a height of {_written(taller)}"]
    puzzles, due = max(unfit, key=lambda pair: len(pair[0]) + len(pair[1]))
    contents = ", ".join(slot.kind for slot in issues[puzzles])
    contents += f", with the answers to {', '.join(a.grid.kind for a in due)}" if due else ""
    raise RequestError(
        f"{publication.width} by {publication.height} is too small for "
        f"a legible page of {contents}; it needs {', or '.join(ways) or 'fewer puzzles'}",
        at="height",
    )


def _widest_number(publication: Publication, face: Typeface) -> int:
    figure = max(
        "123456789", key=lambda each: face.bold.width(each, 1) + face.regular.width(each, 1)
    )
    # One figure more than there will be, as a nought may be wider still.
    return int(
        figure * (len(str(max([1, *publication.first_numbers.values()]) + _MOST_ISSUES)) + 1)
    )


def _least(will_do: Callable[[float], bool], start: float, most: float) -> float | None:
    lengths = [step * _STEP for step in range(math.ceil(start / _STEP), round(most / _STEP) + 1)]
    place = bisect_left(lengths, True, key=will_do)
    return lengths[place] if place < len(lengths) else None


def _written(length: float) -> str:
    return f"{length / INCH:.4g}in ({math.ceil(length / MM)}mm)"
