"""Uploading an archive. It is always tried first, and imported from that report."""

from fastapi import APIRouter, Request, Response

from app.tasks.importing import UPLOAD, choices_of
from app.web.desk.choices import CHOICES
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.desk.tasks.watching import start_task
from app.web.guards.limits import LARGEST_ARCHIVE
from app.web.pages import page
from app.web.site import Site, ThisSite
from models.refusals import ConflictError
from models.tasks.tasks import get_task, read_file

router = APIRouter(prefix="/desk/imports")


@router.get("")
def import_page(request: Request) -> Response:
    return _import_page(request, Form())


@router.post("")
def try_archive(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def start() -> str:
        archive, lacking = form.upload("archive"), {}
        if archive is None:
            lacking["archive"] = "choose a file"
        if form.text("purpose") not in ("published", "stock"):
            lacking["purpose"] = "say whether these puzzles were printed before"
        if archive is None or lacking:
            raise FieldError(lacking)
        options = {
            "name": archive.name,
            "published": form.text("purpose") == "published",
            "dry_run": True,
            "every_grid": form.ticked("every_grid"),
            **{name: form.text(name) or None for name in ("kind", "symbols", "column")},
        }
        with form.about("symbols"):
            choices_of(options)
        title = f"Dry run of {archive.name}"
        return start_task(site, "importing", title, options, {UPLOAD: archive.content})

    return form.submit(request, start, lambda: _import_page(request, form))


@router.post("/{task_id}")
def import_archive(request: Request, site: ThisSite, form: ThisForm, task_id: int) -> Response:
    return form.submit(request, lambda: _import_after(site, task_id), again=None)


def _import_after(site: Site, task_id: int) -> str:
    with site.engine.connect() as connection:
        trial = get_task(connection, task_id)
        if (trial.action, trial.status) != ("importing", "done"):
            raise ConflictError(f"task {task_id} is not a dry run that has ended")
        uploads = {UPLOAD: read_file(connection, task_id, UPLOAD, made=False)}
    title = f"Import of {trial.options['name']}"
    return start_task(site, "importing", title, trial.options | {"dry_run": False}, uploads)


def _import_page(request: Request, form: Form) -> Response:
    values = {"form": form, "choices": CHOICES, "largest": LARGEST_ARCHIVE}
    return page(request, "desk/tasks/import.html", status=form.status, **values)
