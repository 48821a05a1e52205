"""The hold after a restore, and the answers that it left out."""

from dataclasses import asdict
from datetime import date
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.actions import backups
from app.actions.backups import Resumption
from app.web.api.records import Options
from app.web.changes import ThisCall

router = APIRouter(tags=["restore"])


class DoubtedIssue(BaseModel):
    slug: str
    date: date


class HoldState(BaseModel):
    on_hold: bool
    resume: Resumption | None = Field(description="What resuming would do or, once sent, has done.")
    answers_left_out: list[DoubtedIssue]


class ResumeOptions(Options):
    nothing_lost: bool = Field(False, description="The backup is the latest state, as in a move.")


class PrintedOptions(Options, str_max_length=200_000):
    puzzles: list[str] = Field(
        [], description="One for each slot: its grid, its id, or the text of its JSON file."
    )
    as_assigned: bool = Field(False, description="It printed what the calendar has.")


def _state(call: ThisCall, resume: Resumption | None, *, on_hold: bool) -> HoldState:
    doubts = [DoubtedIssue(slug=x.slug, date=x.date) for x in backups.answers_left_out(call)]
    return HoldState(on_hold=on_hold, resume=resume, answers_left_out=doubts)


@router.get("/hold")
def show_hold(call: ThisCall) -> HoldState:
    plan = backups.plan_resumption(call)
    return _state(call, plan, on_hold=plan is not None)


@router.post("/resume")
def resume(call: ThisCall, options: ResumeOptions) -> HoldState:
    """End the hold. It takes a token that was made after the restore."""
    return _state(call, backups.resume(call, nothing_lost=options.nothing_lost), on_hold=False)


@router.post("/publications/{slug}/editions/{date}/printed")
def record_printed(call: ThisCall, slug: str, date: str, options: PrintedOptions) -> dict[str, Any]:
    """Say which puzzles a doubted issue had, so that their answers are printed."""
    resend = backups.record_printed(call, slug, date, **options.model_dump())
    return {"resend": list(map(asdict, resend))}
