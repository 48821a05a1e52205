"""Takes out of a paper's records what they say about papers that a limited token cannot see."""

from dataclasses import replace
from typing import Any

from models.access.tokens import Token
from publishing.delivery.standing import Standing

Record = dict[str, Any]


def visible_publications(token: Token, described: list[Record]) -> list[Record]:
    return [visible_publication(token, each) for each in described if token.sees(each["slug"])]


def visible_publication(token: Token, described: Record) -> Record:
    leader, followers = described["follows"], described["followers"]
    return described | {
        "follows": leader if leader and token.sees(leader) else None,
        "followers": list(filter(token.sees, followers)),
    }


def visible_change(token: Token, change: Record) -> Record:
    return change | {
        "publication": change["publication"] if token.sees(change["publication"]) else None,
        "resend": [each for each in change["resend"] if token.sees(each["publication"])],
    }


def visible_standing(token: Token, standing: Standing) -> Standing:
    """Trouble with assigning is told in terms of the stock and of the leader."""
    if token.publications is None or standing.destination:
        return standing
    return replace(standing, problem="its next issues have no puzzles yet; tell your supplier")
