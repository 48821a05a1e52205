"""Taking a paper over with its past: an archive's dates and numbers become its first issues.

They are the paper's alone. Its archive and its reprints have them, and no client or follower does.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from gridpress.errors import RequestError, counted
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.publishing.changes import ChangeKind
from models.publishing.editions import store_past
from models.stock.puzzles import get_puzzle, ids_by_fingerprint
from publishing.calendar.changes import Resend, compare, save_change
from publishing.calendar.issues import DAY, Calendar, Edition, Paper, dates_from
from publishing.calendar.store import locked_calendar, unanswered_puzzles
from publishing.settings.schedule import Slot


class PastRow(NamedTuple):
    """One puzzle of an archive."""

    place: str
    date: date
    number: int
    puzzle: Puzzle
    symbols: Sequence[str] | None


def add_past(
    connection: Connection, slug: str, rows: Sequence[PastRow], now: datetime, *, dry_run: bool
) -> tuple[Resend, ...]:
    """Gives the files that it renumbers. The rows replace whatever the past had over their dates.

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
        printed = Slot.at_hand(level=row.puzzle.level, kind=row.puzzle.kind, symbols=row.symbols)
        added[row.date].append(Edition(printed, puzzle_id, row.number))
    past = _merged(paper, added)
    paper.issues = sorted(past) + paper.issues[len(paper.past) :]
    paper.past = dict(sorted(past.items()))
    refuse_unfit_past(paper, paper.publication.numbering)
    refuse_gap(after, paper)
    refuse_repeats(connection, after, paper)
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


def _merged(paper: Paper, added: Mapping[date, list[Edition]]) -> dict[date, tuple[Edition, ...]]:
    """In each series that is added to, what was in its span or had one of its numbers goes."""
    series_of, first, last = paper.publication.series_of, min(added), max(added)
    numbers = {(series_of(x.wanted.kind), x.number) for day in added.values() for x in day}
    series, past = {name for name, _ in numbers}, defaultdict(list)
    for day, each in ((day, each) for day, editions in paper.past.items() for each in editions):
        name = series_of(each.wanted.kind)
        if (name, each.number) not in numbers and not (name in series and first <= day <= last):
            past[day].append(each)
    return {day: (*past[day], *added.get(day, ())) for day in {*past, *added}}


def refuse_gap(calendar: Calendar, paper: Paper) -> None:
    """An archive that ends early would give the first issue a wrong number, and a wrong answer."""
    publication, last = paper.publication, max(paper.past)
    between = (x for x in dates_from(last + DAY, publication.start - DAY) if publication.takes(x))
    missing = [
        x for x in between if x not in publication.skip and calendar.slots_on(x - paper.delay)
    ]
    if missing and not publication.first_numbers:
        raise RequestError(
            "the past of {slug} ends on {last}, but its schedule has {issues} between that and its "
            "{@start}; add them to the archive, or give it its {@first_number} and {@previous}",
            code="past_ends_early",
            slug=paper.slug,
            last=last,
            issues=counted(len(missing), "issue"),
        )


def refuse_repeats(connection: Connection, calendar: Calendar, paper: Paper) -> None:
    """What a paper printed before its start must not come again, and `previous` is its last."""
    publication, past = paper.publication, list(paper.past.values())
    owed = [each.graded().fingerprint for each in publication.previous]
    ids = ids_by_fingerprint(connection, owed) if owed else {}
    printed = {*ids.values(), *(each.puzzle_id for day in past for each in day)} - {None}
    for day in (day + paper.delay for day in calendar.days) if printed else ():
        is_own = publication.start <= day <= (publication.end or day) and publication.takes(day)
        if is_own and printed & {each.puzzle_id for each in calendar.editions_of(paper, day)}:
            raise RequestError(
                f"{paper.slug} has printed the puzzle that it would get for {day}; start it later"
            )
    if owed and past and paper.goes_on_from_past:
        last = [each.puzzle_id for each in past[-1]]
        if None not in last and [ids.get(each) for each in owed] != last:
            words = "is not No. {number}, with which the past of {slug} ends"
            raise RequestError(
                "{@previous} " + words, code="not_last", slug=paper.slug, number=past[-1][0].number
            )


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
