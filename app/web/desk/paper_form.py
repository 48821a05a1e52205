"""The form that adds a publication, and changes one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from fastapi import APIRouter, Response

from app.actions import publications as papers
from app.actions.call import Call, Permission
from app.actions.downloads import list_outstanding
from app.actions.previewing import Preview
from app.web.desk.drafts import LongForm, digest
from app.web.desk.fields import Table, fill, in_words, read, value_at
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.desk.paper_fields import (
    DESTINATIONS,
    GROUPS,
    PARTS,
    paper_keys,
    placing_paper_reasons,
    shaped,
)
from app.web.pages import attachment
from app.web.site import ThisCall, needs
from gridpress.errors import RequestError
from models.publishing.publications import FILE_KEYS
from models.refusals import ConflictError, NameTakenError, StaleError
from publishing.papers import PlanChangedError
from publishing.settings.publication import Publication

router = APIRouter(prefix="/desk", dependencies=needs(Permission.CHANGE_PAPERS))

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
def new_paper_page(call: ThisCall, form: ThisForm, follows: str | None = None) -> Response:
    today = call.now().date()
    week = {day: [{"level": level}] for day, level in _FIRST_WEEK.items()}
    usual = {"start": today + timedelta(days=7 - today.weekday()), "week": week, "follows": follows}
    return _PaperForm(call, fill(PARTS, form, usual), None).page()


@router.post("/new-publication")
def add_paper(call: ThisCall, form: ThisForm) -> Response:
    return _PaperForm(call, form, None).answer()


@router.api_route("/publications/{slug}/settings", methods=SHOWN_AND_SENT)
def settings_page(call: ThisCall, form: ThisForm, slug: str) -> Response:
    paper = _PaperForm(call, form, slug)
    if form.request.method == "POST":
        return paper.answer()
    fill(PARTS, form, paper.stored_keys())
    paper.note_as_opened()
    return paper.page()


@router.get("/publications/{slug}/settings.toml")
def settings_file(call: ThisCall, slug: str) -> Response:
    return attachment(papers.download_settings(call, slug))


class _PaperForm(LongForm):
    noun, template, groups = "publication", "desk/editing/paper.html", GROUPS

    def __init__(self, call: Call, form: Form, slug: str | None) -> None:
        """Without a slug, the paper is new."""
        super().__init__(call, form)
        self.slug, self.version = slug, ""
        self.stored: Publication | None = None
        others = [each for each in papers.list_settings(call) if each["slug"] != slug]
        leaders = {x["slug"]: f"those of {x['name']}" for x in others if not x["follows"]}
        self.shown |= dict.fromkeys(["publication", "meanwhile", "assigned_through"]) | {
            "offered": {"follows": leaders},
            "delivery_root": call.settings.delivery_root,
            "followers": [each for each in others if slug and each["follows"] == slug],
            "tested": {},
        }
        if slug is not None:
            self._load(slug)

    def _load(self, slug: str) -> None:
        paper = papers.show_publication(self.call, slug)
        self.stored, self.version = paper.publication, paper.version
        self.shown["publication"] = paper.publication
        self.shown["assigned_through"] = paper.record["assigned_through"]
        self.form.put("slug", slug)

    def stored_keys(self) -> Table:
        return shaped(self.stored) if self.stored else {}

    def note_as_opened(self) -> None:
        """So that what this editor changes can be told from what another changes meanwhile."""
        words = _in_words(self.stored_keys())
        self.form.put("version", self.version)
        self.form.put("opened", " ".join(digest(each) for each in words.items()))

    def press(self, job: str, what: str) -> None:
        if job == "test" and what in DESTINATIONS.rows(self.form):
            self._test(what)
        elif job == "reassign":
            self.form.put("reassign_from", what)
        super().press("review" if job == "reassign" else job, what)

    def preview(self) -> Preview:
        """It needs no name yet, and is not held up by what is not on the page."""
        with placing_paper_reasons(self.form):
            keys = {"name": "Your paper"} | paper_keys(self.form, self.stored)
            keys |= {"deliver_to": None, "previous": [], "file_name": None, "formats": ["pdf"]}
            return papers.preview_publication(self.call, keys, self.form.typed("shown"))

    def keys_of_file(self, written: Table) -> Table:
        publication = Publication.read(written)
        if self.slug not in (None, publication.slug):
            raise RequestError(f"this file is that of {publication.slug}, not of {self.slug}")
        return shaped(publication)

    def _test(self, row: str) -> None:
        given = read(DESTINATIONS.fields, self.form, f"{row}.")
        with self.form.about(f"{row}.url"):
            self.form.text(f"{row}.url", required=True)
            problem, can = papers.try_destination(self.call, self.slug, given)
            able = " and ".join(filter(None, [", ".join(can[:-1]), *can[-1:]]))
            if problem:
                raise ConflictError(f"{problem}. Gridpress can {able}" if can else problem)
        said = f"It works. At {given['url']}, Gridpress can {able}."
        self.shown |= {"tested": {row: said}, "focus": f"test.{row}"}

    def review(self) -> None:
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
        before, after = _in_words(self.stored_keys()), _in_words(shaped(wanted) | uploads)
        # The button is offered only where it would apply this change and no earlier one.
        alone = (x for x in notes if x.code == "unapplied" and not x.values["others"])
        advised = next((each.values["first"] for each in alone), None)
        labels = _LABELS | ({} if advised else {"reassign_from": "“Reassign from”"})
        review |= {
            "differences": [
                (x.label, before[x.key], after[x.key])
                for x in PARTS
                if before[x.key] != after[x.key]
            ],
            "notes": [each.say(labels.get) for each in notes],
            "advised": advised,
        }
        self.form.put("reviewed", f"{self._seal(keys)}-{plan}")
        self.shown |= {"review": review, "focus": "review"}

    def _seal(self, keys: Table) -> str:
        return digest([keys, self.form.text("reassign_from"), self.form.typed("version")])

    def save(self) -> str:
        form = self.form
        keys = paper_keys(form, self.stored)
        seal, _, plan = form.typed("reviewed").rpartition("-")
        self.review()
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

    def _add(self, keys: Table, *, dry_run: bool = False) -> papers.Addition:
        if not (added := papers.add_publication(self.call, keys, dry_run=dry_run)).is_new:
            raise NameTakenError("exists already", code="slug_taken", at="slug", slug=keys["slug"])
        return added

    def _change(self, keys: Table, **options: Any) -> papers.Amendment:
        assert self.slug
        options["reassign_from"] = self.form.text("reassign_from") or None
        return papers.change_publication(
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
        mine, theirs = in_words(PARTS, self.form), _in_words(keys)
        meanwhile = []
        for part in PARTS:
            ours, now = mine[part.key], theirs[part.key]
            if digest((part.key, now)) not in opened:
                clashes = ours != now and digest((part.key, ours)) not in opened
                meanwhile.append(
                    {"label": part.label, "theirs": now, "clashes": clashes, "ours": ours}
                )
                if not clashes:
                    part.fill(self.form, value_at(keys, part.key), part.key)
        self.note_as_opened()
        self.shown |= {"meanwhile": meanwhile, "review": None, "focus": None}


def _in_words(keys: Table) -> dict[str, str]:
    return in_words(PARTS, fill(PARTS, Form(), keys))
