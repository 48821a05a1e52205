"""Taking a paper over with its past: an archive's dates and numbers become its first issues.

They are the paper's alone. Its archive and its reprints have them, and no client or follower does.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from babel.dates import get_day_names, get_month_names
from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import LEVELS
from gridpress.puzzle.record import Puzzle
from models.publishing.changes import ChangeKind
from models.publishing.editions import store_past
from models.stock.puzzles import get_puzzle, ids_by_fingerprint
from publishing.calendar.changes import Resend, compare, save_change
from publishing.calendar.issues import DAY, Edition, Paper
from publishing.calendar.store import locked_calendar, unanswered_puzzles
from publishing.languages.captions import LANGUAGES
from publishing.settings.schedule import Slot

_SPREADSHEETS_DAY_ZERO = date(1899, 12, 30)
_TIME = re.compile(r"[ t]\d\d?:\d\d.*")
_FILLERS = {"of", "the", "de", "del", "st", "nd", "rd", "th", "er", "º"}


class PastRow(NamedTuple):
    """One puzzle of an archive."""

    place: str
    date: date
    number: int
    puzzle: Puzzle
    symbols: Sequence[str] | None


def _as_printed(puzzle: Puzzle, symbols: Sequence[str] | None) -> Slot:
    """At its own level, or at the nearest below it that a slot of its kind can have."""
    levels = [each.name for each in LEVELS]
    for level in (*levels[levels.index(puzzle.level) :: -1], *levels):
        with suppress(ValueError):
            return Slot(level=level, kind=puzzle.kind, symbols=symbols)
    raise RequestError(f"no paper can print a {puzzle.kind} puzzle in these symbols")


def add_past(
    connection: Connection, slug: str, rows: Sequence[PastRow], now: datetime, *, dry_run: bool
) -> tuple[Resend, ...]:
    """Gives the files that it renumbers. A date that the past has already gets these rows instead.

    Unless it is a dry run, the puzzles must be stored, and marked as published.
    """
    before = locked_calendar(connection, slug)
    after, secret = before.copy(), unanswered_puzzles(connection, now)
    paper, added = after.paper(slug), defaultdict(list)
    ids = ids_by_fingerprint(connection, (row.puzzle.fingerprint for row in rows))
    last = max(row.date for row in rows)
    for row in rows:
        if (puzzle_id := ids.get(row.puzzle.fingerprint)) in secret:
            raise RequestError(
                f"{row.place}: a paper has yet to print this puzzle or its answer, which the "
                "archive would give away; swap it there first"
            )
        is_owed = puzzle_id and row.date == last and not paper.publication.previous
        if is_owed and Grid.of(get_puzzle(connection, puzzle_id or 0)) != Grid.of(row.puzzle):
            raise RequestError(
                "{place}: this puzzle is stored turned or in other digits, so its answer would be "
                "wrong; give it as the paper's {@previous} too",
                code="owed_in_disguise",
                place=row.place,
            )
        added[row.date].append(Edition(_as_printed(row.puzzle, row.symbols), puzzle_id, row.number))
    past = {**paper.past} | {day: tuple(editions) for day, editions in added.items()}
    paper.issues = sorted(past) + paper.issues[len(paper.past) :]
    paper.past = dict(sorted(past.items()))
    refuse_unfit_past(paper, paper.publication.numbering)
    resend = compare(connection, before, after)
    if in_print := [each.date for each in resend if each.date <= paper.publication.today(now)]:
        raise RequestError(
            "{slug} has printed its issue of {day} with another number or answer than this archive "
            "would give it; set {@first_number} and {@previous} to what it printed",
            code="past_renumbers",
            slug=slug,
            day=min(in_print),
        )
    if dry_run or after == before:
        return resend
    stored = [
        {"date": day, "slot": slot, "number": each.number, "puzzle_id": each.puzzle_id}
        | {"wanted": each.wanted.as_dict()}
        for day, editions in paper.past.items()
        for slot, each in enumerate(editions, 1)
    ]
    store_past(connection, paper.id, stored)
    save_change(connection, before, after, slug, ChangeKind.CORRECTION, max(past), resend)
    return resend


def refuse_unfit_past(paper: Paper, numbering: str) -> None:
    """It must end before the start, and its numbers, counted by `numbering`, must rise to it."""
    publication, latest = paper.publication, dict[str, tuple[date, int]]()
    if numbering != publication.numbering:
        raise RequestError(f"must stay {numbering!r}, as the paper's past is", at="numbering")
    if (last := max(paper.past)) >= publication.start:
        words = "the past of {slug} reaches {last}, so its {@start} must be later than that"
        raise RequestError(words, code="past_overlaps", at="start", slug=paper.slug, last=last)
    for day, editions in paper.past.items():
        if not publication.by_kind and len({each.number for each in editions}) > 1:
            words = "the puzzles of {day} have several numbers, but {slug} gives an issue one"
            advice = "set its {@numbering} to kind"
            raise RequestError(words, code="past_numbers", advice=advice, day=day, slug=paper.slug)
        for each in editions if publication.by_kind else editions[:1]:
            series = publication.series_of(each.wanted.kind)
            then, number = latest.get(series, (day, 0))
            if each.number <= number:
                raise RequestError(
                    f"No. {each.number} is of {day}, but No. {number} of {then}; numbers must rise "
                    "with the dates"
                )
            latest[series] = day, each.number
    for series, first in publication.first_numbers.items():
        if series in latest and first <= (number := latest[series][1]):
            words = "the past of {slug} has No. {number}, so its {@first_number} must be above that"
            raise RequestError(
                words, code="past_numbers", at="first_number", slug=paper.slug, number=number
            )


def read_number(place: str, text: str) -> int:
    """As in `1204`, `No. 1,204` or `#1204`."""
    found = re.fullmatch(r"\D{0,20}?(\d{1,3}(?:[,. ']\d{3})|\d{1,6})(?:\.0)?", text.strip())
    if not (number := found and int(re.sub(r"\D", "", found[1]))):
        raise RequestError(f"{place}: {text[:40]!r} is not an issue's number")
    return number


def read_dates(written: Sequence[tuple[str, str]]) -> list[date]:
    """Each comes after its place. One such as 13/03/2026 settles the order of day and month."""
    readings = [(f"{place}: {text[:40]!r}", dict(_readings(text))) for place, text in written]
    orders = {"dmy", "mdy", "ymd"}
    for said, ways in readings:
        if not ways:
            raise RequestError(f"{said} is not a date; write it as in 2027-03-01 or 1 March 2027")
        if not (orders := orders & ways.keys()):
            raise RequestError(f"{said} has day and month in another order than the dates before")
    for said, ways in readings:
        if len(meant := sorted({ways[order] for order in orders})) > 1:
            raise RequestError(
                f"{said} is ambiguous: it may be {' or '.join(map(str, meant))}, and no other date "
                "in the file tells which; write the year first, or the month as a word"
            )
    return [ways[min(orders)] for _, ways in readings]


def _readings(text: str) -> Iterator[tuple[str, date]]:
    """The date that it is in each order of day, month and year that a file may have."""
    text = _TIME.sub("", text.strip().casefold())[:100]
    months, weekdays = _names()
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _FILLERS]
    # "Mar" is a Tuesday in Spanish, so of two such words the month is the last.
    named = [months[word] for word in words if word in months][-1:]
    numbers = re.findall(r"[0-9]+", text)
    if any(word not in months and word not in weekdays for word in words):
        return
    if not named and re.fullmatch(r"[2-7]\d{4}(\.0)?", text):
        text = str(_SPREADSHEETS_DAY_ZERO + int(numbers[0]) * DAY)
    if iso := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)", text):
        numbers = list(iso.groups())
    if len(numbers) + len(named) != 3:
        return
    if named or len(numbers[0]) == 4:
        own = ("yd" if named else "ymd") if len(numbers[0]) == 4 else "dy"
        orders = dict.fromkeys(("dmy", "mdy", "ymd"), own)
    else:
        # Nobody who writes full stops puts the month first, and only dashes follow a short year.
        usual = ["dmy"] + ["mdy"] * ("." not in text) + ["ymd"] * ("-" in text)
        orders = {order: order for order in usual}
    for order, letters in orders.items():
        parts = {"m": named[0] if named else 0} | dict(zip(letters, map(int, numbers), strict=True))
        year = parts["y"] + (0 if parts["y"] > 99 else 1900 if parts["y"] > 69 else 2000)
        with suppress(ValueError, OverflowError):
            if 1900 <= year < 3000:
                yield order, date(year, parts["m"], parts["d"])


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    """The months by name, and the words in the names of weekdays, in the papers' languages."""
    months, weekdays = {"sept": 9}, {"tues", "thur", "thurs"}
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months.setdefault(name.casefold().rstrip("."), number)
            days = " ".join(get_day_names(width, locale=language).values())
            weekdays.update(re.findall(r"\w+", days.casefold()))
    return months, weekdays
