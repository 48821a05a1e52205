"""Adding a paper, and changing its settings.

One function works out what a change would do, and then does just that. So a dry run, the change
and the list of files to send again cannot disagree.

Each function works within the caller's transaction, which must be rolled back if it raises.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from hashlib import sha256

from sqlalchemy import Connection

from gridpress.errors import Problem, RequestError, counted, within
from models.publishing.changes import ChangeKind, cancel_undone
from models.publishing.editions import place_of_edition
from models.publishing.publications import (
    all_publications,
    fonts_of,
    logo_of,
    store_publication,
    updates_of,
)
from models.refusals import NameTakenError, NotFoundError, StaleError, UnconfirmedError
from models.stock.puzzles import ids_by_fingerprint, store_puzzles
from models.stock.uses import Purpose, mark_used
from publishing.calendar.files import (
    Outcome,
    Page,
    PageKey,
    Resend,
    ResendCause,
    Role,
    compare,
    pages_of,
    refuse_past,
)
from publishing.calendar.issues import DAY, Calendar, Edition, Paper, day_in_run, digest
from publishing.calendar.store import (
    downloaded_formats,
    locked_calendar,
    note_change,
    read_calendar,
    read_whole_calendar,
    refuse_too_many,
    retired_by,
    save,
    with_downloads,
)
from publishing.delivery.recovery import doubt_new_paper
from publishing.drawing.fonts import Typeface, own_typeface
from publishing.drawing.logo import Logo, own_logo
from publishing.pages.artwork import Artwork, UnfitForPrintError, artwork_for
from publishing.pages.legibility import check_legibility
from publishing.settings.file import FILE_KEYS, PublicationFile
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
    publication, slug = file.publication, file.publication.slug
    calendar = _calendar_to_join(connection, publication)
    _check_file_names(connection, publication, calendar)
    check_legibility(publication, *_type_of(file), calendar)
    if _store(connection, file, calendar, replace=False):
        calendar = read_calendar(connection, slug)
        _refuse_early_answers(connection, calendar, slug, now := now or datetime.now(UTC))
        doubt_new_paper(connection, calendar.paper(slug), now)
        return True
    if _changed_keys(connection, locked_calendar(connection, slug).paper(slug).publication, file):
        raise NameTakenError("{slug} exists already", code="slug_taken", at="slug", slug=slug)
    return False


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
    earliest = min(old.publication, new, key=lambda each: each.start)
    with within("reassign_from", place=""):
        since = None if reassign_from is None else day_in_run(earliest, reassign_from, now)
    _refuse_rewriting_history(before, old, new, since)

    after = before.copy()
    paper = after.paper(slug)
    after.amend(paper, new, new.today(now))
    joined = after
    if new.follows != old.publication.follows:
        joined = _calendar_to_join(connection, new)
        joined.papers += [paper] if new.follows else []
    _check_type(connection, file, joined)
    if since:
        after.reassign(paper, since)
    _check_file_names(connection, new, joined)
    notes = [*_skip_revived(before, after, since, now), *_unapplied(before, after, slug, now)]
    notes += notes_on(joined, slug)

    changed = _changed_keys(connection, old.publication, file)
    resend = with_downloads(connection, compare(before, after, now, force=True))
    redrawn = _redrawn(connection, before, after, file, resend, now) if changed else ()
    retired = retired_by(before, after)
    own_files = [sha256(getattr(file, key) or b"").hexdigest() for key in FILE_KEYS]
    facts = updates_of(connection, slug), new.as_dict(), own_files, since, retired
    seal = digest([facts, list(map(asdict, resend + redrawn))])
    if plan not in (None, seal):
        words = "{slug} has changed since that dry run, so nothing was done"
        advice = "look at another {@dry_run}"
        raise PlanChangedError(words, code="plan_changed", advice=advice, slug=slug)
    try:
        if since:
            refuse_past(paper, since, now, force)
        refuse_too_many(before, after, confirmed)
        compare(before, after, now, force)
    except UnconfirmedError as doubt:
        if not dry_run:
            raise
        words = "without {@dry_run} this would be refused: {cause}"
        notes.append(Problem("would_be_refused", words, {"cause": doubt.problem}))

    if not dry_run and (changed or after != before):
        _store(connection, file, joined, replace=True)
        # A font or a logo is no part of a calendar's state, so that could seem to be undone.
        is_final = bool(since) or not set(changed).isdisjoint(FILE_KEYS)
        state = None if is_final else before.state()
        _record(connection, before, after, slug, since, resend + redrawn, state)
    _refuse_early_answers(connection, joined, slug, now)
    return Update(
        resend, tuple(notes), changed=changed, redrawn=redrawn, retired=len(retired), plan=seal
    )


def _record(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    slug: str,
    since: date | None,
    files: tuple[Resend, ...],
    state: str | None,
) -> None:
    for was, each in zip(before.papers, after.papers, strict=True):
        for day in sorted(each.withdrawn - was.withdrawn):
            note_change(connection, each, ChangeKind.SKIP, day, ())
    old, paper, change = before.paper(slug), after.paper(slug), None
    # Delivery replaces a file only from the date of a change on, so it must be the earliest.
    dates = [each.date for each in files if each.cause is not ResendCause.SETTINGS]
    dates += set(old.issues) ^ set(paper.issues)
    kind = ChangeKind.UPDATE if dates else ChangeKind.REDRAW
    if paper.issues and paper.publication.previous != old.publication.previous:
        kind, dates = ChangeKind.CORRECTION, [*dates, paper.issues[0]]
    if since:
        kind, dates = ChangeKind.REASSIGN, [*dates, since]
    if first := min(dates or [each.date for each in files], default=None):
        change = note_change(connection, paper, kind, first, files, state_before=state)
        cancel_undone(connection, after.leader.id, after.state())
    save(connection, before, after, change)


def _store(
    connection: Connection, file: PublicationFile, calendar: Calendar, *, replace: bool
) -> bool:
    publication = file.publication
    # The former supplier's puzzles have been in print, so they must never be assigned.
    printed = [each.graded() for each in publication.previous]
    if printed:
        store_puzzles(connection, printed)
        ids = ids_by_fingerprint(connection, (puzzle.fingerprint for puzzle in printed))
        mark_used(connection, ids.values(), Purpose.PUBLISHED, publication.slug)
    leader_id = calendar.leader.id if publication.follows else None
    fonts = file.font, file.bold_font
    return store_publication(
        connection,
        publication.slug,
        leader_id,
        publication.as_dict(),
        fonts,
        file.logo,
        replace=replace,
    )


def _calendar_to_join(connection: Connection, publication: Publication) -> Calendar:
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
    return calendar


def _changed_keys(
    connection: Connection, old: Publication, file: PublicationFile
) -> tuple[str, ...]:
    font, bold_font = fonts_of(connection, old.slug)
    other_data = {"font": font != file.font, "bold_font": bold_font != file.bold_font}
    other_data["logo"] = logo_of(connection, old.slug) != file.logo
    new = file.publication.as_dict()
    return tuple(k for k, value in old.as_dict().items() if value != new[k] or other_data.get(k))


# What is refused.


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
    if paper.reached is None:
        return
    first = min(old.start, new.start)
    for key in ("start", "first_number"):
        if getattr(old, key) != getattr(new, key) and (since is None or since > first):
            raise RequestError(
                "changing it would renumber the issues that are assigned",
                code="renumbers",
                at=key,
                advice="keep {old}, or set {@reassign_from} to {first}",
                old=getattr(old, key),
                first=first,
            )


def _refuse_early_answers(
    connection: Connection, calendar: Calendar, slug: str, now: datetime
) -> None:
    """A first issue must not answer a puzzle before the paper that has it does.

    One that is still to be printed will do only as the last of a paper that this one takes over.
    """
    paper = calendar.paper(slug)
    for place, previous in enumerate(paper.publication.previous):
        ids = ids_by_fingerprint(connection, [previous.graded().fingerprint]).values()
        for leader, day in filter(None, (place_of_edition(connection, each) for each in ids)):
            other = read_whole_calendar(connection, leader)
            papers = [each for each in other.papers if other.runs(each, day)] or [other.leader]
            today = min(each.publication.today(now) for each in papers)
            is_last = any(p.publication.end and not other.next_issue(p, day) for p in papers)
            answered = min(other.answered_on(each, day) for each in papers)
            if answered > max(today, calendar.first_issue(paper)) or (day > today and not is_last):
                raise RequestError(
                    "is the puzzle of {other} for {day}, so its answer would be printed early; "
                    "give the last puzzle that this paper's readers have had",
                    code="answered_early",
                    at=("previous", place),
                    other=papers[0].slug,
                    day=day,
                )


def _check_type(connection: Connection, file: PublicationFile, calendar: Calendar) -> None:
    """A leader's symbols are set in its followers' fonts too."""
    check_legibility(file.publication, *_type_of(file), calendar)
    for paper in calendar.papers:
        if paper.publication.follows == file.publication.slug:
            artwork = artwork_for(connection, paper, ())
            check_legibility(paper.publication, artwork.typeface, artwork.logo, calendar)


def _type_of(file: PublicationFile) -> tuple[Typeface, Logo | None]:
    return own_typeface(file.font, file.bold_font), own_logo(file.logo)


def _check_file_names(connection: Connection, new: Publication, calendar: Calendar) -> None:
    """A leader's schedule decides its followers' dates too."""
    _refuse_shared_names(connection, new)
    followers = (
        each.publication for each in calendar.papers if each.publication.follows == new.slug
    )
    for publication in (new, *followers):
        _refuse_repeated_names(publication, calendar)


def _refuse_repeated_names(publication: Publication, calendar: Calendar) -> None:
    """Skipped dates count, as they can be brought back."""
    if publication.file_name is None:
        return
    start = publication.start
    span = (max([start, *calendar.days]) - start).days + _DAYS_CHECKED
    days = {start + ahead * DAY for ahead in range(span)}
    days.update(day for day in calendar.leader.publication.dates if day >= start)
    issues = {
        day for each in calendar.papers if each.slug == publication.slug for day in each.issues
    }
    issues.update(
        day
        for day in days
        if publication.takes(day) and (day in calendar.days or calendar.slots_on(day))
    )
    with located(publication.slug), within("file_name"):
        check_names_differ(publication.file_name, sorted(issues))


def _refuse_shared_names(connection: Connection, new: Publication) -> None:
    """Two papers must not write over each other's files."""
    places = {str(each) for each in new.addresses if each.scheme != "mailto"}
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


def notes_on(calendar: Calendar, slug: str) -> Iterator[Problem]:
    """Settings that have no effect, in one paper or in the followers that depend on it."""
    leader = calendar.leader.publication
    own = calendar.paper(slug).publication
    for day, slots in own.dates.items():
        if slots and day not in calendar.days and not any(p.appears(day) for p in calendar.papers):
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
        if gained and new.issues:
            new.withdrawn |= set(gained)
            words = "{slug} skips the past dates that this would add: {count:,}, from {first} on"
            values = {"slug": new.slug, "count": len(gained), "first": gained[0]}
            notes.append(Problem("past_skipped", words, values))
    return notes


def _unapplied(before: Calendar, after: Calendar, slug: str, now: datetime) -> Iterator[Problem]:
    """A note if this change of schedule leaves assigned dates as they were."""
    today = after.paper(slug).publication.today(now)

    def slots(calendar: Calendar, *, reassigned: bool) -> dict[date, list[Slot]]:
        calendar = calendar.copy()
        paper = calendar.paper(slug)
        if reassigned:
            calendar.reassign(paper, today)
        return {day: [e.wanted for e in calendar.days[day]] for day in paper.issues if day >= today}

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


def _redrawn(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    file: PublicationFile,
    resend: tuple[Resend, ...],
    now: datetime,
) -> tuple[Resend, ...]:
    """The files from today on that a new look, format or name affects, and that `resend` lacks."""
    slug, today = file.publication.slug, file.publication.today(now)
    old, new = before.paper(slug), after.paper(slug)
    downloaded = downloaded_formats(connection, [slug], today)
    listed = {name for each in resend if each.publication == slug for name in each.names}

    def files(calendar: Calendar, paper: Paper, dropped: set[str]) -> dict[str, Page]:
        return {
            name: page
            for page in pages_of(calendar, paper, today)
            for each in (
                *paper.publication.formats,
                *sorted(downloaded[slug, page.place] - dropped),
            )
            if (name := f"{page.stem}.{each}") not in listed
        }

    was = files(before, old, set())
    is_now = files(after, new, {*old.publication.formats} - {*new.publication.formats})
    old_look = artwork_for(connection, old, was.values())
    new_look = Artwork(new.publication, *_type_of(file), old_look.puzzles)
    found: dict[tuple[PageKey, str, str], list[str]] = defaultdict(list)
    for name in sorted(was.keys() - is_now.keys()):
        found[was[name].place, "withdraw", "no longer one of its files"].append(name)
    differs: dict[object, bool] = {}
    for name, page in is_now.items():
        if name not in was:
            found[page.place, "send", "new file"].append(name)
            continue
        if (sort := (_sort_of(page), extension := _format(name))) not in differs:
            differs[sort] = _look(old_look, was[name], extension) != _look(
                new_look, page, extension
            )
        if differs[sort]:
            found[page.place, "send", "new look"].append(name)
    redrawn = []
    for ((day, slot, role), action, reason), names in sorted(found.items()):
        formats = (old if action == "withdraw" else new).publication.formats
        usual = tuple(name for name in names if _format(name) in formats)
        taken = tuple(x for x in names if _format(x) in downloaded[slug, (day, slot, role)])
        redrawn.append(
            Resend(slug, day, slot, Role(role), action, reason, usual, ResendCause.SETTINGS, taken)
        )
    return tuple(redrawn)


def _format(name: str) -> str:
    return name.rpartition(".")[2]


def _sort_of(page: Page) -> object:
    """Pages with the same slots gain and lose the same by a new look, so one is drawn for all."""
    sources = (*page.editions, *(answer.source for answer in page.answers))
    slots = (each.wanted if isinstance(each, Edition) else each.blank_grid() for each in sources)
    return page.role, len(page.editions), *slots


def _look(artwork: Artwork, page: Page, extension: str) -> object:
    """Every graphic format draws the same page, and SVG is the quickest."""
    with suppress(UnfitForPrintError):  # A puzzle that must be swapped holds up no change.
        if extension in ("json", "txt"):
            return artwork.file(page, extension)
        return artwork.file(page, "svg"), extension == "pdf" and artwork.publication.condition
    return artwork.design(page)
