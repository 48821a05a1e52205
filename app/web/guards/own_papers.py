"""Takes out of a paper's records what they say about papers that a limited token cannot see."""

from dataclasses import replace
from typing import Any

from app.actions.call import Caller
from publishing.delivery.status import DeliveryStatus

Record = dict[str, Any]


def visible_publications(caller: Caller, described: list[Record]) -> list[Record]:
    return [visible_publication(caller, each) for each in described if caller.sees(each["slug"])]


def visible_publication(caller: Caller, described: Record) -> Record:
    leader, followers = described["follows"], described["followers"]
    return described | {
        "follows": leader if leader and caller.sees(leader) else None,
        "followers": list(filter(caller.sees, followers)),
    }


def visible_change(caller: Caller, change: Record) -> Record:
    return change | {
        "publication": change["publication"] if caller.sees(change["publication"]) else None,
        "resend": [each for each in change["resend"] if caller.sees(each["publication"])],
    }


def visible_standing(caller: Caller, standing: DeliveryStatus) -> DeliveryStatus:
    """Trouble with assigning is told in terms of the stock and of the leader."""
    if caller.papers is None or standing.destination:
        return standing
    return replace(standing, problem="its next issues have no puzzles yet; tell your supplier")
