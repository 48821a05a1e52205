"""Which puzzles a named book holds: its file's sections, a mix, or a paper's past issues."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from math import log1p
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from gridpress.puzzle.kinds import KINDS
from models.database import take_turns
from models.publishing.books import BookEntry, StoredBook, entries_of
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import page_of_ids
from models.stock.uses import Purpose, mark_used, retire, uses_of
from publishing.book.kdp import MOST_PAGES
from publishing.book.settings import MOST_PUZZLES, BookFile
from publishing.calendar.issues import DAY, day_range
from publishing.calendar.store import locked_calendar
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, best_first, choosiest_first

Mix = dict[Slot, int]
Recipe = dict[str, Any]
"""What was asked for, as it is stored. While that stays the same, so do the puzzles."""

_KIND_ORDER = {name: place for place, name in enumerate(KINDS)}


@dataclass(frozen=True, slots=True)
class Reprint:
    slug: str
    first: str | date | None = None
    last: str | date | None = None
    """From the first issue, and to the latest whose answer is out, unless these say otherwise."""


Source = BookFile | Mix | Reprint


def read_source(
    counts: dict[str, int] | None,
    kind: str | None = None,
    symmetry: str | None = None,
    reprint: str | None = None,
    first: str | None = None,
    last: str | None = None,
) -> Mix | Reprint | None:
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
        if count > MOST_PUZZLES:
            raise RequestError(f"so many {level} puzzles cannot fit {MOST_PAGES} pages, KDP's most")
        request = Request.parse(level=level, kind=kind, symmetry=symmetry)
        mix[Slot(level=level, kind=request.kind, symmetry=symmetry)] = count
    return mix


def sections_of(source: BookFile | Mix) -> list[Mix]:
    """A mix has a section for each level."""
    if isinstance(source, BookFile):
        return [section.mix() for section in source.settings.section]
    levels = sorted({slot.level for slot in source}, key=stars_for)
    return [{slot: n for slot, n in source.items() if slot.level == level} for level in levels]


def choose(
    connection: Connection,
    name: str,
    stored: StoredBook | None,
    source: Source,
    now: datetime,
    *,
    replace: bool,
) -> tuple[Recipe, list[BookEntry]]:
    """The puzzles in the order of their numbers. Those from the stock are used now."""
    if isinstance(source, Reprint):
        recipe, issues = past_issues(connection, source, now)
    elif isinstance(source, BookFile):
        recipe = {"sections": [_parts(mix) for mix in sections_of(source)]}
    else:
        recipe = {"mix": sorted(_parts(source), key=lambda part: sorted(part.items()))}
    if stored and stored.recipe == recipe and not (replace and isinstance(source, Reprint)):
        return recipe, entries_of(connection, name)
    if stored and not replace:
        raise RequestError(
            f"the book {name!r} holds {describe(stored.recipe)}; "
            "add `replace` to change that, or choose another name"
        )
    own = _own_puzzles(connection, name)
    if isinstance(source, Reprint):
        levels = sorted({slot.level for slot in issues.values()}, key=stars_for)
        sections = [{i: s for i, s in issues.items() if s.level == level} for level in levels]
    else:
        spares = isinstance(source, BookFile)
        sections = _from_stock(connection, name, own, sections_of(source), spares=spares)
    entries = [
        BookEntry(puzzle_id, index, section[puzzle_id].as_dict())
        for index, section in enumerate(sections)
        for puzzle_id in _rising(connection, section)
    ]
    # An earlier printing may have sold, so the puzzles that leave a book stay used.
    retire(connection, own.keys() - {entry.puzzle_id for entry in entries})
    return recipe, entries


def describe(recipe: Recipe) -> str:
    if "reprint" in recipe:
        return "the issues of {reprint} from {first} to {last}".format(**recipe)

    def spelled(parts: list[dict[str, Any]]) -> str:
        slots = (Slot(**{k: v for k, v in part.items() if k != "count"}) for part in parts)
        return ",".join(f"{s.describe()}={p['count']}" for s, p in zip(slots, parts, strict=True))

    if "mix" in recipe:
        return f"the mix {spelled(recipe['mix'])}"
    return f"the sections {', '.join(map(spelled, recipe['sections']))}"


def _parts(mix: Mix) -> list[dict[str, Any]]:
    return [s.model_dump(mode="json", exclude_none=True) | {"count": n} for s, n in mix.items()]


def _own_puzzles(connection: Connection, name: str) -> dict[int, Slot]:
    """Those that were taken from stock for this book, as opposed to reprinted in it."""
    wanted = {entry.puzzle_id: entry.wanted for entry in entries_of(connection, name)}
    return {
        puzzle_id: Slot.model_validate(wanted[puzzle_id])
        for puzzle_id, use in sorted(uses_of(connection, wanted).items())
        if use.purpose is Purpose.BOOK
    }


def _from_stock(
    connection: Connection,
    name: str,
    own: Mapping[int, Slot],
    sections: Sequence[Mix],
    *,
    spares: bool,
) -> list[dict[int, Slot]]:
    """Its own puzzles stay as far as there is room. Of like sections, the first is easier."""
    needs = sum(map(Counter, sections), Counter[Slot]())
    kept = {slot: [i for i, was in own.items() if was == slot][:n] for slot, n in needs.items()}
    vacant = needs - Counter({slot: len(ids) for slot, ids in kept.items()})
    new = take_spread(connection, vacant, name, spares=spares)
    queues = {
        slot: iter(_rising(connection, dict.fromkeys(ids + new.get(slot, []), slot)))
        for slot, ids in kept.items()
    }
    return [
        {puzzle_id: slot for slot, n in mix.items() for puzzle_id in islice(queues[slot], n)}
        for mix in sections
    ]


def _rising(connection: Connection, slots: Mapping[int, Slot]) -> list[int]:
    """By level, then kind, then effort."""
    puzzles = sorted(get_puzzles(connection, slots), key=by_effort)
    puzzles.sort(key=lambda each: (stars_for(slots[each.id].level), _KIND_ORDER[each.kind]))
    return [puzzle.id for puzzle in puzzles]


def past_issues(
    connection: Connection, reprint: Reprint, now: datetime
) -> tuple[dict[str, Any], dict[int, Slot]]:
    calendar = locked_calendar(connection, reprint.slug)
    paper = calendar.paper(reprint.slug)
    publication = paper.publication
    today = publication.today(now)
    if publication.start >= today:
        raise RequestError(f"{paper.slug} has no past issues; it starts on {publication.start}")
    latest = calendar.first_unanswered(paper, now) - DAY
    first, last = day_range(
        publication,
        reprint.first or publication.start,
        reprint.last or max(latest, publication.start),
        now,
    )
    if last > latest:
        raise RequestError(
            "only past issues whose answers are out can be reprinted, or the book would give them "
            f"away; end it on {latest} or earlier"
        )
    days = [day for day in paper.issues if first <= day <= last]
    if not days:
        raise RequestError(f"{paper.slug} has no assigned issues from {first} to {last}")
    recipe = {"reprint": paper.slug, "first": str(days[0]), "last": str(days[-1])}
    editions = (edition for day in days for edition in calendar.days[day])
    return recipe, {each.puzzle_id: each.wanted for each in editions if each.puzzle_id}


_MOST_SPARES = 60


def by_effort(puzzle: StoredPuzzle) -> tuple[float, ...]:
    return puzzle.effort, puzzle.rating, -puzzle.clues, puzzle.id


def take_spread(
    connection: Connection, needs: Mapping[Slot, int], name: str, *, spares: bool
) -> dict[Slot, list[int]]:
    """With `spares`, a shortfall asks for more than is missing, so as to have a choice."""
    # Two books would want the same extremes, and each could wait for the other's.
    take_turns(connection, "choosing for a book")
    taken: dict[Slot, list[int]] = {}
    missing = {}
    for slot in sorted(needs, key=choosiest_first):
        ids = taken[slot] = []
        for selection in best_first(slot):
            while (lacking := needs[slot] - len(ids)) and (
                pool := page_of_ids(connection, selection, 3 * lacking + _MOST_SPARES)
            ):
                chosen = spread(get_puzzles(connection, pool), lacking)
                ids += mark_used(connection, chosen, Purpose.BOOK, name)
        if lacking := needs[slot] - len(ids):
            # There are too few small grids to make any that are not needed.
            has_spares = spares and not KINDS[slot.kind].is_small
            missing[slot] = lacking + has_spares * min(needs[slot], _MOST_SPARES)
    if missing:
        raise ShortfallError(missing)
    return taken


def spread(pool: Sequence[StoredPuzzle], count: int) -> list[int]:
    """The ids of those that come nearest to even steps from the least effort to the greatest.

    Most puzzles of a level are much alike, so any that came to hand would hardly rise.
    """
    if count == 1 or count >= len(pool):
        return [puzzle.id for puzzle in pool[:count]]
    ordered = sorted(pool, key=by_effort)
    efforts = [log1p(puzzle.effort) for puzzle in ordered]
    ids, place = [], -1
    for step in range(count):
        wanted = efforts[0] + (efforts[-1] - efforts[0]) * step / (count - 1)
        place = min(max(bisect_left(efforts, wanted), place + 1), len(ordered) - count + step)
        ids.append(ordered[place].id)
    return ids
