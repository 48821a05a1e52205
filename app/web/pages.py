"""What a route answers with: a page, a file, or a script, style or font that pages use.

In a template every value is escaped, and a misspelt one is an error.
"""

import gzip
import hashlib
import os
import secrets
from datetime import date, datetime
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException

from app.actions.downloads import Download
from app.web.guards import caller_of, form_token
from gridpress.errors import counted
from gridpress.generating.options import OPTIONS
from models.stock.puzzles import MOST_COUNTED
from publishing.drawing.shapes import shapes_font

MEDIA_TYPES = {
    "pdf": "application/pdf",
    "eps": "application/postscript",
    "svg": "image/svg+xml",
    "png": "image/png",
    "tiff": "image/tiff",
    "json": "application/json",
    "txt": "text/plain",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "toml": "application/toml",
    "css": "text/css",
    "js": "text/javascript",
    "ttf": "font/ttf",
    "zip": "application/zip",
}


router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static")
_FONTS = ("SourceSansPro-Regular.ttf", "SourceSansPro-Semibold.ttf")


@cache
def _assets() -> dict[str, bytes]:
    own = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*")}
    fonts = {name: files("font_source_sans_pro") / "files" / name for name in _FONTS}
    found = (*own.items(), *fonts.items())
    stored = {name: file.read_bytes() for name, file in found if name.split(".")[-1] in MEDIA_TYPES}
    return stored | {"shapes.ttf": shapes_font()}


@cache
def _digest() -> str:
    return hashlib.sha256(b"".join(sorted(_assets().values()))).hexdigest()[:12]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_assets()[name])


def asset_url(name: str) -> str:
    """Under `/p/`, which is all that a public proxy lets through. No slug begins with `_`.

    It changes with the content, so browsers keep what they have.
    """
    return f"/p/_assets/{_digest()}/{name}"


@router.get("/p/_assets/embed.js")
async def embed_script(request: Request) -> Response:
    """Papers have this address in their own pages, so it has no digest."""
    response = await asset(request, "", "embed.js")
    response.headers["Cache-Control"] = "public, max-age=3600"
    return response


@router.get("/p/_assets/{digest}/{name:path}")
async def asset(request: Request, digest: str, name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404)
    content, headers = _assets()[name], {"Vary": "Accept-Encoding"}
    if digest == _digest():
        headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = _compressed(name), "gzip"
    return Response(content, headers=headers, media_type=MEDIA_TYPES[name.split(".")[-1]])


def _sentence(text: str) -> str:
    """A message as a page shows it. A name at its start keeps its case."""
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
templates.globals |= {"asset": asset_url, "OPTIONS": OPTIONS}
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
    caller = caller_of(request)
    shared = {"path": request.scope["path"], "caller": caller, "form_token": form_token(request)}
    shared["form_key"] = secrets.token_hex(16)
    html = templates.get_template(template).render(shared | values)
    return HTMLResponse(html.encode(errors="replace"), status)


def see_other(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


def attachment(download: Download) -> Response:
    """No name holds a quote or a line break, but `file_name` allows the letters of any script."""
    name = download.name
    spelled = f'filename="{name}"' if name.isascii() else f"filename*=UTF-8''{quote(name)}"
    return Response(
        download.content,
        headers={"Content-Disposition": f"attachment; {spelled}"},
        media_type=MEDIA_TYPES.get(name.rpartition(".")[2], "application/octet-stream"),
    )


def long_attachment(name: str, file: BinaryIO) -> Response:
    """For a file that need not fit in memory. It is closed at the end."""
    headers = dict(attachment(Download(name, b"")).headers)
    headers["content-length"] = str(os.fstat(file.fileno()).st_size)
    pieces = iter(partial(file.read, 1 << 20), b"")
    return StreamingResponse(pieces, headers=headers, background=BackgroundTask(file.close))
