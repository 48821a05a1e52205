"""The month's report: what each client was sent."""

from typing import Any

from fastapi import APIRouter, Request, Response

from app.web.desk.forms import Form
from app.web.pages import attachment, page
from app.web.site import ThisSite
from gridpress.errors import RequestError
from gridpress.formats.spreadsheets import WRITERS
from models.database import snapshot
from models.publishing.publications import all_publications
from publishing.calendar.issues import read_month
from publishing.delivery.report import COLUMNS, as_cells, files_sent, totals
from publishing.pages.downloads import Download

router = APIRouter(prefix="/desk/report")

MOST_SHOWN = 500
"""A syndicate's month has thousands of files, which are for a spreadsheet."""


@router.get("")
def report_page(
    request: Request, site: ThisSite, month: str = "", publication: str = ""
) -> Response:
    form = Form(month=month or f"{site.now():%Y-%m}", publication=publication)
    records: list[dict[str, Any]] = []
    first = None
    with snapshot(site.engine) as connection:
        papers = {row.slug: row.settings for row in all_publications(connection)}
        with form.refusing():
            with form.about("month"):
                first = read_month(form.text("month"))
            with form.about("publication"):
                records = files_sent(connection, f"{first:%Y-%m}", publication or None)
    return page(
        request,
        "desk/papers/report.html",
        status=form.status,
        form=form,
        month=first,
        names={slug: settings["name"] for slug, settings in papers.items()},
        zones={slug: settings["timezone"] for slug, settings in papers.items()},
        totals=list(totals(records)),
        records=records[:MOST_SHOWN],
        count=len(records),
    )


@router.get("/{month}.{format}")
def download_report(site: ThisSite, month: str, format: str, publication: str = "") -> Response:
    if format not in WRITERS:
        raise RequestError.unknown("format", format, WRITERS)
    with snapshot(site.engine) as connection:
        records = files_sent(connection, month, publication or None)
    name = f"{publication or 'gridpress'}-report-{read_month(month):%Y-%m}.{format}"
    return attachment(Download(name, b"".join(WRITERS[format](COLUMNS, map(as_cells, records)))))
