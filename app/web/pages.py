"""Renders the templates. Every value is escaped, and a misspelt one is an error."""

import re
import secrets
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from app.cli.output import counted
from app.web.assets import asset_url
from app.web.guards.forgery import form_token
from app.web.guards.permissions import permission_for
from models.stock.puzzles import MOST_COUNTED


def _sentence(text: str) -> str:
    """A message as a page shows it, options as fields. A name at its start keeps its case."""
    text = re.sub(
        r"`([a-z_]+(?: [\w-]+)?)`", lambda option: f"“{option[1].replace('_', ' ')}”", text
    )
    first = text.partition(" ")[0]
    opening = text[:1].upper() if first.isalpha() else text[:1]
    return f"{opening}{text[1:]}".rstrip(".") + "."


def _day(day: date, weekday: bool = False) -> str:
    return f"{day:%A} {_day(day)}" if weekday else f"{day.day} {day:%B %Y}"


def _moment(moment: datetime, timezone: str = "UTC") -> str:
    moment = moment.astimezone(ZoneInfo(timezone))
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"


templates = Environment(
    loader=PackageLoader("app.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals |= {"asset": asset_url, "permission_for": permission_for}
templates.filters |= {
    "number": "{:,}".format,
    "megabytes": lambda size: f"{size / 1e6:.3g} MB",
    "counted": counted,
    "matches": lambda n, noun: f"Over {MOST_COUNTED:,} {noun}s" if n is None else counted(n, noun),
    "whole_minutes": lambda minutes: max(1, int(minutes + 0.5)),
    "sentence": _sentence,
    "day": _day,
    "moment": _moment,
}


def page(request: Request, template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    shared = {"path": request.scope["path"], "caller": caller, "form_token": form_token(request)}
    shared["form_key"] = secrets.token_hex(16)
    if (form := values.get("form")) and form.problems:
        templates.get_template(template).render(shared | values)
        form.draw_again()
    html = templates.get_template(template).render(shared | values)
    return HTMLResponse(html.encode(errors="replace"), status)


def see_other(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)
