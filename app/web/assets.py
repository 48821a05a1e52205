"""Scripts, styles and fonts. Their address changes with their content, so browsers keep them."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException

from publishing.drawing.shapes import shapes_font

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static")
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml", "ttf": "font/ttf"}
_FONTS = ("SourceSansPro-Regular.ttf", "SourceSansPro-Semibold.ttf")


@cache
def _assets() -> dict[str, bytes]:
    own = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*")}
    fonts = {name: files("font_source_sans_pro") / "files" / name for name in _FONTS}
    found = (*own.items(), *fonts.items())
    stored = {name: file.read_bytes() for name, file in found if name.split(".")[-1] in _TYPES}
    return stored | {"shapes.ttf": shapes_font()}


@cache
def _digest() -> str:
    return hashlib.sha256(b"".join(sorted(_assets().values()))).hexdigest()[:12]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_assets()[name])


def asset_url(name: str) -> str:
    """Under `/p/`, which is all that a public proxy lets through. No slug begins with `_`."""
    return f"/p/_assets/{_digest()}/{name}"


@router.get("/p/_assets/embed.js")
async def embed_script(request: Request) -> Response:
    """Papers have this address in their own pages, so it has no digest."""
    response = await asset(request, "", "embed.js")
    response.headers["Cache-Control"] = "public, max-age=3600"
    return response


@router.get("/p/_assets/{digest}/{folder}/{name}")
async def asset_in_folder(request: Request, digest: str, folder: str, name: str) -> Response:
    return await asset(request, digest, f"{folder}/{name}")


@router.get("/p/_assets/{digest}/{name}")
async def asset(request: Request, digest: str, name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404)
    content, headers = _assets()[name], {"Vary": "Accept-Encoding"}
    if digest == _digest():
        headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = _compressed(name), "gzip"
    return Response(content, headers=headers, media_type=_TYPES[name.split(".")[-1]])
