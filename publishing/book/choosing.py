"""Which puzzles a book holds: its sections' from the stock, or a paper's past issues.

Each section runs from gentle to tough.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from math import log1p

from sqlalchemy import Connection

from gridpress.errors import RequestError, within
from gridpress.puzzle.kinds import KINDS, kind_named
from models.database import take_turns
from models.publishing.books import BookEntry, entries_of
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import page_of_ids
from models.stock.uses import Purpose, mark_used, retire, uses_of
from publishing.book.settings import BookSettings, Mix
from publishing.calendar.issues import DAY, day_in_run, day_range
from publishing.calendar.store import locked_calendar
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, best_first, choosiest_first

_MOST_SPARES = 60
_KIND_ORDER = {name: place for place, name in enumerate(KINDS)}


def choose(
    connection: Connection,
    settings: BookSettings,
    before: BookSettings | None,
    now: datetime,
    *,
    replace: bool,
    spares: bool,
) -> tuple[BookSettings, list[BookEntry]]:
    """The puzzles in the order of their numbers. Those from the stock are used now.

    The settings come back with a reprint's dates filled in.
    """
    name, issues = settings.name, None
    if settings.reprint and (replace or not before or before.recipe() != settings.recipe()):
        settings, issues = past_issues(connection, settings, now)
    if before and before.recipe() == settings.recipe() and not (replace and issues):
        return settings, entries_of(connection, name)
    if before and not replace:
        raise RequestError(
            "the book {name!r} holds {contents}",
            code="other_contents",
            advice="add {@replace} to change that, or choose another name",
            name=name,
            contents=describe(before),
        )
    # Those that were taken from the stock for this book, as opposed to reprinted in it.
    uses = sorted(uses_of(connection, held := slots_held(connection, name)).items())
    own = {puzzle_id: held[puzzle_id] for puzzle_id, use in uses if use.purpose is Purpose.BOOK}
    if issues:
        sections = by_level(issues)
    else:
        mixes = [section.mix() for section in settings.section]
        sections = _from_stock(connection, name, own, mixes, spares=spares)
    entries = [
        BookEntry(puzzle_id, index, section[puzzle_id].as_dict())
        for index, section in enumerate(sections)
        for puzzle_id in _rising(connection, section)
    ]
    # An earlier printing may have sold, so the puzzles that leave a book stay used.
    retire(connection, own.keys() - {entry.puzzle_id for entry in entries})
    return settings, entries


def describe(settings: BookSettings) -> str:
    if settings.reprint:
        return f"the issues of {settings.reprint} from {settings.start} to {settings.end}"
    mixes = (section.mix().items() for section in settings.section)
    spelled = (",".join(f"{slot.describe()}={count}" for slot, count in mix) for mix in mixes)
    return f"the sections {', '.join(spelled)}"


def slots_held(connection: Connection, name: str) -> dict[int, Slot]:
    """What each of a stored book's puzzles was chosen as, by its id."""
    return {x.puzzle_id: Slot.model_validate(x.wanted) for x in entries_of(connection, name)}


def by_level(slots: Mapping[int, Slot]) -> list[dict[int, Slot]]:
    """The sections of a reprint."""
    levels = sorted({slot.level for slot in slots.values()}, key=stars_for)
    return [{i: slot for i, slot in slots.items() if slot.level == level} for level in levels]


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
    puzzles = sorted(get_puzzles(connection, slots), key=_by_effort)
    puzzles.sort(key=lambda each: (stars_for(slots[each.id].level), _KIND_ORDER[each.kind]))
    return [puzzle.id for puzzle in puzzles]


def past_issues(
    connection: Connection, settings: BookSettings, now: datetime
) -> tuple[BookSettings, dict[int, Slot]]:
    """The settings with the dates of the first and the last of them, and their puzzles."""
    assert settings.reprint
    with within("reprint"):
        calendar = locked_calendar(connection, settings.reprint)
        paper = calendar.paper(settings.reprint)
        publication, start = paper.publication, paper.first_day
        if start >= publication.today(now):
            raise RequestError(f"{paper.slug} has no past issues; it starts on {start}")
    latest = calendar.first_unanswered(paper, now) - DAY
    with within("start"):
        first = day_in_run(paper, settings.start or start, now)
    with within("end"):
        first, last = day_range(paper, first, settings.end or max(latest, start), now)
        if last > latest:
            raise RequestError(
                "only past issues whose answers are out can be reprinted, or the book would give "
                f"them away; end it on {latest} or earlier"
            )
    printed = (day for day in paper.issues if not calendar.awaits_approval(paper, day))
    if not (days := [day for day in printed if first <= day <= last]):
        words = f"{paper.slug} has no assigned issues from {first} to {last}"
        raise RequestError(words, at="reprint")
    settings = settings.model_copy(update={"start": str(days[0]), "end": str(days[-1])})
    editions = (edition for day in days for edition in calendar.editions_of(paper, day))
    return settings, {each.puzzle_id: each.wanted for each in editions if each.puzzle_id}


def _by_effort(puzzle: StoredPuzzle) -> tuple[float, ...]:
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
            has_spares = spares and not kind_named(slot.kind).is_small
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
    ordered = sorted(pool, key=_by_effort)
    efforts = [log1p(puzzle.effort) for puzzle in ordered]
    ids, place = [], -1
    for step in range(count):
        wanted = efforts[0] + (efforts[-1] - efforts[0]) * step / (count - 1)
        place = min(max(bisect_left(efforts, wanted), place + 1), len(ordered) - count + step)
        ids.append(ordered[place].id)
    return ids
