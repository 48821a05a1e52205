"""One day of a publication: its pages, and swapping or skipping it."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response

from app.web.changes import change_editions
from app.web.desk.papers.delivery import behind
from app.web.downloads import attachment
from app.web.guards.access import ThisCaller
from app.web.guards.own_papers import visible_change
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from models.access.tokens import Token
from models.database import snapshot
from models.publishing.editions import changes_with_files
from models.refusals import NotFoundError, UnconfirmedError
from publishing.calendar import editions
from publishing.calendar.changes import Outcome
from publishing.calendar.dates import day_in_run
from publishing.calendar.loading import followers_of, read_series, read_whole_series
from publishing.calendar.lookup import issue_records
from publishing.calendar.month import State, describe_days
from publishing.calendar.sheets import Role, sheets_of
from publishing.pages.downloads import edition_file
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk/publications/{slug}")

Tick = Annotated[bool, Form()]
Action = Literal["swap", "skip", "unskip"]


@router.get("/{date}.{format}")
def download_edition(
    site: ThisSite, slug: str, date: str, format: str, slot: int = 1, role: Role = Role.PUZZLE
) -> Response:
    return attachment(edition_file(site.engine, slug, date, format, site.now(), slot, role))


@router.get("/{date}")
def issue_page(
    request: Request, site: ThisSite, caller: ThisCaller, slug: str, date: str
) -> Response:
    return page(request, "desk/papers/issue.html", **_facts(site, caller.token, slug, date))


@router.get("/{date}/{action}")
def confirming_page(
    request: Request,
    site: ThisSite,
    caller: ThisCaller,
    slug: str,
    date: str,
    action: Action,
    slot: int = 1,
) -> Response:
    facts = _facts(site, caller.token, slug, date)
    if action == "swap" and not 1 <= slot <= len(facts["editions"]):
        raise NotFoundError(f"{slug} has no puzzle in slot {slot} on {facts['day'].date}")
    return page(request, "desk/papers/change.html", action=action, slot=slot, doubt=None, **facts)


@router.post("/{date}/{action}")
def change_issue(
    request: Request,
    site: ThisSite,
    caller: ThisCaller,
    slug: str,
    date: str,
    action: Action,
    slot: Annotated[int, Form()] = 1,
    puzzle_id: Annotated[int | None, Form()] = None,
    followers: Tick = False,
    force: Tick = False,
) -> Response:
    change: Callable[..., Outcome] = (
        partial(editions.swap, slot=slot, puzzle_id=puzzle_id)
        if action == "swap"
        else partial(editions.skip, followers=followers, undo=action == "unskip")
    )
    change = partial(change, slug=slug, when=date, now=site.now(), force=force)
    try:
        change_editions(site, partial(change, own=caller.token.publications))
    except UnconfirmedError as doubt:
        chosen = {"action": action, "slot": slot, "with_followers": followers, "doubt": doubt}
        facts = _facts(site, caller.token, slug, date)
        return page(request, "desk/papers/change.html", status=409, **chosen, **facts)
    return see_other(f"/desk/publications/{slug}/{date}")


def _facts(site: Site, token: Token, slug: str, date: str) -> dict[str, Any]:
    now = site.now()
    with snapshot(site.engine) as connection:
        series = read_series(connection, slug)
        paper = series.paper(slug)
        (day,) = describe_days(series, paper, [day_in_run(paper.publication, date, now)])
        assigned = day.state is State.ASSIGNED
        records = issue_records(connection, series, paper, day.date) if assigned else []
        changes = [visible_change(token, c) for c in changes_with_files(connection, paper.id, slug)]
        followers = [each for each in followers_of(connection, paper) if token.sees(each.slug)]
        own = token.publications
        shared = own and editions.is_shared(read_whole_series(connection, slug), day.date, own)
    leader = series.leader
    return {
        "publication": paper.publication,
        "behind": behind(site, token, slug),
        "day": day,
        "today": paper.publication.today(now),
        "editions": records,
        "change": next((each for each in changes if each["date"] == day.date), None),
        "answer_sheets": [s for s in sheets_of(series, paper, day.date, day.date) if not s.edition],
        "swapped_in": leader.slug if leader.place_of(day.date) is not None else slug,
        "shared": shared,
        "followers": followers,
        "formats": FORMATS,
    }
