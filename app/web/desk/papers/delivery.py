"""How files leave: the notices of deliveries that are behind, and downloads by hand."""

from fastapi import Request, Response

from app.actions.call import Caller
from app.web.guards.own_papers import visible_standing
from app.web.pages import attachment
from app.web.site import Site
from models.publishing.outstanding import record_downloads
from publishing.delivery.status import DeliveryStatus, delivery_status
from publishing.pages.downloads import Download


def behind(site: Site, caller: Caller, *slugs: str) -> list[DeliveryStatus]:
    """Of these papers, or of all that the token sees. The layout shows a page's `behind`."""
    found = delivery_status(site.engine, site.now(), slugs or caller.papers or ())
    return [visible_standing(caller, each) for each in found if each.problem]


def handed_over(
    request: Request, site: Site, slug: str, extension: str, download: Download
) -> Response:
    """It is remembered, in case a change makes it wrong. A preview on a page is no download."""
    if not request.headers.get("accept", "").startswith("image/"):
        with site.engine.begin() as connection:
            files = [(*page.place, extension) for page in download.pages]
            record_downloads(connection, slug, files)
    return attachment(download)
