"""The notices of deliveries that are behind. The layout shows a page's `behind`."""

from app.web.guards.own_papers import visible_standing
from app.web.site import Site
from models.access.tokens import Token
from publishing.delivery.standing import Standing, standings


def behind(site: Site, token: Token, *slugs: str) -> list[Standing]:
    """Of these papers, or of all that the token sees."""
    found = standings(site.engine, site.now(), slugs or token.publications or ())
    return [visible_standing(token, each) for each in found if each.problem]
