"""The form that adds a publication, and changes one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from typing import Any

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection

from app.actions.previewing import Preview, preview_paper
from app.actions.publications import (
    Changed,
    change_publication,
    read_keys,
    try_destination,
    version_of,
)
from app.web.changes import change_editions
from app.web.desk.editing import drafts
from app.web.desk.editing.fields import Table, fill, in_words, read, value_at
from app.web.desk.editing.paper_form import (
    DESTINATIONS,
    GROUPS,
    PARTS,
    paper_keys,
    placing_paper_reasons,
    shaped,
)
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.pages import attachment
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from models.database import snapshot
from models.publishing.publications import all_publications
from models.refusals import ConflictError, NameTakenError, StaleError
from publishing.calendar.issues import read_day
from publishing.calendar.store import read_calendar
from publishing.pages.downloads import Download
from publishing.papers import add_publication, cautions_about, first_issue
from publishing.settings.publication import Publication

router = APIRouter(prefix="/desk")

_FIRST_WEEK = {
    "mon": "beginner",
    "tue": "easy",
    "wed": "medium",
    "thu": "medium",
    "fri": "hard",
    "sat": "expert",
}
_ADVISED_DATE = re.compile(r"`reassign_from ([\d-]+)`")


@router.get("/new-publication")
def new_paper_page(request: Request, site: ThisSite, follows: str | None = None) -> Response:
    today = site.now().date()
    week = {day: [{"level": level}] for day, level in _FIRST_WEEK.items()}
    usual = {"start": today + timedelta(days=7 - today.weekday()), "week": week, "follows": follows}
    return _Draft(request, site, fill(PARTS, Form(), usual), None).page()


@router.post("/new-publication")
def add_paper(request: Request, site: ThisSite, form: ThisForm) -> Response:
    return _Draft(request, site, form, None).answer()


@router.get("/publications/{slug}/settings")
def settings_page(request: Request, site: ThisSite, slug: str) -> Response:
    draft = _Draft(request, site, Form(), slug)
    fill(PARTS, draft.form, draft.stored_keys())
    draft.note_as_opened()
    return draft.page()


@router.post("/publications/{slug}/settings")
def change_paper(request: Request, site: ThisSite, form: ThisForm, slug: str) -> Response:
    return _Draft(request, site, form, slug).answer()


@router.get("/publications/{slug}/settings.toml")
def download_settings(site: ThisSite, slug: str) -> Response:
    with snapshot(site.engine) as connection:
        publication = read_calendar(connection, slug).paper(slug).publication
    return attachment(Download(f"{slug}.toml", publication.as_toml()))


@dataclass
class _Draft:
    """One request's work on the form. Without a slug, the paper is new."""

    request: Request
    site: Site
    form: Form
    slug: str | None
    shown: dict[str, Any] = field(default_factory=dict)
    """What the page has besides its fields."""

    def __post_init__(self) -> None:
        self.stored: Publication | None = None
        self.version = ""
        if self.slug is not None:
            self._load(self.slug)

    def _load(self, slug: str) -> None:
        with snapshot(self.site.engine) as connection:
            paper = read_calendar(connection, slug).paper(slug)
            self.stored, self.version = paper.publication, version_of(connection, slug)
        self.shown["assigned_through"] = paper.reached
        self.form.put("slug", slug)

    def stored_keys(self) -> Table:
        return shaped(self.stored) if self.stored else {}

    def note_as_opened(self) -> None:
        """So that what this editor changes can be told from what another changes meanwhile."""
        words = in_words(PARTS, fill(PARTS, Form(), self.stored_keys()))
        self.form.put("version", self.version)
        self.form.put("opened", " ".join(drafts.digest(each) for each in words.items()))

    def answer(self) -> Response:
        form = self.form
        job, what = drafts.job_of(form)
        if job == "preview":
            return drafts.preview_part(self.request, PARTS, form, self._preview)
        self.shown["focus"] = drafts.arrange(self.site, PARTS, form)
        if job == "save" and not form.problems:
            return form.submit(self.request, self._save, self.page)
        with form.refusing():
            if job == "load":
                self._take_toml()
            elif job == "test" and what in DESTINATIONS.rows(form):
                self._test(what)
            elif job in ("review", "reassign") and not form.problems:
                form.put("reassign_from", what or form.typed("reassign_from"))
                self._review()
        return self.page()

    def page(self) -> Response:
        with snapshot(self.site.engine) as connection:
            papers = [row.settings for row in all_publications(connection)]
        others = [each for each in papers if each["slug"] != self.slug]
        leaders = {x["slug"]: f"those of {x['name']}" for x in others if not x["follows"]}
        values = dict.fromkeys(["focus", "review", "meanwhile", "loaded", "assigned_through"])
        return drafts.editing_page(
            self.request,
            "desk/editing/paper.html",
            GROUPS,
            self.form,
            publication=self.stored,
            offered={"follows": leaders},
            delivery_root=self.site.settings.delivery_root,
            followers=[each for each in others if self.slug and each["follows"] == self.slug],
            **values | {"tested": {}} | self.shown,
        )

    def _preview(self) -> Preview:
        """It needs no name yet, and is not held up by what is not on the page."""
        with placing_paper_reasons(self.form), snapshot(self.site.engine) as connection:
            keys = {"name": "Your paper"} | paper_keys(self.form, self.stored)
            keys |= {"deliver_to": None, "previous": [], "file_name": None, "formats": ["pdf"]}
            file = read_keys(connection, self.site.settings, keys)
            day = self.form.typed("shown")
            return preview_paper(self.site.engine, connection, file, self.site.now(), day)

    def _take_toml(self) -> None:
        with self.form.about("toml"):
            publication = Publication.read(drafts.uploaded_toml(self.form, "publication"))
            if self.slug not in (None, publication.slug):
                raise RequestError(f"this file is that of {publication.slug}, not of {self.slug}")
        drafts.keeping_uploads(
            PARTS, self.form, lambda: fill(PARTS, self.form, shaped(publication))
        )
        self.shown |= {"loaded": True, "focus": "loaded"}

    def _test(self, row: str) -> None:
        given = read(DESTINATIONS.fields, self.form, f"{row}.")
        with self.form.about(f"{row}.url"):
            self.form.text(f"{row}.url", required=True)
            if problem := try_destination(self.site.engine, self.site.settings, self.slug, given):
                raise ConflictError(problem)
        is_mail = given["url"].lower().startswith("mailto:")
        said = (
            "The mail server is ready. Nothing was sent."
            if is_mail
            else "It works: a file was written there, and removed again."
        )
        self.shown |= {"tested": {row: said}, "focus": f"test.{row}"}

    def _review(self) -> None:
        """Tell what saving would do. Only what was told can be saved."""
        review: dict[str, Any]
        with self._refusals(), self.site.engine.connect() as connection:
            keys = paper_keys(self.form, self.stored)
            if self.slug:
                changed = self._change(connection, keys, dry_run=True, force=True, confirmed=True)
                review = asdict(changed) | {"first_issue": None}
            else:
                slug = self._add(connection, keys)
                notes = cautions_about(connection, slug, self.site.now())
                review = {"first_issue": first_issue(connection, slug), "notes": notes}
            file = read_keys(connection, self.site.settings, keys)
            connection.rollback()
        sent = {
            key: value
            for key, value in keys.items()
            if key in review.get("changed", ()) and isinstance(value, dict) and "upload" in value
        }
        before, after = (
            fill(PARTS, Form(), x) for x in (self.stored_keys(), shaped(file.publication) | sent)
        )
        advised = _ADVISED_DATE.search(" ".join(review["notes"]))
        review["notes"] = [note.partition("; `reassign_from")[0] for note in review["notes"]]
        review |= {
            "differences": drafts.differences(PARTS, before, after),
            "advised": advised and date.fromisoformat(advised[1]),
        }
        self.form.put("reviewed", self._seal(keys))
        self.shown |= {"review": review, "focus": "review"}

    def _seal(self, keys: Table) -> str:
        return drafts.digest([keys, self.form.text("reassign_from"), self.form.typed("version")])

    def _save(self) -> str:
        form = self.form
        keys = paper_keys(form, self.stored)
        was_told = form.typed("reviewed") == self._seal(keys)
        self._review()
        if not was_told:
            raise FieldError(
                {"review": "nothing is saved yet, as the form has changed since its review"}
            )
        with self._refusals():
            if not self.slug:
                slug = change_editions(self.site, lambda c: self._add(c, keys))
                return f"/desk/publications/{slug}?added=1"
            allowed = {"force": form.ticked("force"), "confirmed": form.ticked("yes")}
            changed = change_editions(self.site, lambda c: self._change(c, keys, **allowed))
        return f"/desk/publications/{self.slug}{'/outstanding' if changed.resend else '?saved=1'}"

    def _add(self, connection: Connection, keys: Table) -> str:
        slug: str = keys["slug"]
        if any(row.slug == slug for row in all_publications(connection)):
            raise NameTakenError(
                f"another paper has the slug {slug}; give this one its own", at="slug"
            )
        add_publication(connection, read_keys(connection, self.site.settings, keys))
        return slug

    def _change(self, connection: Connection, keys: Table, **options: bool) -> Changed:
        assert self.stored
        site, versions = self.site, [self.form.typed("version")]
        with self.form.about("reassign_from"):
            typed = self.form.text("reassign_from")
            since = read_day(self.stored, typed, site.now()) if typed else None
        return change_publication(
            connection,
            site.settings,
            self.stored.slug,
            keys,
            site.now(),
            versions,
            reassign_from=since,
            **options,
        )

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            with placing_paper_reasons(self.form):
                yield
        except StaleError:
            self._catch_up()
            raise FieldError(
                {"meanwhile": "somebody else has changed this paper, so nothing is saved yet"}
            ) from None

    def _catch_up(self) -> None:
        """Take another editor's changes into the form, except where this one has made their own."""
        assert self.slug
        self._load(self.slug)
        keys, opened = self.stored_keys(), self.form.typed("opened").split()
        mine, theirs = (in_words(PARTS, x) for x in (self.form, fill(PARTS, Form(), keys)))
        meanwhile = []
        for part in PARTS:
            ours, now = mine[part.key], theirs[part.key]
            if drafts.digest((part.key, now)) not in opened:
                clashes = ours != now and drafts.digest((part.key, ours)) not in opened
                meanwhile.append(
                    {"label": part.label, "theirs": now, "clashes": clashes, "ours": ours}
                )
                if not clashes:
                    part.fill(self.form, value_at(keys, part.key), part.key)
        self.note_as_opened()
        self.shown |= {"meanwhile": meanwhile, "review": None, "focus": None}
