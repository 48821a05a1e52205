"""A change to assigned issues: which files it makes out of date, and putting it on record.

Every change goes the same way. It is made on a copy of the locked calendar, `compare` lists the
files that differ, and `save_change` stores the copy with that list.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import Problem, counted
from models.publishing.changes import (
    SKIPS,
    ChangeKind,
    cancel_undone,
    downloaded_formats,
    record_change,
)
from models.publishing.editions import set_approved
from models.refusals import UnconfirmedError
from publishing.calendar.files import Page, PageKey, Role, possible_pages
from publishing.calendar.issues import Calendar, Paper
from publishing.calendar.store import save


@dataclass(frozen=True, slots=True)
class Resend:
    """A page that a change made out of date."""

    publication: str
    date: date
    slot: int
    role: Role
    action: str
    """`send` it again, or `withdraw` it."""
    reason: str
    files: tuple[str, ...]
    """In the paper's formats."""
    downloaded: tuple[str, ...]
    """In those that an editor has downloaded, and so may have sent by hand."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.files + self.downloaded))


@dataclass(frozen=True, slots=True)
class Outcome:
    """The files that are now out of date, and what else the editor should know."""

    resend: tuple[Resend, ...]
    notes: tuple[Problem, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"notes": list(map(str, self.notes))}


def compare(connection: Connection, before: Calendar, after: Calendar) -> tuple[Resend, ...]:
    """Every page of every paper that has another puzzle, answer or number, or comes or goes."""
    days = before.days | after.days
    edited = [day for day in days if before.days.get(day) != after.days.get(day)]
    resend = []
    for old, new in zip(before.papers, after.papers, strict=True):
        first = min([*edited, _first_to_compare(old, new)])
        downloaded = downloaded_formats(connection, new.id, first)
        # A `height` that comes or goes changes the look, and not what is printed.
        was = possible_pages(before, old, first, whole=bool(new.publication.height))
        for page, action, former, reason in _differences(was, possible_pages(after, new, first)):
            is_sent = page.role is not Role.ANSWER or new.publication.answer_file
            if is_sent and page.date not in new.past and page.date not in old.past:
                files = page.names((new if action == "send" else old).publication.formats)
                # A page that is added is wanted as the rest of its month was.
                taken = page.names(sorted(downloaded[former or page.date.replace(day=1)]))
                where = page.slug, page.date, page.slot, page.role
                resend.append(Resend(*where, action, reason, files, taken))
    return tuple(sorted(resend, key=lambda each: (each.publication, each.date, each.slot)))


def _first_to_compare(old: Paper, new: Paper) -> date:
    """With the same puzzles, no earlier page differs. A last issue may gain or lose its answer."""
    if (old.publication, old.past, old.own) != (new.publication, new.past, new.own):
        return date.min
    moved = set(old.issues) ^ set(new.issues) if old.issues != new.issues else ()
    return min([*moved, *old.issues[-1:], *new.issues[-1:]], default=date.min)


def _differences(
    was: Iterable[Page], is_now: Iterable[Page]
) -> Iterator[tuple[Page, str, PageKey | None, str]]:
    """Each page to `send` or `withdraw`, with the place that it had before, if any, and why."""
    old, new = ({page.place: page for page in pages} for pages in (was, is_now))
    places = [place for place in old | new if old.get(place) != new.get(place)]
    # Where files are named by number, a name passes from one issue to another.
    stems = {new[place].stem for place in places if place in new}
    for place in places:
        reason = _reason(old.get(place), new.get(place))
        if place in old and old[place].stem not in stems:
            yield old[place], "withdraw", place, reason
        if place in new:
            yield new[place], "send", place if place in old else None, reason


def _reason(old: Page | None, new: Page | None) -> str:
    if old is None or new is None:
        return "newly printed" if new else "no longer printed"
    parts = {
        "puzzle": old.editions != new.editions,
        "answer": [each.source for each in old.answers] != [each.source for each in new.answers],
        "number": old.number != new.number
        or any(x.number != y.number for x, y in zip(old.parts, new.parts, strict=False)),
    }
    return f"new {' and '.join(part for part in parts if parts[part]) or 'answer'}"


def refuse_past(paper: Paper, day: date, now: datetime) -> None:
    if day <= paper.publication.today(now):
        fact = (
            f"{day} is today or earlier for {paper.slug} ({paper.publication.timezone}), so it may "
            "be in print already; nothing was changed"
        )
        raise UnconfirmedError(fact, "it is not in print", "force")


def refuse_printed(
    before: Calendar, after: Calendar, resend: Iterable[Resend], now: datetime
) -> None:
    """Unless it is forced, a change touches no page that may be in print."""
    # A last answer bears the date of the last issue, but is printed after it.
    touched = {(x.publication, x.date) for x in resend if x.role is not Role.LAST_ANSWER}
    for old, new in zip(before.papers, after.papers, strict=True):
        days = {day for slug, day in touched if slug == new.slug}
        if days := (days | ({*old.issues} ^ {*new.issues})) - {*old.past, *new.past}:
            refuse_past(new, min(days), now)


def save_change(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    slug: str,
    kind: ChangeKind,
    day: date | None,
    resend: Sequence[Resend] = (),
    undoable: bool = False,
    redrawn: Sequence[Resend] = (),
) -> None:
    """The list is kept, as whoever misses it may print a wrong answer.

    `day` is the first date that it touches, if it touches any. If later changes undo one that is
    `undoable` before any file has left, its files leave the editor's list.
    """
    # The record is all that says which dates are skipped, so each has a row of its own.
    rows = [
        (new, ChangeKind.SKIP if each in new.withdrawn else ChangeKind.UNSKIP, each)
        for old, new in zip(before.papers, after.papers, strict=True)
        for each in sorted(old.withdrawn ^ new.withdrawn)
    ]
    rows += [(after.paper(slug), kind, day)] if day and kind not in SKIPS else []
    files = [asdict(each) | {"date": each.date.isoformat()} for each in (*resend, *redrawn)]
    state, change = before.state() if undoable else None, None
    for paper, action, first in rows:
        more = {"state_before": state, "with_leader": action is kind and paper.slug != slug}
        listed = files if action is kind else []
        change = record_change(connection, paper.id, action, first, listed, **more)
    if undoable:
        cancel_undone(connection, after.leader.id, after.state())
    save(connection, before, after, change, f"edition {kind}")
    ask_approval(connection, after, resend)


def to_approve_again(calendar: Calendar, resend: Iterable[Resend]) -> dict[int, set[date]]:
    """By the id of each paper that needs approval, the issues that these files are of."""
    dates = defaultdict(set)
    for each in resend:
        paper = calendar.paper(each.publication)
        # A last answer is to a puzzle that has been approved.
        if (
            calendar.needs_approval(paper)
            and each.action == "send"
            and each.role != Role.LAST_ANSWER
        ):
            dates[paper.id].add(each.date)
    return dates


def ask_approval(connection: Connection, calendar: Calendar, resend: Iterable[Resend]) -> None:
    for paper_id, dates in to_approve_again(calendar, resend).items():
        set_approved(connection, paper_id, dates, False)


def note_on_approval(calendar: Calendar, resend: Iterable[Resend]) -> Iterator[Problem]:
    own = (each for each in resend if calendar.paper(each.publication).publication.approval)
    if count := sum(map(len, to_approve_again(calendar, own).values())):
        words = "the new files of {issues} wait for approval"
        yield Problem("needs_approval", words, {"issues": counted(count, "issue")})
