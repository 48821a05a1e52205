"""Which puzzles a book holds: its sections' from the stock, or a paper's past issues.

Each section runs from gentle to tough.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from math import log1p
from typing import NamedTuple

from sqlalchemy import Connection

from gridpress.errors import RequestError, within
from gridpress.generating.options import EDITED, OPTIONS
from gridpress.puzzle.kinds import KINDS, kind_named
from models.database import take_turns
from models.publishing.books import BookEntry, entries_of
from models.refusals import ConflictError
from models.stock.puzzles import StoredPuzzle, get_puzzles, has_id_among, stream_where
from models.stock.selection import Selection, conditions_of, page_of_ids
from models.stock.uses import Purpose, mark_used, retire, uses_of
from publishing.book.sections import Section
from publishing.book.settings import BookSettings
from publishing.calendar.issues import DAY, day_in_run, day_range
from publishing.calendar.store import locked_calendar
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, best_first, choosiest_first

_MOST_SPARES = 60
_KIND_ORDER = {name: place for place, name in enumerate(KINDS)}


class Place(NamedTuple):
    """Where one puzzle stands in a book, and what it is chosen as."""

    section: int
    slot: Slot
    puzzle_id: int = 0
    """Nought until one is taken for it."""

    def entry(self, page: int) -> BookEntry:
        return BookEntry(self.puzzle_id, self.section, self.slot.as_dict(), page)


def settled(
    connection: Connection,
    settings: BookSettings,
    before: BookSettings | None,
    now: datetime,
    *,
    replace: bool,
) -> tuple[BookSettings, list[Place]]:
    """The puzzles of a book that keeps its own, or of a reprint. None if it needs others.

    The settings come back with a reprint's dates filled in.
    """
    name, issues = settings.name, dict[int, Slot]()
    if settings.reprint and (replace or not before or before.recipe() != settings.recipe()):
        settings, issues = past_issues(connection, settings, now)
    if before and before.recipe() == settings.recipe():
        held = places_held(connection, name)
        if not issues or issues.keys() == {place.puzzle_id for place in held}:
            return settings, held
    elif before and not replace:
        raise RequestError(
            "the book {name!r} holds {contents}",
            code="other_contents",
            advice="add {@replace} to change that, or choose another name",
            name=name,
            contents=describe(before),
        )
    levels = sorted({slot.level for slot in issues.values()}, key=stars_for)
    ids = _rising(connection, issues)
    return settings, [Place(levels.index(issues[x].level), issues[x], x) for x in ids]


def describe(settings: BookSettings) -> str:
    if settings.reprint:
        return f"the issues of {settings.reprint} from {settings.start} to {settings.end}"
    spelled = (
        ",".join([*map(str, x.puzzles), *(f"{slot.describe()}={n}" for slot, n in x.mix().items())])
        for x in settings.section
    )
    return f"the sections {', '.join(spelled)}" + f" on {settings.pages} pages" * bool(
        settings.pages
    )


def places_held(connection: Connection, name: str) -> list[Place]:
    entries = entries_of(connection, name)
    return [
        Place(entry.section, Slot.at_hand(**entry.wanted), entry.puzzle_id) for entry in entries
    ]


def own_puzzles(connection: Connection, name: str) -> dict[int, Slot]:
    """Those that were taken from the stock for this book, as opposed to reprinted in it."""
    held = {place.puzzle_id: place.slot for place in places_held(connection, name)}
    uses = sorted(uses_of(connection, held).items())
    return {puzzle_id: held[puzzle_id] for puzzle_id, use in uses if use.purpose is Purpose.BOOK}


def named_puzzles(
    connection: Connection, settings: BookSettings, own: Collection[int]
) -> list[Place]:
    """Those that its sections ask for by their ids. Each must be unused, reserved, or its own."""
    asked = [(n, each) for n, section in enumerate(settings.section) for each in section.puzzles]
    puzzles = {each.id: each for each in get_puzzles(connection, (each for _, each in asked))}
    uses, places = uses_of(connection, puzzles.keys() - own), []
    uses = {each: use for each, use in uses.items() if use.purpose is not Purpose.RESERVED}
    for index, puzzle_id in asked:
        if puzzle_id in uses or puzzle_id not in puzzles:
            with settings.blaming(("section", index, "puzzles")):
                if use := uses.get(puzzle_id):
                    raise RequestError(
                        f"puzzle {puzzle_id} is used already: {use.purpose}, {use.name}"
                    )
                raise RequestError(f"there is no puzzle {puzzle_id}")
        slot = Slot.at_hand(level=puzzles[puzzle_id].level, kind=puzzles[puzzle_id].kind)
        places.append(Place(index, slot, puzzle_id))
    for index, section in enumerate(settings.section):
        with settings.blaming(("section", index, "puzzles")):
            _check_named(connection, section, puzzles)
    return places


def _check_named(
    connection: Connection, section: Section, puzzles: Mapping[int, StoredPuzzle]
) -> None:
    """Each meets every option that its section gives, or the heading and the lesson would lie."""
    options = section.options().given() if section.puzzles else {}
    if not section.has_one_kind:
        options.pop("kind", None)
    for name, value in options.items():
        if name == "style" and value != EDITED:  # The other styles take any puzzle.
            continue
        conditions = conditions_of(Selection(**{name: value}, include_used=True))
        found = stream_where(connection, [has_id_among(section.puzzles), *conditions])
        if others := set(section.puzzles) - {each.id for each in found}:
            puzzle = puzzles[min(others)]
            raise RequestError(
                f"puzzle {puzzle.id} ({puzzle.level} {puzzle.kind}) does not meet the section's "
                f"{name}, {OPTIONS[name].typed(value)}; name another, or give it its own section"
            )


def places_for(
    settings: BookSettings, counts: Sequence[int], named: Sequence[Place], own: Mapping[int, Slot]
) -> list[Place]:
    """With so many from the stock in each section. Its own puzzles stay as far as there is room."""
    free, places = defaultdict[Slot, list[int]](list), list[Place]()
    for puzzle_id in sorted(own.keys() - {place.puzzle_id for place in named}, reverse=True):
        free[own[puzzle_id]].append(puzzle_id)
    for index, (section, count) in enumerate(zip(settings.section, counts, strict=True)):
        places += (place for place in named if place.section == index)
        for slot, wanted in section.mix(count).items():
            kept = free[slot]
            places += (Place(index, slot, kept.pop() if kept else 0) for _ in range(wanted))
    return places


def check_swap(settings: BookSettings, places: Sequence[Place], numbers: Collection[int]) -> None:
    for number in numbers:
        if settings.reprint or not 1 <= number <= len(places):
            words = f"the book has the numbers 1 to {len(places)}, and no {number}"
            words = (
                "a reprint has its paper's puzzles, and no others" if settings.reprint else words
            )
            raise RequestError(words, at="swap")
        if (place := places[number - 1]).puzzle_id in settings.section[place.section].puzzles:
            words = f"number {number} is named by its section; name another puzzle there"
            raise RequestError(words, at="swap")


def take(
    connection: Connection,
    settings: BookSettings,
    places: Sequence[Place],
    swap: Collection[int],
    *,
    spares: bool,
) -> list[Place]:
    """Use a puzzle for each place that has none, or whose number is to be swapped."""
    name, own, places = settings.name, own_puzzles(connection, settings.name), list(places)
    named = {each for section in settings.section for each in section.puzzles}
    if len(mark_used(connection, new := named - own.keys(), Purpose.BOOK, name)) < len(new):
        raise ConflictError("a puzzle that the book names has just been used elsewhere")
    if settings.section and places != places_held(connection, name):
        # Of like sections, the first has the easier puzzles.
        chosen = {place.puzzle_id: place.slot for place in places if place.puzzle_id not in named}
        vacant = Counter(place.slot for place in places if not place.puzzle_id)
        for slot, ids in take_spread(connection, vacant, name, spares=spares).items():
            chosen |= dict.fromkeys(ids, slot)
        queues = defaultdict[Slot, list[int]](list)
        for puzzle_id in reversed(_rising(connection, chosen)):
            queues[chosen[puzzle_id]].append(puzzle_id)
        places = [
            x if x.puzzle_id in named else x._replace(puzzle_id=queues[x.slot].pop())
            for x in places
        ]
    leaving = set(own)
    for number in set(swap):
        leaving.add((place := places[number - 1]).puzzle_id)
        places[number - 1] = place._replace(puzzle_id=_take_like(connection, place, name))
    # An earlier printing may have sold, so the puzzles that leave a book stay used.
    retire(connection, leaving - {place.puzzle_id for place in places})
    return places


def _take_like(connection: Connection, place: Place, name: str) -> int:
    """The one whose effort is nearest, so that its section still rises."""
    (old,) = get_puzzles(connection, [place.puzzle_id])
    for selection in best_first(place.slot):
        pool = get_puzzles(connection, page_of_ids(connection, selection, _MOST_SPARES))
        for puzzle in sorted(pool, key=lambda each: abs(each.effort - old.effort)):
            if mark_used(connection, [puzzle.id], Purpose.BOOK, name):
                return puzzle.id
    raise ShortfallError({place.slot: 1})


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
