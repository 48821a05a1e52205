"""Adding a paper, and changing its settings.

One function works out what a change would do, and then does just that. So a dry run, the change
and the list of files to send again cannot disagree.

Each function works within the caller's transaction, which must be rolled back if it raises.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from hashlib import sha256

from sqlalchemy import Connection

from gridpress.errors import Problem, RequestError, counted, within
from models.log import record, release_slug
from models.logins import all_users
from models.publishing.books import all_books
from models.publishing.changes import ChangeKind
from models.publishing.editions import place_of_edition
from models.publishing.publications import (
    FILE_KEYS,
    all_publications,
    delete_publication,
    has_sent_files,
    own_files,
    set_put_away,
    store_publication,
)
from models.refusals import (
    ConflictError,
    NameTakenError,
    NotFoundError,
    StaleError,
    UnconfirmedError,
)
from models.stock.puzzles import ids_by_fingerprint, store_puzzles
from models.stock.uses import Purpose, mark_used, retire
from models.tokens import all_tokens
from publishing.calendar.approval import begin_approving
from publishing.calendar.changes import (
    Outcome,
    Resend,
    ask_approval,
    compare,
    note_on_approval,
    refuse_past,
    refuse_printed,
    save_change,
)
from publishing.calendar.issues import DAY, Calendar, Paper, dates_from, day_in_run, digest
from publishing.calendar.past import refuse_gap, refuse_repeats, refuse_unfit_past
from publishing.calendar.store import locked_calendar, read_calendar, refuse_too_many
from publishing.delivery.recovery import doubt_new_paper
from publishing.pages.artwork import type_of
from publishing.pages.legibility import check_legibility
from publishing.resending import redrawn
from publishing.settings.file import PublicationFile
from publishing.settings.keys import located
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot, names_of
from publishing.settings.values import check_names_differ, name_of_issue

_DAYS_CHECKED = 13 * 366
"""Enough for a date to fall on the same day of the week again."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Update(Outcome):
    """What a change of settings does. `resend` has the files with another puzzle or number."""

    changed: tuple[str, ...]
    """The keys that differ."""
    redrawn: tuple[Resend, ...]
    """The other files from today on that differ, come or go."""
    retired: int
    """How many puzzles are lost for good."""
    plan: str
    """Stands for all of this. Given back, it lets through only the very same change."""


class PlanChangedError(StaleError):
    """The settings are as they were, but the change would no longer do what its dry run said."""


@located()
def add_publication(
    connection: Connection, file: PublicationFile, now: datetime | None = None
) -> bool:
    """False if it exists already, and is the same in every way."""
    new, slug, now = file.publication, file.publication.slug, now or datetime.now(UTC)
    _check(connection, file, _calendar_to_join(connection, new), now)
    if is_new := _store(connection, file, replace=False):
        record(connection, "publication add", slug, publication=slug, new=new.written())
        doubt_new_paper(connection, read_calendar(connection, slug).paper(slug), now)
    elif _changed_keys(connection, locked_calendar(connection, slug).paper(slug), file):
        raise NameTakenError("{slug} exists already", code="slug_taken", at="slug", slug=slug)
    return is_new


@located()
def update_publication(
    connection: Connection,
    file: PublicationFile,
    now: datetime,
    *,
    reassign_from: str | date | None = None,
    force: bool = False,
    confirmed: bool = False,
    dry_run: bool = False,
    plan: str | None = None,
) -> Update:
    """With the `plan` of a dry run, nothing is done unless that still holds."""
    new, slug = file.publication, file.publication.slug
    before = locked_calendar(connection, slug)
    old = before.paper(slug)
    earliest = Paper(0, min(old.publication, new, key=lambda each: each.start))
    with within("reassign_from", place=""):
        since = None if reassign_from is None else day_in_run(earliest, reassign_from, now)
    _refuse_rewriting_history(before, old, new, since)

    after, today = before.copy(), new.today(now)
    paper = after.paper(slug)
    after.amend(paper, new, today)
    if since:
        after.reassign(paper, since)
    joined = after if new.follows == old.publication.follows else _calendar_to_join(connection, new)
    notes = [*_skip_revived(before, after, since, now), *_unapplied(before, after, slug, today)]
    _check(connection, file, joined, now)
    notes += notes_on(joined, slug)

    changed = _changed_keys(connection, old, file)
    resend = compare(connection, before, after)
    restyled = tuple(redrawn(connection, before, after, file, resend, today)) if changed else ()
    # Today's issue is out, and a new look must not take it from its readers.
    coming = [each for each in restyled if each.date > today]
    notes += note_on_approval(after, [*resend, *coming])
    if new.start != old.publication.start:
        notes += question_start(new, now)
    retired = sorted(before.puzzle_ids() - after.puzzle_ids())
    files = {key: sha256(data).hexdigest() for key, data in file.files.items()}
    seal = digest(
        [old.version, new.as_dict(), files, since, retired, *map(asdict, resend + restyled)]
    )
    if plan not in (None, seal):
        words = "{slug} has changed since that dry run, so nothing was done"
        advice = "look at another {@dry_run}"
        raise PlanChangedError(words, code="plan_changed", advice=advice, slug=slug)
    try:
        if since and not force:
            refuse_past(paper, since, now)
        if not confirmed:
            refuse_too_many(before, after, slug)
        if not force:
            refuse_printed(before, after, resend, now)
    except UnconfirmedError as doubt:
        if not dry_run:
            raise
        words = "without {@dry_run} this would be refused: {cause}"
        notes.append(Problem("would_be_refused", words, {"cause": doubt.problem}))

    if not dry_run and (changed or after != before):
        _store(connection, file, replace=True)
        was, is_now = ({x: each.as_dict()[x] for x in changed} for each in (old.publication, new))
        if changed:
            record(connection, "publication update", slug, publication=slug, old=was, new=is_now)
        # Delivery replaces a file only from the date of a change on, so it must be the earliest.
        dates = [*(each.date for each in resend), *{*old.issues} ^ {*paper.issues}]
        kind = ChangeKind.UPDATE if dates else ChangeKind.REDRAW
        if paper.reached and "previous" in changed:
            kind, dates = ChangeKind.CORRECTION, [*dates, after.first_issue(paper)]
        if since:
            kind, dates = ChangeKind.REASSIGN, [*dates, since]
        first = min(dates or [each.date for each in restyled], default=None)
        # A font or a logo is no part of a calendar's state, so that could seem to be undone.
        undoable = not since and set(changed).isdisjoint(FILE_KEYS)
        save_change(connection, before, after, slug, kind, first, resend, undoable, restyled)
        if new.approval and not old.publication.approval:
            begin_approving(connection, after, paper, today)
        ask_approval(connection, after, coming)
        if today <= (new.end or date.max):
            set_put_away(connection, slug, False)
    return Update(
        resend, tuple(notes), changed=changed, redrawn=restyled, retired=len(retired), plan=seal
    )


def remove_publication(connection: Connection, slug: str, now: datetime) -> int:
    """Only while nothing of it has gone out. Its puzzles are retired, and it gives how many."""
    paper = (calendar := locked_calendar(connection, slug)).paper(slug)
    publication, books = paper.publication, all_books(connection)
    is_shown = publication.public and any(day <= publication.today(now) for day in paper.issues)
    limits = [each.publications for each in all_tokens(connection) if not each.revoked_at]
    limits += [each.publications for each in all_users(connection)]
    obstacles = {
        "files of it have gone out": has_sent_files(connection, paper.id),
        "readers have been shown its issues": is_shown,
        "other papers follow it": paper is calendar.leader and calendar.papers[1:],
        "a book reprints it": any(book.settings.get("reprint") == slug for _, book in books),
        # They may have fetched files, and would be let into the next paper of this slug.
        "a token or a person is limited to it": any(slug in (x or ()) for x in limits),
    }
    if reason := next((words for words, holds in obstacles.items() if holds), None):
        advice = "give it an {@end}, and put it away after that"
        words = "{slug} cannot be removed, as {reason}"
        raise ConflictError(words, code="in_use", advice=advice, slug=slug, reason=reason)
    own = Calendar([paper], calendar.days if paper is calendar.leader else {}).puzzle_ids()
    retire(connection, own)
    delete_publication(connection, paper.id)
    release_slug(connection, slug)
    record(connection, "publication remove", slug, old=publication.written(), retired=len(own))
    return len(own)


def _store(connection: Connection, file: PublicationFile, *, replace: bool) -> bool:
    publication = file.publication
    # The former supplier's puzzles have been in print, so they must never be assigned.
    if printed := [each.graded() for each in publication.previous]:
        store_puzzles(connection, printed)
        ids = ids_by_fingerprint(connection, (puzzle.fingerprint for puzzle in printed))
        mark_used(connection, ids.values(), Purpose.PUBLISHED, publication.slug)
    return store_publication(connection, publication.as_dict(), file.files, replace=replace)


def _calendar_to_join(connection: Connection, publication: Publication) -> Calendar:
    """As it would be with this paper in it, which has no issues yet."""
    if publication.follows is None:
        return Calendar([Paper(0, publication)])
    try:
        with within("follows"):
            calendar = locked_calendar(connection, publication.follows)
    except NotFoundError as error:
        raise RequestError.of(*error.problems) from None
    if calendar.leader.slug != publication.follows:
        raise RequestError(
            f"{publication.follows} is a follower itself; follow {calendar.leader.slug}",
            at="follows",
        )
    others = [each for each in calendar.papers if each.slug != publication.slug]
    return Calendar([*others, Paper(0, publication)], calendar.days)


def _changed_keys(connection: Connection, paper: Paper, file: PublicationFile) -> tuple[str, ...]:
    old, new = paper.publication.as_dict(), file.publication.as_dict()
    files = own_files(connection, paper.slug)
    return tuple(x for x in old if old[x] != new[x] or files.get(x) != file.files.get(x))


# What is refused.


def _check(
    connection: Connection, file: PublicationFile, calendar: Calendar, now: datetime
) -> None:
    """A leader's schedule decides its followers' dates too, and their fonts set its symbols."""
    paper = calendar.paper(file.publication.slug)
    _refuse_shared_names(connection, paper.publication)
    for each in calendar.papers if paper is calendar.leader else [paper]:
        _refuse_repeated_names(calendar, each)
        files = file.files if each is paper else own_files(connection, each.slug)
        check_legibility(each.publication, *type_of(files), calendar)
    _refuse_early_answers(connection, calendar, paper, now)
    refuse_repeats(connection, calendar, paper)
    publication = paper.publication
    if publication.by_kind and isinstance(first := publication.first_number, int) and first > 1:
        kinds = sorted({slot.kind for _, slots in calendar.foreseen(publication) for slot in slots})
        if kinds and "classic" not in kinds:
            words = f"a bare number is that of classic puzzles; write {kinds[0]}={first}"
            raise RequestError(words, at="first_number")


def _refuse_rewriting_history(
    calendar: Calendar, paper: Paper, new: Publication, since: date | None
) -> None:
    old = paper.publication
    leads = paper is calendar.leader and (len(calendar.papers) > 1 or calendar.days)
    if new.follows != old.follows and (paper.reached or leads):
        raise RequestError(
            "cannot change, as {slug} has issues or followers; give it an {@end}, and "
            "add a new publication that takes over with {@first_number} and {@previous}",
            code="follows_fixed",
            at="follows",
            slug=new.slug,
        )
    if new.delay != old.delay and paper.reached:
        words = "cannot change, as {slug} has issues, and could print a puzzle twice; keep {old}"
        raise RequestError(words, code="delay_fixed", at="delay", slug=new.slug, old=old.delay)
    if paper.past:
        refuse_unfit_past(replace(paper, publication=new), old.numbering)
        if (new.start, new.first_number) != (old.start, old.first_number):
            refuse_gap(calendar, replace(paper, publication=new))
    first = min(old.start, new.start)
    if paper.reached is None or (since and since <= first):
        return
    for key in ("start", "numbering", "first_number"):
        other = replace(paper, publication=old.model_copy(update={key: getattr(new, key)}))
        # A first number may still be given to a kind that is yet to be printed.
        is_harmless = key == "first_number" and [*calendar.numbers(other)] == [
            *calendar.numbers(paper)
        ]
        if getattr(old, key) != getattr(new, key) and not is_harmless:
            raise RequestError(
                "changing it would renumber the issues that are assigned",
                code="renumbers",
                at=key,
                advice="keep {old}, or set {@reassign_from} to {first}",
                old=getattr(old, key),
                first=first,
            )


def _refuse_early_answers(
    connection: Connection, calendar: Calendar, paper: Paper, now: datetime
) -> None:
    """A first issue must not answer a puzzle before the paper that has it does.

    One that is still to be printed will do only as the last of a paper that this one takes over.
    """
    for entry, previous in enumerate(paper.publication.previous):
        if not (place := place_of_edition(connection, previous.graded().fingerprint)):
            continue
        slug, day = place
        owner = (other := read_calendar(connection, slug, whole=True)).paper(slug)
        sharing = [owner] if owner.delay else other.on_the_day
        papers = [each for each in sharing if other.runs(each, day)] or [owner]
        today = min(each.publication.today(now) for each in papers)
        is_last = any(p.publication.end and not other.next_issue(p, day) for p in papers)
        answered = min(other.answered_on(each, day) for each in papers)
        if answered > max(today, calendar.first_issue(paper)) or (day > today and not is_last):
            raise RequestError(
                "is the puzzle of {other} for {day}, so its answer would be printed early; "
                "give the last puzzle that this paper's readers have had",
                code="answered_early",
                at=("previous", entry),
                other=papers[0].slug,
                day=day,
            )


def _refuse_repeated_names(calendar: Calendar, paper: Paper) -> None:
    """Skipped dates count, as they can be brought back."""
    publication, start = paper.publication, paper.publication.start
    if publication.file_name is None:
        return
    days = {*dates_from(start, max([start, *calendar.days]) + _DAYS_CHECKED * DAY)}
    special = (day + paper.delay for day in calendar.leader.publication.dates)
    days.update(day for day in special if day >= start)
    issues = {day for day in days if publication.takes(day) and calendar.editions_of(paper, day)}
    with located(paper.slug), within("file_name"):
        dates = sorted(issues.union(paper.issues).difference(paper.past))
        check_names_differ(publication.file_name, dates, by_kind=publication.by_kind)


def _refuse_shared_names(connection: Connection, new: Publication) -> None:
    """Two papers must not write over each other's files."""
    places = {str(each) for each in new.addresses if each.holds_files}
    name = name_of_issue(new.file_name, new.slug, new.start, 1)
    for row in all_publications(connection) if places else ():
        other_name = name_of_issue(row.settings.get("file_name"), row.slug, new.start, 1)
        if row.slug != new.slug and other_name == name:
            theirs = Publication.model_validate(row.settings).addresses
            if shared := places.intersection(map(str, theirs)):
                raise RequestError(
                    f"{row.slug} sends files of the same names to {min(shared)}; put "
                    "{slug} in the name, or give this paper a folder of its own",
                    at="file_name",
                )


# What the editor is told.


def question_start(publication: Publication, now: datetime) -> Iterator[Problem]:
    """A slip in the year looks like any other date."""
    days = (publication.start - publication.today(now)).days
    values = {"start": publication.start, "years": counted(abs(days) // 365, "year")}
    if days >= 2 * 365:
        words = "{start} is {years} ahead; is the year right?"
        yield Problem("odd_start", words, values, ("start",), "start")
    elif days <= -365:
        words = "{start} is {years} ago, and every issue since would take new puzzles; is the year "
        words += "right? Issues that another supplier printed are imported from an archive"
        yield Problem("odd_start", words, values, ("start",), "start")


def notes_on(calendar: Calendar, slug: str) -> Iterator[Problem]:
    """Settings that have no effect, in one paper or in the followers that depend on it."""
    leader = calendar.leader.publication
    own = calendar.paper(slug).publication
    for day, slots in own.dates.items():
        if (
            slots
            and day not in calendar.days
            and not any(p.appears(day) for p in calendar.on_the_day)
        ):
            words = "{day} gets no issue, as it is skipped or outside the paper's run"
            yield Problem("idle_date", words, {"day": day}, ("dates",), "dates")
    for each in (paper.publication for paper in calendar.papers[1:]):
        if slug not in (each.slug, leader.slug):
            continue
        names = {"follower": each.slug, "leader": leader.slug}
        if calendar.is_embargoed(each):
            words = "{follower} shows readers none of the puzzles of {leader}, which is private; "
            yield Problem("embargo", words + "{leader} can lift its {@embargo}", names)
        foreseen = calendar.foreseen(each) if each.days else ()
        printed = {name for day, _ in foreseen for name in names_of(day)}
        if idle := " or ".join(name for name in each.days or () if name not in printed):
            words = "{leader} has no puzzle on {idle}, so {follower} gets no issue then"
            yield Problem("idle_days", words, names | {"idle": idle}, ("days",), "days")


def _skip_revived(
    before: Calendar, after: Calendar, since: date | None, now: datetime
) -> list[Problem]:
    """A running paper gains no issue in the past, or it would answer a puzzle that nobody saw."""
    notes = []
    for old, new in zip(before.papers, after.papers, strict=True):
        last = min(new.publication.today(now), since or date.max) - DAY
        gained = sorted(set(after.upcoming(new, last)) - set(before.upcoming(old, last)))
        if gained and new.reached:
            new.withdrawn |= set(gained)
            words = "{slug} skips the past dates that this would add: {count:,}, from {first} on"
            values = {"slug": new.slug, "count": len(gained), "first": gained[0]}
            notes.append(Problem("past_skipped", words, values))
    return notes


def _unapplied(before: Calendar, after: Calendar, slug: str, today: date) -> Iterator[Problem]:
    """A note if this change of schedule leaves assigned dates as they were."""

    def slots(calendar: Calendar, *, reassigned: bool) -> dict[date, list[Slot]]:
        calendar = calendar.copy()
        paper = calendar.paper(slug)
        if reassigned:
            calendar.reassign(paper, today)
        coming = (day for day in paper.issues if day >= today)
        return {day: [each.wanted for each in calendar.editions_of(paper, day)] for day in coming}

    actual, planned = slots(after, reassigned=False), slots(after, reassigned=True)
    formerly = slots(before, reassigned=True)
    stale = [day for day in actual | planned if actual.get(day) != planned.get(day)]
    if not (own := sorted(day for day in stale if formerly.get(day) != planned.get(day))):
        return
    others = sum(day > own[0] for day in stale) - len(own[1:])
    words = "the new schedule does not reach {dates}, from {first} on"
    advice = "set {@reassign_from} to {first} to apply it to them"
    if others:
        advice += ", and to {others:,} more that differed before this change"
    values = {"dates": counted(len(own), "assigned date"), "first": own[0], "others": others}
    yield Problem("unapplied", words, values, advice=advice)
