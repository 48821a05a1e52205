"""Deliveries, the month's report and readers, backups, alerts, and the hold after a restore."""

from dataclasses import asdict
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from app.actions import backups, delivery, readers, upkeep
from app.web.api.records import BodyOptions, Record, SlugPath
from app.web.pages import long_attachment
from app.web.site import ThisCall
from models.upkeep import Backup
from publishing.delivery.status import DeliveryStatus

router = APIRouter(tags=["delivery"])

_A_ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


class Mending(BodyOptions):
    remedy: delivery.Remedy
    destination: str | None = Field(None, description="By default, all of the publication's.")
    problem_id: str | None = Field(None, description="With another by now, nothing is done: 409.")


@router.get("/publications/{slug}/deliveries")
def list_deliveries(call: ThisCall, slug: SlugPath) -> list[DeliveryStatus]:
    """As `deliveries` in `gridpress status --json`."""
    return delivery.deliveries(call, slug)


@router.post("/publications/{slug}/deliveries", status_code=204)
def mend_deliveries(call: ThisCall, slug: SlugPath, body: Mending) -> None:
    """As `gridpress deliver --retry`, `--dismiss` or `--overwrite`, at the service's next pass."""
    delivery.mend(call, slug, body.remedy, body.destination, body.problem_id)


@router.get("/report")
def month_report(
    call: ThisCall,
    month: Annotated[str, Query(examples=["2027-03"])],
    publication: str | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """`files` as in `gridpress report --json`, and the `totals` of each destination."""
    found = delivery.report(call, month, publication)
    return {"files": found.records, "totals": list(map(asdict, found.totals))}


class MonthOfReaders(Record):
    pace: float | None
    """The readers' times over our estimates, once enough have solved."""
    puzzles: list[readers.PuzzleFigures]
    levels: list[readers.Figures]


@router.get("/publications/{slug}/readers", response_model=MonthOfReaders)
def month_of_readers(
    call: ThisCall, slug: SlugPath, month: Annotated[str | None, Query(examples=["2027-03"])] = None
) -> readers.Readership:
    """`puzzles` as in `gridpress readers --json`, and the same figures for each of the `levels`."""
    return readers.readership(call, slug, month)


@router.get("/backups")
def list_backups(call: ThisCall) -> dict[str, list[Backup]]:
    """Those that the service has made and keeps, and any later try. The newest comes first."""
    return {"backups": upkeep.show_upkeep(call).backups}


@router.get("/backups/latest", response_class=Response, responses=_A_ZIP)
def download_backup(call: ThisCall) -> Response:
    """The last one or, if that is not on the web's machine, a new one."""
    return long_attachment(*upkeep.download_backup(call))


class AlertTest(Record):
    sent_to: list[str]
    problem: str | None


@router.post("/alerts/test")
def send_test_alert(call: ThisCall) -> AlertTest:
    """As `gridpress test-alert`."""
    trial = upkeep.send_test_alert(call)
    return AlertTest(sent_to=list(trial.can), problem=trial.problem)


class DoubtedIssue(Record):
    slug: str
    date: date


class HoldState(Record):
    on_hold: bool
    resume: backups.Resumption | None = Field(
        description="What resuming would do or, once sent, has done."
    )
    answers_left_out: list[DoubtedIssue]


class ResumeOptions(BodyOptions):
    nothing_lost: bool = Field(False, description="The backup is the latest state, as in a move.")


class PrintedOptions(BodyOptions, str_max_length=200_000):
    puzzles: list[str] = Field(
        [], description="One for each slot: its grid, its id, or the text of its JSON file."
    )
    as_assigned: bool = Field(False, description="It printed what the calendar has.")


@router.get("/hold")
def show_hold(call: ThisCall) -> HoldState:
    plan, doubts = backups.plan_resumption(call), backups.answers_left_out(call)
    return HoldState(on_hold=plan is not None, resume=plan, answers_left_out=doubts)


@router.post("/resume")
def resume(call: ThisCall, options: ResumeOptions) -> HoldState:
    """End the hold. It takes a token that was made after the restore."""
    done = backups.resume(call, nothing_lost=options.nothing_lost)
    return HoldState(on_hold=False, resume=done, answers_left_out=backups.answers_left_out(call))


@router.post("/publications/{slug}/editions/{date}/printed")
def record_printed(call: ThisCall, slug: str, date: str, options: PrintedOptions) -> dict[str, Any]:
    """Say which puzzles a doubted issue had, so that their answers are printed."""
    resend = backups.record_printed(call, slug, date, **options.model_dump())
    return {"resend": list(map(asdict, resend))}
