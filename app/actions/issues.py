"""Assigning issues, and the deliberate changes to them: swap, set and skip.

Each function works within the caller's transaction, which must be rolled back if it raises.
`own` names the papers of a caller who may neither change any other nor learn its name.
"""

from collections.abc import Collection, Iterator
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from gridpress.puzzle.grid import Grid
from models.publishing.editions import Action, changes_of, editions_of
from models.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    NothingToDoError,
)
from models.stock.puzzles import get_puzzle, get_puzzles
from models.stock.uses import Purpose, mark_used, uses_of
from publishing.calendar.files import Outcome, Resend, compare, puzzles_of, refuse_past
from publishing.calendar.issues import (
    Calendar,
    Edition,
    Paper,
    date_of,
    day_in_run,
    no_issue,
    require_issue,
)
from publishing.calendar.store import locked_calendar, note_change, read_calendar, save
from publishing.pages.artwork import artwork_for, checked_grids, drawable
from publishing.pages.layout.plain_text import plain_grid
from publishing.settings.schedule import Slot

Own = Collection[str] | None


class SwappedAlreadyError(ConflictError):
    """The puzzle that was to be retired is not the edition's."""


def swap(
    connection: Connection,
    slug: str,
    when: str | date,
    now: datetime,
    *,
    slot: int = 1,
    force: bool = False,
    puzzle_id: int | None = None,
    own: Own = None,
) -> Outcome:
    """Retire an edition's puzzle for good, in every paper that prints it, and assign another.

    With `puzzle_id` only that puzzle is retired, so a call that is repeated does no harm.
    """
    before = locked_calendar(connection, slug)
    day = _day_to_change(before, slug, when, now, slot, own)
    if puzzle_id not in (None, current := before.days[day][slot - 1].puzzle_id):
        raise SwappedAlreadyError(
            f"{slug} has puzzle {current} on {day}, not {puzzle_id}; it may be swapped already"
        )
    after = before.copy()
    after.swap(day, slot)
    return Outcome(_save_swap(connection, before, after, slug, day, now, force))


def set_puzzle(
    connection: Connection,
    slug: str,
    when: str | date,
    now: datetime,
    *,
    puzzle: int,
    slot: int = 1,
    force: bool = False,
) -> Outcome:
    """A swap for a chosen unused puzzle, by its id. The page then names that puzzle's level."""
    before = locked_calendar(connection, slug)
    day = _day_to_change(before, slug, when, now, slot, None)
    old, chosen = before.days[day][slot - 1], get_puzzle(connection, puzzle)
    if old.puzzle_id == puzzle:
        return Outcome((), (f"puzzle {puzzle} was there already",))
    wanted, notes = old.wanted, []
    if chosen.kind != wanted.kind:
        raise RequestError(
            f"puzzle {puzzle} is of the kind {chosen.kind}, and slot {slot} of {slug} on {day} is "
            f"laid out for {wanted.kind}"
        )
    if chosen.level != wanted.level:
        notes.append(f"puzzle {puzzle} is {chosen.level}, not {wanted.level}, and the page says so")
        Request.parse(chosen.level, kind=chosen.kind)  # A later swap must find another like it.
        wanted = Slot(level=chosen.level, kind=chosen.kind, symbols=wanted.symbols)
    where = f"{slug} on {day}"
    drawable(checked_grids(chosen, wanted.symbols, where)[0], where)
    if not mark_used(connection, [puzzle], Purpose.EDITION, before.leader.slug):
        use = uses_of(connection, [puzzle])[puzzle]
        raise ConflictError(f"puzzle {puzzle} is used already ({use.purpose}: {use.name})")
    after = before.copy()
    after.put(day, slot, Edition(wanted, puzzle))
    return Outcome(_save_swap(connection, before, after, slug, day, now, force), tuple(notes))


def _day_to_change(
    calendar: Calendar, slug: str, when: str | date, now: datetime, slot: int, own: Own
) -> date:
    paper, leader = calendar.paper(slug), calendar.leader
    day = day_in_run(paper.publication, when, now)
    require_issue(calendar, paper, day)
    slots = len(calendar.days[day])
    if not 1 <= slot <= slots:
        allowed = "only slot 1" if slots == 1 else f"slots 1 to {slots}"
        raise RequestError(f"{slug} has no slot {slot} on {day}; it has {allowed}")
    if is_shared(calendar, day, own):
        raise ForbiddenError(
            f"other papers print the puzzles of {day} too, so this token cannot change them"
        )
    if paper is not leader and leader.place_of(day) is not None:
        raise RequestError(
            f"{slug} prints the puzzles of {leader.slug}; to swap this one in both, "
            f"swap it in {leader.slug}"
        )
    return day


def _save_swap(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    slug: str,
    day: date,
    now: datetime,
    force: bool,
) -> tuple[Resend, ...]:
    resend = compare(before, after, now, force)
    change = note_change(connection, before.paper(slug), Action.SWAP, day, resend)
    save(connection, before, after, change)
    return resend


def skip(
    connection: Connection,
    slug: str,
    when: str | date,
    now: datetime,
    *,
    followers: bool = False,
    undo: bool = False,
    force: bool = False,
    own: Own = None,
) -> Outcome:
    """Withdraw an issue, assigned or not, or with `undo` bring it back."""
    before = locked_calendar(connection, slug)
    after = before.copy()
    paper = after.paper(slug)
    day = day_in_run(paper.publication, when, now)
    family = [p for p in after.papers if _is_own(p, own)] if paper is after.leader else [paper]
    able = [p for p in family if (day in p.withdrawn if undo else after.runs(p, day))]
    chosen = [each for each in able if followers or each is paper]
    if not chosen:
        refusal = NothingToDoError if undo or day in paper.withdrawn else NotFoundError
        raise refusal(
            f"{slug} has no skipped issue on {day}" if undo else no_issue(after, paper, day)
        )
    for each in chosen:
        refuse_past(each, day, now, force)
        (after.unskip if undo else after.skip)(each, day)
    resend = compare(before, after, now, force)
    for each in chosen:
        note_change(connection, each, Action.UNSKIP if undo else Action.SKIP, day, resend)
    save(connection, before, after)
    others = ", ".join(each.slug for each in able if each not in chosen)
    state = "skipped" if undo else "printed"
    note = f"{day} is still {state} by {others}; repeat this with `followers` to include them"
    return Outcome(resend, (note,) if others else ())


def is_shared(calendar: Calendar, day: date, own: Own) -> bool:
    """Whether a paper that is not the caller's prints this date's puzzles, or is going to."""
    return any(calendar.runs(paper, day) for paper in calendar.papers if not _is_own(paper, own))


def _is_own(paper: Paper, own: Own) -> bool:
    return own is None or paper.slug in own


def look_up_issue(
    connection: Connection, slug: str, which: str, now: datetime, *, explain: bool = False
) -> list[dict[str, Any]]:
    """A record for each puzzle of the issue with this date or number."""
    calendar = read_calendar(connection, slug)
    paper = calendar.paper(slug)
    return issue_records(connection, calendar, paper, date_of(paper, which, now), explain=explain)


def issue_records(
    connection: Connection, calendar: Calendar, paper: Paper, day: date, *, explain: bool = False
) -> list[dict[str, Any]]:
    require_issue(calendar, paper, day)
    pages = puzzles_of(calendar, paper, day, day)
    artwork = artwork_for(connection, paper, pages)
    answered_on = next((issue for issue in paper.issues if issue > day), None)
    swaps = list(_swaps(connection, calendar, day))
    records = []
    for page in pages:
        assert page.edition is not None
        clues, answer = artwork.grids(page.edition, page.stem)
        record = artwork.record(page)
        record["drawn"] = {"puzzle": plain_grid(clues), "solution": plain_grid(answer)}
        record["rules"] = paper.publication.rules_for(clues)
        record["answered_on"] = answered_on
        # A slot that a reassignment took away is told with the first, as its answer would be.
        mine = (s for s in swaps if page.slot == (s["slot"] if s["slot"] <= len(pages) else 1))
        record["swaps"] = list(mine)
        if explain:
            record["steps"] = _steps(clues)
        records.append(record)
    return records


def _steps(clues: Grid) -> list[dict[str, Any]]:
    from gridpress.grading.steps import steps_of

    return [step.as_dict() for step in steps_of(clues)]


def _swaps(connection: Connection, calendar: Calendar, day: date) -> Iterator[dict[str, Any]]:
    """The puzzles that once stood on this date, in the order in which they were retired."""
    changes = {change.id: change for change in changes_of(connection, calendar.leader.id)}
    editions = editions_of(connection, calendar.leader.id, [day])
    puzzles = {each.id: each for each in get_puzzles(connection, (e.puzzle_id for e in editions))}
    for edition in sorted(editions, key=lambda each: each.retired_by or 0):
        if edition.retired_by:
            change = changes[edition.retired_by]
            when = {"slot": edition.slot, "action": change.action, "retired_at": change.made_at}
            yield puzzles[edition.puzzle_id].as_dict() | {"level": edition.wanted["level"]} | when
