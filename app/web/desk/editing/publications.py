"""The form that adds a publication, and changes one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions.call import Call
from app.actions.downloads import list_outstanding
from app.actions.previewing import Preview
from app.actions.publications import (
    Addition,
    Amendment,
    add_publication,
    change_publication,
    download_settings,
    list_settings,
    preview_publication,
    show_publication,
    try_destination,
)
from app.web.changes import ThisCall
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
from app.web.desk.forms import Form, ThisForm
from app.web.pages import attachment
from gridpress.errors import RequestError
from models.refusals import ConflictError, NameTakenError, StaleError
from publishing.papers import PlanChangedError
from publishing.settings.file import FILE_KEYS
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
_LABELS = {part.key: f"“{part.label}”" for part in PARTS}
_UNSAVED = "nothing is saved yet, as {}"


@router.get("/new-publication")
def new_paper_page(request: Request, call: ThisCall, follows: str | None = None) -> Response:
    today = call.now().date()
    week = {day: [{"level": level}] for day, level in _FIRST_WEEK.items()}
    usual = {"start": today + timedelta(days=7 - today.weekday()), "week": week, "follows": follows}
    return _Draft(request, call, fill(PARTS, Form(), usual), None).page()


@router.post("/new-publication")
def add_paper(request: Request, call: ThisCall, form: ThisForm) -> Response:
    return _Draft(request, call, form, None).answer()


@router.get("/publications/{slug}/settings")
def settings_page(request: Request, call: ThisCall, slug: str) -> Response:
    draft = _Draft(request, call, Form(), slug)
    fill(PARTS, draft.form, draft.stored_keys())
    draft.note_as_opened()
    return draft.page()


@router.post("/publications/{slug}/settings")
def change_paper(request: Request, call: ThisCall, form: ThisForm, slug: str) -> Response:
    return _Draft(request, call, form, slug).answer()


@router.get("/publications/{slug}/settings.toml")
def settings_file(call: ThisCall, slug: str) -> Response:
    return attachment(download_settings(call, slug))


@dataclass
class _Draft:
    """One request's work on the form. Without a slug, the paper is new."""

    request: Request
    call: Call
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
        paper = show_publication(self.call, slug)
        self.stored, self.version = paper.publication, paper.version
        self.shown["assigned_through"] = paper.record["assigned_through"]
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
        self.shown["focus"] = drafts.arrange(self.call, PARTS, form)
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
        others = [each for each in list_settings(self.call) if each["slug"] != self.slug]
        leaders = {x["slug"]: f"those of {x['name']}" for x in others if not x["follows"]}
        values = dict.fromkeys(["focus", "review", "meanwhile", "loaded", "assigned_through"])
        return drafts.editing_page(
            self.request,
            "desk/editing/paper.html",
            GROUPS,
            self.form,
            publication=self.stored,
            offered={"follows": leaders},
            delivery_root=self.call.settings.delivery_root,
            followers=[each for each in others if self.slug and each["follows"] == self.slug],
            **values | {"tested": {}} | self.shown,
        )

    def _preview(self) -> Preview:
        """It needs no name yet, and is not held up by what is not on the page."""
        with placing_paper_reasons(self.form):
            keys = {"name": "Your paper"} | paper_keys(self.form, self.stored)
            keys |= {"deliver_to": None, "previous": [], "file_name": None, "formats": ["pdf"]}
            return preview_publication(self.call, keys, self.form.typed("shown"))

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
            problem, can = try_destination(self.call, self.slug, given)
            able = " and ".join(filter(None, [", ".join(can[:-1]), *can[-1:]]))
            if problem:
                raise ConflictError(f"{problem}. Gridpress can {able}" if can else problem)
        said = f"It works. At {given['url']}, Gridpress can {able}."
        self.shown |= {"tested": {row: said}, "focus": f"test.{row}"}

    def _review(self) -> None:
        """Tell what saving would do. Only what was told can be saved."""
        review: dict[str, Any]
        with self._refusals():
            keys = paper_keys(self.form, self.stored)
            if self.slug:
                done = self._change(keys, dry_run=True, force=True, confirmed=True)
                wanted, update = done.wanted, done.update
                notes, plan = update.notes, update.plan
                review = {"files": update.resend + update.redrawn, "retired": update.retired}
                uploads = {x: keys[x] for x in update.changed if x in FILE_KEYS and x in keys}
            else:
                added = self._add(keys, dry_run=True)
                wanted, notes, plan, uploads = added.paper.publication, added.notes, "", {}
                review = {"first_issue": added.first_issue, "retired": 0}
        before, after = (
            fill(PARTS, Form(), x) for x in (self.stored_keys(), shaped(wanted) | uploads)
        )
        # The button is offered only where it would apply this change and no earlier one.
        alone = (x for x in notes if x.code == "unapplied" and not x.values["others"])
        advised = next((each.values["first"] for each in alone), None)
        labels = _LABELS | ({} if advised else {"reassign_from": "“Reassign from”"})
        review |= {
            "differences": drafts.differences(PARTS, before, after),
            "notes": [each.say(labels.get) for each in notes],
            "advised": advised,
        }
        self.form.put("reviewed", f"{self._seal(keys)}-{plan}")
        self.shown |= {"review": review, "focus": "review"}

    def _seal(self, keys: Table) -> str:
        return drafts.digest([keys, self.form.text("reassign_from"), self.form.typed("version")])

    def _save(self) -> str:
        form = self.form
        keys = paper_keys(form, self.stored)
        seal, _, plan = form.typed("reviewed").rpartition("-")
        self._review()
        if seal != self._seal(keys):
            raise RequestError(
                _UNSAVED.format("the form has changed since its review"), at="review"
            )
        with self._refusals():
            if not self.slug:
                return f"/desk/publications/{self._add(keys).paper.publication.slug}?added=1"
            allowed = {"force": form.ticked("force"), "confirmed": form.ticked("yes")}
            update = self._change(keys, plan=plan, **allowed).update
        has_files = update.resend or list_outstanding(self.call, self.slug)[1].by_hand
        return f"/desk/publications/{self.slug}{'/outstanding' if has_files else '?saved=1'}"

    def _add(self, keys: Table, *, dry_run: bool = False) -> Addition:
        if not (added := add_publication(self.call, keys, dry_run=dry_run)).is_new:
            raise NameTakenError("exists already", code="slug_taken", at="slug", slug=keys["slug"])
        return added

    def _change(self, keys: Table, **options: Any) -> Amendment:
        assert self.slug
        options["reassign_from"] = self.form.text("reassign_from") or None
        return change_publication(
            self.call, self.slug, keys, [self.form.typed("version")], **options
        )

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            with placing_paper_reasons(self.form):
                yield
        except PlanChangedError:
            reason = (
                "the paper's issues have changed since the review; this is what it would do now"
            )
            raise RequestError(_UNSAVED.format(reason), at="review") from None
        except StaleError:
            self._catch_up()
            reason = "somebody else has changed this paper, so nothing is saved yet"
            raise RequestError(reason, at="meanwhile") from None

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
