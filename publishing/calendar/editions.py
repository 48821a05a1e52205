"""Assigning issues, and the deliberate changes to them: swap, set and skip.

Each function works within the caller's transaction, which must be rolled back if it raises.
`own` names the papers of a caller who may neither change any other nor learn its name.
"""

from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from models.publishing.editions import Action
from models.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    NothingToDoError,
    UnconfirmedError,
)
from models.stock.puzzles import get_puzzle
from models.stock.uses import Purpose, mark_used, uses_of
from publishing.calendar.changes import Outcome, Resend, compare, note_change, refuse_past
from publishing.calendar.dates import day_in_run
from publishing.calendar.loading import locked_series
from publishing.calendar.saving import save
from publishing.calendar.series import Edition, Paper, Series
from publishing.pages.checking import checked_grids, drawable
from publishing.settings.schedule import Slot

MOST_ISSUES_UNCONFIRMED = 400

Own = Collection[str] | None


class SwappedAlreadyError(ConflictError):
    """The puzzle that was to be retired is not the edition's."""


def assign(
    connection: Connection, slug: str, through: date, *, confirmed: bool = False, own: Own = None
) -> None:
    """Assign every issue up to a date that has no puzzles yet."""
    before = locked_series(connection, slug)
    after = before.copy()
    after.assign(after.paper(slug), through)
    if after != before:
        refuse_too_many(before, after, confirmed, own)
        save(connection, before, after)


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
    before = locked_series(connection, slug)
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
    before = locked_series(connection, slug)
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
    series: Series, slug: str, when: str | date, now: datetime, slot: int, own: Own
) -> date:
    paper, leader = series.paper(slug), series.leader
    day = day_in_run(paper.publication, when, now)
    require_issue(series, paper, day)
    slots = len(series.days[day])
    if not 1 <= slot <= slots:
        allowed = "only slot 1" if slots == 1 else f"slots 1 to {slots}"
        raise RequestError(f"{slug} has no slot {slot} on {day}; it has {allowed}")
    if is_shared(series, day, own):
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
    before: Series,
    after: Series,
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
    before = locked_series(connection, slug)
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


def is_shared(series: Series, day: date, own: Own) -> bool:
    """Whether a paper that is not the caller's prints this date's puzzles, or is going to."""
    return any(series.runs(paper, day) for paper in series.papers if not _is_own(paper, own))


def _is_own(paper: Paper, own: Own) -> bool:
    return own is None or paper.slug in own


def require_issue(series: Series, paper: Paper, day: date) -> None:
    if paper.place_of(day) is None:
        code = "unassigned" if series.runs(paper, day) else "no_issue"
        raise NotFoundError("{reason}", code=code, reason=no_issue(series, paper, day))


def no_issue(series: Series, paper: Paper, day: date) -> str:
    """Why a paper has no assigned issue on a date."""
    publication = paper.publication
    if series.runs(paper, day):
        return f"{paper.slug} has no puzzle for {day} yet"
    if day in paper.withdrawn or day in publication.skip:
        return f"{paper.slug} has no issue on {day}: the date is skipped"
    if publication.end and day > publication.end:
        return f"{paper.slug} has no issue on {day}: it ends on {publication.end}"
    # Only in a plain week does the day's name say why.
    plain = series.weeks_to_repeat(publication) == 1 and not series.leader.publication.dates
    if not plain and (coming := series.next_issue(paper, day)):
        return f"{paper.slug} has no issue on {day}; its next is on {coming}"
    return f"{paper.slug} has no issue on {day}, a {day:%A}"


def refuse_too_many(before: Series, after: Series, confirmed: bool, own: Own = None) -> None:
    vacant = {day for day, slots in after.days.items() if any(not e.puzzle_id for e in slots)}
    for old, new in zip(before.papers, after.papers, strict=True):
        added = sorted(set(new.issues) - set(old.issues) | vacant.intersection(new.issues))
        if len(added) > MOST_ISSUES_UNCONFIRMED and not confirmed:
            span = f"from {added[0]} to {added[-1]}"
            whose = f" of {new.slug}" if _is_own(new, own) else ""
            fact = f"this would assign {len(added):,} issues{whose}, {span}"
            raise UnconfirmedError(fact, "those dates are right", "yes")
