"""What a change to editions makes out of date, and the record of it."""

from dataclasses import asdict, dataclass
from datetime import date, datetime

from sqlalchemy import Connection

from models.publishing.editions import Action, record_change
from models.refusals import UnconfirmedError
from publishing.calendar.series import Paper, Series
from publishing.calendar.sheets import Role, Sheet, possible_sheets


@dataclass(frozen=True, slots=True)
class Resend:
    """A sheet that a change made out of date."""

    publication: str
    date: date
    slot: int
    role: Role
    action: str
    """`send` it again, or `withdraw` it."""
    reason: str
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    """The files that are now out of date, and what else the editor should know."""

    resend: tuple[Resend, ...]
    notes: tuple[str, ...] = ()


def note_change(
    connection: Connection, paper: Paper, action: Action, day: date, resend: tuple[Resend, ...]
) -> int:
    """The files are kept, as whoever misses that list may print a wrong answer."""
    files = [asdict(each) | {"date": each.date.isoformat()} for each in resend]
    return record_change(connection, paper.id, action, day, files)


def refuse_past(paper: Paper, day: date, now: datetime, force: bool) -> None:
    if not force and day <= paper.publication.today(now):
        fact = (
            f"{day} is today or earlier for {paper.slug} ({paper.publication.timezone}), so it may "
            "be in print already; nothing was changed"
        )
        raise UnconfirmedError(fact, "it is not in print", "force")


def compare(before: Series, after: Series, now: datetime, force: bool) -> tuple[Resend, ...]:
    """Every sheet of every paper that differs. Refuses if one of them may be in print."""
    resend = []
    edited = [
        day for day in before.days | after.days if before.days.get(day) != after.days.get(day)
    ]
    for old_paper, paper in zip(before.papers, after.papers, strict=True):
        first = min([*edited, _first_to_compare(old_paper, paper)])
        # A `height` that comes or goes changes the look, and not what is printed.
        was_printed = possible_sheets(
            before, old_paper, first, whole=bool(paper.publication.height)
        )
        old = {sheet.place: sheet for sheet in was_printed}
        new = {sheet.place: sheet for sheet in possible_sheets(after, paper, first)}
        differing = [
            (old.get(place), new.get(place), sheet)
            for place, sheet in (old | new).items()
            if old.get(place) != new.get(place)
            and (sheet.role is not Role.ANSWER or paper.publication.answer_file)
        ]
        # Where files are named by number, a name passes from one issue to another.
        names = {is_now.stem for _, is_now, _ in differing if is_now}
        for was, is_now, sheet in differing:
            # A last answer bears the date of the last issue, but is printed after it.
            if sheet.role is not Role.LAST_ANSWER:
                refuse_past(paper, sheet.date, now, force)
            if was and was.stem not in names:
                resend.append(_resend(paper, was, "withdraw", _difference(was, is_now)))
            if is_now:
                resend.append(_resend(paper, is_now, "send", _difference(was, is_now)))
    return tuple(sorted(resend, key=lambda each: (each.publication, each.date, each.slot)))


def _first_to_compare(old: Paper, new: Paper) -> date:
    """With the same puzzles, no earlier sheet differs. A last issue may gain or lose its answer."""
    if old.publication != new.publication:
        return date.min
    moved = set(old.issues) ^ set(new.issues) if old.issues != new.issues else ()
    return min([*moved, *old.issues[-1:], *new.issues[-1:]], default=date.min)


def _resend(paper: Paper, sheet: Sheet, action: str, reason: str) -> Resend:
    files = tuple(f"{sheet.stem}.{extension}" for extension in paper.publication.formats)
    return Resend(paper.slug, sheet.date, sheet.slot, sheet.role, action, reason, files)


def _difference(old: Sheet | None, new: Sheet | None) -> str:
    if old is None or new is None:
        return "no longer printed" if old else "newly printed"
    parts = {
        "puzzle": old.editions != new.editions,
        "answer": [each.source for each in old.answers] != [each.source for each in new.answers],
        "number": old.number != new.number,
    }
    return "new " + " and ".join([part for part, differs in parts.items() if differs] or ["answer"])
