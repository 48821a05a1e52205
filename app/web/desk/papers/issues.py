"""One day of a publication: its pages, and swapping or skipping it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from app.actions import issues as editions
from app.actions.call import Caller
from app.actions.issues import issue_records
from app.web.changes import change_editions
from app.web.desk.forms import Form, ThisForm
from app.web.desk.papers.delivery import behind, handed_over
from app.web.guards.access import ThisCaller
from app.web.guards.own_papers import visible_change
from app.web.pages import page
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from models.database import snapshot
from models.publishing.editions import changes_with_files
from models.refusals import ForbiddenError, NotFoundError, NothingToDoError
from publishing.calendar.files import Outcome, Role, pages_of
from publishing.calendar.issues import State, day_in_run, describe_days
from publishing.calendar.store import followers_of, read_calendar, read_whole_calendar
from publishing.delivery.outstanding import outstanding_files
from publishing.pages.downloads import edition_file
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk/publications/{slug}")

Action = Literal["swap", "skip", "unskip"]


@router.get("/{date}.{format}")
def download_edition(
    request: Request,
    site: ThisSite,
    slug: str,
    date: str,
    format: str,
    slot: int = 1,
    role: Role = Role.PUZZLE,
) -> Response:
    file = edition_file(site.engine, slug, date, format, site.now(), slot, role)
    return handed_over(request, site, slug, format, file)


@router.get("/{date}")
def issue_page(
    request: Request, site: ThisSite, caller: ThisCaller, slug: str, date: str
) -> Response:
    return page(request, "desk/papers/issue.html", **_facts(site, caller, slug, date))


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
    facts = _facts(site, caller, slug, date)
    if action == "swap" and not 1 <= slot <= len(facts["editions"]):
        raise NotFoundError(f"{slug} has no puzzle in slot {slot} on {facts['day'].date}")
    # A holiday that was skipped together usually comes back together.
    form = Form(followers=action == "unskip")
    return page(request, "desk/papers/change.html", action=action, slot=slot, form=form, **facts)


@router.post("/{date}/{action}")
def change_issue(
    request: Request,
    site: ThisSite,
    caller: ThisCaller,
    slug: str,
    date: str,
    action: Action,
    form: ThisForm,
) -> Response:
    slot, puzzle_id = form.optional_number("slot") or 1, form.optional_number("puzzle_id")
    change: Callable[..., Outcome] = (
        partial(editions.swap, slot=slot, puzzle_id=puzzle_id)
        if action == "swap"
        else partial(editions.skip, followers=form.ticked("followers"), undo=action == "unskip")
    )
    given: dict[str, Any] = {
        "slug": slug,
        "when": date,
        "now": site.now(),
        "force": form.ticked("force"),
    }

    def put_chosen() -> None:
        if caller.papers is not None:
            raise ForbiddenError("this token cannot see the stock, so it cannot choose from it")
        chosen = partial(editions.set_puzzle, slot=slot, puzzle=form.number("chosen"))
        with form.about("chosen"):
            try:
                change_editions(site, partial(chosen, **given))
            except NotFoundError as error:
                raise RequestError(str(error)) from None

    def make_it() -> str:
        # From another tab or by another editor, it may be just as it was wanted.
        with suppress(NothingToDoError, editions.SwappedAlreadyError):
            if action == "swap" and form.text("chosen"):
                put_chosen()
            else:
                change_editions(site, partial(change, own=caller.papers, **given))
        return f"/desk/publications/{slug}/{date}"

    def again() -> Response:
        facts = _facts(site, caller, slug, date)
        return page(
            request, "desk/papers/change.html", action=action, slot=slot, form=form, **facts
        )

    return form.submit(request, make_it, again)


def _facts(site: Site, caller: Caller, slug: str, date: str) -> dict[str, Any]:
    now = site.now()
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        (day,) = describe_days(calendar, paper, [day_in_run(paper.publication, date, now)])
        assigned = day.state is State.ASSIGNED
        records = issue_records(connection, calendar, paper, day.date) if assigned else []
        changes = [
            visible_change(caller, c) for c in changes_with_files(connection, paper.id, slug)
        ]
        outstanding = outstanding_files(connection, calendar, paper, now)
        followers = [each for each in followers_of(connection, paper) if caller.sees(each.slug)]
        own = caller.papers
        whole = read_whole_calendar(connection, slug) if own or followers else calendar
    family = [whole.paper(each.slug) for each in followers]
    leader = calendar.leader
    return {
        "publication": paper.publication,
        "behind": behind(site, caller, slug),
        "day": day,
        "today": paper.publication.today(now),
        "editions": records,
        "change": next((each for each in changes if each["date"] == day.date), None),
        "answer_pages": [s for s in pages_of(calendar, paper, day.date, day.date) if not s.edition],
        "swapped_in": leader.slug if leader.place_of(day.date) is not None else slug,
        "shared": editions.is_shared(whole, day.date, own),
        "outstanding": outstanding,
        "printing": [each.publication for each in family if whole.runs(each, day.date)],
        "skipping": [each.publication for each in family if day.date in each.withdrawn],
        "formats": FORMATS,
    }
