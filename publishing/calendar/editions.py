"""Assigning issues, and the deliberate changes to them: swap and skip.

Each function works within the caller's transaction, which must be rolled back if it raises.
`own` names the papers of a caller who may neither change any other nor learn its name.
"""

from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import Connection

from gridpress.errors import RequestError
from models.publishing.editions import Action
from models.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    NothingToDoError,
    UnconfirmedError,
)
from publishing.calendar.changes import Outcome, compare, note_change, refuse_past
from publishing.calendar.dates import day_in_run
from publishing.calendar.loading import locked_series
from publishing.calendar.saving import save
from publishing.calendar.series import Paper, Series

MOST_ISSUES_UNCONFIRMED = 400

Own = Collection[str] | None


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
    paper, leader = before.paper(slug), before.leader
    day = day_in_run(paper.publication, when, now)
    require_issue(before, paper, day)
    slots = len(before.days[day])
    if not 1 <= slot <= slots:
        allowed = "only slot 1" if slots == 1 else f"slots 1 to {slots}"
        raise RequestError(f"{slug} has no slot {slot} on {day}; it has {allowed}")
    if puzzle_id not in (None, current := before.days[day][slot - 1].puzzle_id):
        raise ConflictError(
            f"{slug} has puzzle {current} on {day}, not {puzzle_id}; it may be swapped already"
        )
    if is_shared(before, day, own):
        raise ForbiddenError(
            f"other papers print the puzzles of {day} too, so this token cannot change them"
        )
    if paper is not leader and leader.place_of(day) is not None:
        raise RequestError(
            f"{slug} prints the puzzles of {leader.slug}; to swap this one in both, "
            f"swap it in {leader.slug}"
        )
    after = before.copy()
    after.swap(day, slot)
    resend = compare(before, after, now, force)
    save(connection, before, after, note_change(connection, paper, Action.SWAP, day, resend))
    return Outcome(resend)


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
        topic = "unassigned" if series.runs(paper, day) else None
        raise NotFoundError(no_issue(series, paper, day), _topic=topic)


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
