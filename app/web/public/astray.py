"""A reader whose request has failed stays in the paper's player, as a frame has no Back button."""

import re
from urllib.parse import quote

from fastapi import Request, Response
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from app.web.pages import page
from app.web.site import Site
from gridpress.errors import GridpressError
from publishing.pages.readers import NotPublishedError
from publishing.settings.publication import Publication

_PHRASES = {404: "not_out", 409: "no_practice", 429: "too_many"}


def without_trailing_slash(request: Request) -> str | None:
    """The address that was meant, as mail programs and content systems add a slash."""
    meant = re.fullmatch(r"(/p/[^/]+/.*?)/+", request.scope["path"])
    if not meant or request.method not in ("GET", "HEAD"):
        return None
    return f"{quote(meant[1])}?{request.url.query}".rstrip("?")


async def readers_error_page(request: Request, status: int) -> Response | None:
    """Wholly in the paper's language. None if the address is not that of a public paper."""
    in_paper = re.match(r"/p/([^/]+)", request.scope["path"])
    publication = in_paper and await _publication(request.app.state.site, in_paper[1], status)
    if not publication:
        return None
    phrase = _PHRASES.get(status, "bad_address" if status < 500 else "unavailable")
    values = {"publication": publication, "words": publication.captions.player, "phrase": phrase}
    return page(request, "player/error.html", status=status, **values)


async def _publication(site: Site, slug: str, status: int) -> Publication | None:
    # After a 429 or a 5xx the database may be what is slow or away, so it is not asked again.
    if status != 429 and status < 500:
        try:
            return (await site.newsstand.paper(slug)).publication
        except NotPublishedError:
            return None
        except (SQLAlchemyError, HTTPException, GridpressError):
            pass
    paper = site.newsstand.last_seen(slug)
    return paper.publication if paper else None
