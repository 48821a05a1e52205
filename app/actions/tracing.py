"""One puzzle's life: where it has run and will run, taking it from a setter, and retiring it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from app.actions.examining import graded
from gridpress.errors import MultipleSolutionsError, PuzzleError, RequestError, within
from gridpress.formats.entries import COMPLETE, Details, Entry, ReadOptions, Refusal
from gridpress.formats.reading import read_typed
from gridpress.grading.fingerprints import fingerprint_of
from gridpress.grading.grade import only_solution
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.database import snapshot
from models.log import record
from models.publishing.books import places_in_books
from models.publishing.editions import appearances, place_of_edition
from models.publishing.publications import all_publications
from models.refusals import ConflictError, NotFoundError
from models.stock import uses
from models.stock.puzzles import (
    StoredPuzzle,
    credit_puzzles,
    get_puzzle,
    ids_by_fingerprint,
    store_puzzles,
)
from models.stock.uses import Purpose, Use
from publishing.calendar.issues import find_issue
from publishing.calendar.store import numbers_of, planned_in_followers, read_calendar
from publishing.settings.values import clean_text

MOST_RETIRED = 1000
_UNWRITTEN_RULES = ("x", "hyper")
"""A reader who copies such a grid out leaves its shading behind."""


class Life(NamedTuple):
    puzzle: StoredPuzzle
    use: Use | None
    appearances: list[dict[str, Any]]
    """In papers, leaders first, and then in books, a claim or another publisher's pages."""

    @property
    def is_free(self) -> bool:
        """Whether an editor may still put it somewhere."""
        return self.use is None or self.use.purpose is Purpose.RESERVED

    def as_dict(self) -> dict[str, Any]:
        return self.puzzle.as_dict() | {"use": self.use, "appearances": self.appearances}


class NotStoredError(NotFoundError):
    def __init__(self) -> None:
        words = "no stored puzzle is this one, turned or in other digits"
        advice = "if it has a rule of its own, give its {@kind}"
        super().__init__(words, code="not_stored", advice=advice)


@action(Permission.READ_STOCK)
def look_up(call: Call, puzzle_id: int) -> Life:
    with snapshot(call.engine) as connection:
        return _life(call, connection, puzzle_id)


@action(Permission.READ_STOCK)
def trace(call: Call, asked: str, choices: ReadOptions) -> list[Life]:
    """By an id, a fingerprint, a grid in any disguise, or a paper and an issue's number or date."""
    with snapshot(call.engine) as connection:
        return [_life(call, connection, x) for x in _ids(call, connection, asked.strip(), choices)]


def _ids(call: Call, connection: Connection, asked: str, choices: ReadOptions) -> list[int]:
    if found := re.fullmatch(r"(?i)(?:puzzle *|#)?([0-9]{1,15})", asked):
        return [int(found[1])]
    rows = all_publications(connection)
    slugs = {name.lower(): row.slug for row in rows for name in (row.settings["name"], row.slug)}
    for name in sorted(slugs, key=len, reverse=True):
        if found := re.fullmatch(rf"{re.escape(name)},? +(.{{1,80}})", asked.lower()):
            calendar = read_calendar(connection, slugs[name])
            paper = calendar.paper(slugs[name])
            day, slot = find_issue(calendar, paper, found[1], call.now())
            editions = enumerate(calendar.editions_of(paper, day), 1)
            return [each.puzzle_id or 0 for at, each in editions if slot in (None, at)]
    is_fingerprint = re.fullmatch("[0-9a-f]{32}", asked)
    fingerprints = (
        [asked] if is_fingerprint else _fingerprints(_entry(asked, choices).grid, choices)
    )
    if not (ids := list(ids_by_fingerprint(connection, fingerprints).values())):
        raise NotStoredError
    return ids


def _entry(text: str, choices: ReadOptions) -> Entry:
    items = [each for each in read_typed(text, choices) if isinstance(each, Entry | Refusal)]
    if len(items) > 1:
        raise RequestError(f"this holds {len(items):,} puzzles; give one at a time")
    if not items:
        words = "give a puzzle's id, its grid, or a paper and a number, as in gazette 1204"
        raise RequestError(words)
    if isinstance(entry := items[0], Refusal):
        raise RequestError.of(entry.problem)
    if all(entry.grid.values):
        raise RequestError(COMPLETE)
    return entry


def _fingerprints(grid: Grid, choices: ReadOptions) -> Iterator[str]:
    is_plain = grid.kind == "classic" and not choices.rules.kind
    others = (Grid.blank(kind).holding(grid.values) for kind in _UNWRITTEN_RULES if is_plain)
    for each in (grid, *others):
        with suppress(PuzzleError):  # No stored puzzle is like that.
            only_solution(each)
            yield fingerprint_of(each)


def _life(call: Call, connection: Connection, puzzle_id: int) -> Life:
    puzzle, found = get_puzzle(connection, puzzle_id), list[dict[str, Any]]()
    printings = appearances(connection, [puzzle_id], call.now()).get(puzzle_id, [])
    for each, number in zip(printings, numbers_of(connection, printings), strict=True):
        place = {"publication": each.slug, "date": each.date, "number": number, "slot": each.slot}
        found.append(place | {"coming": each.future})
    for first in printings[:1] if place_of_edition(connection, puzzle.fingerprint) else ():
        for slug, day in planned_in_followers(connection, first.slug, first.date):
            place = {"publication": slug, "date": day, "number": None, "slot": first.slot}
            found.append(place | {"coming": True})
    found += places_in_books(connection, puzzle_id)
    use = uses.uses_of(connection, [puzzle_id]).get(puzzle_id)
    if use and use.purpose is Purpose.CLAIM:
        found.append({"claim": use.name})
    elif use and use.purpose is Purpose.PUBLISHED and not printings:
        found.append({"elsewhere": use.name})
    return Life(puzzle, use, found)


@action(Permission.CHANGE_STOCK)
def retire(call: Call, ids: Sequence[int], reason: str = "") -> list[int]:
    """Take unused or reserved puzzles out of the stock for good, all or none.

    Gives those that were not retired already.
    """
    if not 1 <= len(ids) <= MOST_RETIRED:
        raise RequestError(f"choose from 1 to {MOST_RETIRED:,} puzzles", at="ids")
    with within("reason"):
        reason = clean_text(reason)
    with call.engine.begin() as connection:
        retired = uses.retire_unused(
            connection, [get_puzzle(connection, x).id for x in ids], reason
        )
        for puzzle_id, use in uses.uses_of(connection, ids).items():
            if use.purpose is not Purpose.RETIRED:
                advice = "swap it there, which retires it" if use.purpose is Purpose.EDITION else ""
                words = "puzzle {id} is used ({use}), so none was retired"
                where = f"{use.purpose}: {use.name}"
                raise ConflictError(words, code="in_use", advice=advice, id=puzzle_id, use=where)
        if retired:
            record(connection, "puzzle retire", ", ".join(map(str, retired)), reason=reason)
        return retired


@action(Permission.READ_STOCK)
def list_reserved(call: Call) -> list[StoredPuzzle]:
    with snapshot(call.engine) as connection:
        return uses.reserved_puzzles(connection)


class Offer(NamedTuple):
    """A pasted puzzle that is not stored. It has a grade, or else two solutions."""

    entry: Entry
    puzzle: Puzzle | None = None
    steps: Sequence[str] = ()
    solutions: Sequence[Grid] = ()

    @property
    def differing(self) -> list[int]:
        """The cells in which those two differ."""
        pairs = zip(*(each.values for each in self.solutions), strict=True)
        return [cell for cell, (one, other) in enumerate(pairs) if one != other]


@action(Permission.READ_STOCK)
def examine_offer(call: Call, text: str, choices: ReadOptions) -> Offer:
    entry = _entry(text, choices)
    try:
        puzzle = graded(entry.grid, entry.answer)
    except MultipleSolutionsError as error:
        return Offer(entry, solutions=[entry.grid.holding(each) for each in error.solutions])
    return Offer(entry, puzzle, [step.as_dict()["text"] for step in steps_of(entry.grid)])


@action(Permission.CHANGE_STOCK)
def reserve(call: Call, text: str, choices: ReadOptions, author: str, title: str) -> int:
    """Keep a pasted puzzle, or a stored one, for wherever an editor will put it. Gives its id."""
    with call.engine.begin() as connection:
        try:
            puzzle_id = get_puzzle(connection, _ids(call, connection, text.strip(), choices)[0]).id
        except NotStoredError:
            entry = _entry(text, choices)
            store_puzzles(connection, [puzzle := graded(entry.grid, entry.answer)], ["the desk"])
            (puzzle_id,) = ids_by_fingerprint(connection, [puzzle.fingerprint]).values()
        uses.mark_used(connection, [puzzle_id], Purpose.RESERVED, "the desk")
        if (
            use := uses.uses_of(connection, [puzzle_id])[puzzle_id]
        ).purpose is not Purpose.RESERVED:
            raise ConflictError(f"puzzle {puzzle_id} is used already ({use.purpose}: {use.name})")
        details = Details.of([("author", author), ("title", title)])
        credit_puzzles(connection, {puzzle_id: details})
        record(connection, "puzzle reserve", str(puzzle_id), author=details.author)
        return puzzle_id
