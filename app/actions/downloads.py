"""A paper's files by hand: downloading them, and the list of those that must go again.

That list is the editor's. A client's token and a read-only one see it, but cannot change it.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError
from gridpress.whole_files import whole_file
from models.hold import refuse_on_hold
from models.publishing.changes import changes_with_files, record_downloads, set_resent
from models.refusals import NotFoundError
from publishing.calendar.files import Page, Role, page_at, pages_of
from publishing.calendar.issues import find_issue, month_range, require_approved
from publishing.calendar.plays import pace_of
from publishing.calendar.store import assign, read_calendar, reading
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.proof import draw_proof
from publishing.resending import Outstanding, outstanding
from publishing.settings.publication import Publication
from publishing.settings.values import FORMATS


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    content: bytes


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@action(Permission.READ_PAPERS)
def download_page(
    call: Call,
    slug: str,
    which: str,
    extension: str,
    slot: int = 1,
    role: Role = Role.PUZZLE,
    *,
    preview: bool = False,
) -> Download:
    """The same bytes, under the same name, as `daily` writes. A `preview` is only looked at."""
    _check_format(extension)
    with reading(call.engine, slug) as (connection, calendar, paper):
        day, numbered = find_issue(calendar, paper, which, call.now())
        slot = numbered or slot
        if (page := page_at(calendar, paper, (day, slot, role))) is None:
            raise NotFoundError(f"{slug} has no {role} in slot {slot} on {day}")
        if not (preview and call.caller.may(Permission.APPROVE)):
            require_approved(calendar, paper, [day])
        artwork = artwork_for(connection, paper, [page])
    if preview:
        return Download(f"{page.stem}.{extension}", artwork.file(page, extension))
    return Download(*_hand_over(call, artwork, [(page, extension)]).popitem())


@action(Permission.READ_PAPERS)
def download_month(call: Call, slug: str, month: str, extension: str) -> Download:
    _check_format(extension)
    artwork, pages, stem = _month(call, slug, month)
    files = _hand_over(call, artwork, [(page, extension) for page in pages])
    return Download(f"{stem}-{extension}.zip", zipped(files))


@action(Permission.READ_PAPERS)
def download_proof(call: Call, slug: str, month: str) -> Download:
    artwork, pages, stem = _month(call, slug, month, to_approve=True)
    return Download(f"{stem}-proof.pdf", _proof(call, artwork, pages))


@action(Permission.ADMINISTER)
def write_proof(
    call: Call, slug: str, month: str, out: Path, *, confirmed: bool = False
) -> list[dict[str, Any]]:
    """Assign the month if need be, write its proof, and give a record for each puzzle."""
    with reading(call.engine, slug) as (_, _, paper):
        _, last = month_range(paper, month, call.now())
    # The file is opened first, so that a mistyped path assigns nothing.
    with whole_file(out) as stream:
        call.change(lambda connection: assign(connection, slug, last, confirmed=confirmed))
        artwork, pages, _ = _month(call, slug, month, to_approve=True)
        stream.write(_proof(call, artwork, pages))
    return [artwork.record(each) for page in pages for each in page.puzzles]


def _proof(call: Call, artwork: Artwork, pages: list[Page]) -> bytes:
    with reading(call.engine, artwork.publication.slug) as (connection, _, paper):
        pace = pace_of(connection, paper.id, paper.publication.today(call.now()))
    return draw_proof(artwork, pages, pace)


def _month(
    call: Call, slug: str, month: str, *, to_approve: bool = False
) -> tuple[Artwork, list[Page], str]:
    """With a name for its download, which says so if some issues are not assigned yet."""
    with reading(call.engine, slug) as (connection, calendar, paper):
        first, last = month_range(paper, month, call.now())
        lacking = len(list(calendar.upcoming(paper, last, since=first)))
        if not (pages := list(pages_of(calendar, paper, first, last))):
            raise NotFoundError(f"{slug} has no issues {'assigned ' if lacking else ''}in {month}")
        if not (to_approve and call.caller.may(Permission.APPROVE)):
            require_approved(calendar, paper, (page.date for page in pages))
        assigned = len({page.date for page in pages})
        part = f"-only-{assigned}-of-{assigned + lacking}" if lacking else ""
        return artwork_for(connection, paper, pages), pages, f"{slug}-{first:%Y-%m}{part}"


def _check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise RequestError.unknown("format", extension, FORMATS)


def _hand_over(call: Call, artwork: Artwork, files: list[tuple[Page, str]]) -> dict[str, bytes]:
    """An editor's download is remembered, in case a change makes it wrong."""
    drawn = {f"{page.stem}.{extension}": artwork.file(page, extension) for page, extension in files}
    with call.engine.begin() as connection:
        refuse_on_hold(connection)
        if call.caller.may(Permission.CHANGE_PAPERS):
            taken = ((*page.place, extension) for page, extension in files)
            record_downloads(connection, artwork.publication.slug, taken)
    return drawn


@action(Permission.READ_PAPERS)
def list_outstanding(call: Call, slug: str) -> tuple[Publication, Outstanding]:
    with reading(call.engine, slug) as (connection, calendar, paper):
        return paper.publication, outstanding(
            connection, calendar, paper, call.now(), call.caller.sees
        )


@action(Permission.READ_PAPERS)
def download_outstanding(call: Call, slug: str) -> Download | None:
    """All that is sent by hand, if anything is, with a note of what is to be withdrawn."""
    with reading(call.engine, slug) as (connection, calendar, paper):
        files = outstanding(connection, calendar, paper, call.now(), call.caller.sees).by_hand
        wanted = [(file.page, file.extension) for file in files if file.page]
        wanted = [each for each in wanted if not calendar.awaits_approval(paper, each[0].date)]
        artwork = artwork_for(connection, paper, [page for page, _ in wanted])
    contents = _hand_over(call, artwork, wanted)
    if withdrawn := [f"{file.name}\r\n" for file in files if not file.page]:
        contents["withdraw these.txt"] = "".join(withdrawn).encode()
    return Download(f"{slug}-send-again.zip", zipped(contents)) if files else None


@action(Permission.CHANGE_PAPERS)
def mark_as_sent(call: Call, slug: str, change: int, *, undo: bool = False) -> None:
    """The files of every change up to this one have gone again, or with `undo` have not."""
    with call.engine.begin() as connection:
        paper = read_calendar(connection, slug).paper(slug)
        if change not in (each["id"] for each in changes_with_files(connection, slug)):
            raise NotFoundError(f"{slug} has no change {change}")
        set_resent(connection, paper.id, change, sent=not undo)
