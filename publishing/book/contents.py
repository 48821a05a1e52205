"""Which puzzles a named book holds: a mix from stock, or a paper's past issues."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from models.publishing.books import puzzles_of_book
from models.stock.uses import Purpose, retire, uses_of
from publishing.book.design import ARRANGEMENTS, MOST_PAGES
from publishing.calendar.dates import day_range
from publishing.calendar.loading import locked_series
from publishing.calendar.series import DAY
from publishing.settings.schedule import Slot
from publishing.stock.taking import take

Chosen = dict[int, Slot]
"""The slot that each puzzle fills, by puzzle id."""


@dataclass(frozen=True, slots=True)
class Reprint:
    slug: str
    first: str | date | None = None
    last: str | date | None = None
    """From the first issue, and to yesterday's, unless these say otherwise."""


def read_source(
    counts: dict[str, int] | None,
    kind: str | None = None,
    symmetry: str | None = None,
    reprint: str | None = None,
    first: str | None = None,
    last: str | None = None,
) -> dict[Slot, int] | Reprint | None:
    """Where a book's puzzles come from, by the options of `book`. None means as before."""
    if reprint is None and (first or last):
        raise RequestError("`from` and `to` go with `reprint`")
    if counts is None:
        if kind or symmetry:
            raise RequestError("`kind` and `symmetry` go with `mix`")
        return None if reprint is None else Reprint(reprint, first, last)
    if reprint is not None:
        raise RequestError("give `mix` or `reprint`, not both")
    mix = {}
    for level, count in counts.items():
        if count < 1:
            raise RequestError(f"the mix needs at least 1 {level} puzzle, or none of that level")
        if count > MOST_PAGES * max(ARRANGEMENTS):
            raise RequestError(f"so many {level} puzzles cannot fit {MOST_PAGES} pages, KDP's most")
        request = Request.parse(level=level, kind=kind, symmetry=symmetry)
        mix[Slot(level=level, kind=request.kind, symmetry=symmetry)] = count
    return mix


def mix_recipe(mix: dict[Slot, int]) -> dict[str, Any]:
    parts = (slot.model_dump(exclude_none=True) | {"count": count} for slot, count in mix.items())
    return {"mix": sorted(parts, key=lambda part: sorted(part.items()))}


def describe(recipe: dict[str, Any]) -> str:
    if "mix" not in recipe:
        return "the issues of {reprint} from {first} to {last}".format(**recipe)
    slots = (Slot(**{k: v for k, v in part.items() if k != "count"}) for part in recipe["mix"])
    parts = zip(slots, recipe["mix"], strict=True)
    return "the mix " + ",".join(f"{slot.describe()}={part['count']}" for slot, part in parts)


def stored_choice(connection: Connection, name: str) -> Chosen:
    stored = puzzles_of_book(connection, name)
    return {puzzle_id: Slot.model_validate(wanted) for puzzle_id, wanted in stored.items()}


def own_puzzles(connection: Connection, name: str) -> Chosen:
    """Those that were taken from stock for this book, as opposed to reprinted in it."""
    chosen = stored_choice(connection, name)
    uses = uses_of(connection, chosen)
    return {key: slot for key, slot in chosen.items() if uses[key].purpose is Purpose.BOOK}


def choose_mix(connection: Connection, name: str, mix: dict[Slot, int]) -> Chosen:
    """The book's puzzles stay as far as the mix has room for them. The rest come from stock."""
    earlier = own_puzzles(connection, name)
    chosen: Chosen = {}
    vacant: list[Slot] = []
    for slot, count in mix.items():
        kept = [puzzle_id for puzzle_id, wanted in earlier.items() if wanted == slot][:count]
        chosen |= dict.fromkeys(kept, slot)
        vacant += [slot] * (count - len(kept))
    return chosen | dict(zip(take(connection, vacant, Purpose.BOOK, name), vacant, strict=True))


def retire_dropped(connection: Connection, name: str, chosen: Chosen) -> None:
    """An earlier printing may have sold, so the puzzles that leave a book stay used."""
    retire(connection, own_puzzles(connection, name).keys() - chosen.keys())


def choose_reprint(
    connection: Connection, reprint: Reprint, now: datetime
) -> tuple[dict[str, Any], Chosen]:
    series = locked_series(connection, reprint.slug)
    paper = series.paper(reprint.slug)
    publication = paper.publication
    today = publication.today(now)
    if publication.start >= today:
        raise RequestError(f"{paper.slug} has no past issues; it starts on {publication.start}")
    first, last = day_range(
        publication, reprint.first or publication.start, reprint.last or today - DAY, now
    )
    if last >= today:
        raise RequestError(
            f"only past issues can be reprinted, or the book would give away answers; "
            f"end it on {today - DAY} or earlier"
        )
    days = [day for day in paper.issues if first <= day <= last]
    if not days:
        raise RequestError(f"{paper.slug} has no assigned issues from {first} to {last}")
    recipe = {"reprint": paper.slug, "first": str(days[0]), "last": str(days[-1])}
    editions = (edition for day in days for edition in series.days[day])
    return recipe, {each.puzzle_id: each.wanted for each in editions if each.puzzle_id}
