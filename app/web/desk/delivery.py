"""The notices of deliveries that are behind. The layout shows a page's `behind`."""

from app.web.site import Site
from publishing.delivery.standing import Standing, standings


def behind(site: Site, *slugs: str) -> list[Standing]:
    return [each for each in standings(site.engine, site.now(), slugs) if each.problem]
