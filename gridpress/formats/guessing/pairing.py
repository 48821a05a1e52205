"""Tells a file's puzzles from the answers and saved games among them, and applies its headings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gridpress.errors import Problem, RequestError
from gridpress.formats.entries import (
    COMPLETE,
    Details,
    Entry,
    ReadOptions,
    Refusal,
    Stated,
    Unread,
    advised,
)
from gridpress.formats.findings import Annex, Finding, LooseText, Sighting, Skipped
from gridpress.formats.guessing.names import ANSWER, FieldRole, has_word, heading_role
from gridpress.formats.guessing.samurai import joined
from gridpress.formats.guessing.unread import REGIONS, Headings, not_clues, objection, other_rules
from gridpress.puzzle.grid import to_values
from gridpress.puzzle.kinds import KINDS

SAVED_GAME = "saved games"
_LABELLED = re.compile(r"(?:[#/\s]*([\w .]{2,20}):|#A(?=[A-Z][a-z.]))(.+)")
"""SadMan's files have the author after `#A`."""
MOST_PARTS = 5
_LARGEST_SMALL = 6

_Outcomes = Iterator[Entry | Refusal | Skipped]


def entries_in(findings: Iterable[Finding], choices: ReadOptions) -> _Outcomes:
    pairing = _Pairing(choices)
    for finding in findings:
        yield from pairing.take(finding)
    yield from pairing.end()


def entry_of(seen: Sighting, options: Stated) -> Entry | Refusal:
    if seen.grid.flaw:
        return Refusal(seen.place, seen.grid.flaw)
    try:
        grid = seen.grid.rules.grid(seen.grid.cells)
    except RequestError as error:
        return Refusal(seen.place, error.problem)
    answer = to_values(seen.answer) if seen.answer else None
    lacking = objection(seen.unread, grid.kind, options) if seen.unread else None
    cause = lacking or (answer and other_rules(grid, answer))
    return Refusal(seen.place, cause) if cause else Entry(seen.place, grid, answer, seen.details)


class _Pairing:
    """Holds each puzzle back until it is clear that no answer to it follows."""

    def __init__(self, choices: ReadOptions) -> None:
        self._choices = choices
        self._held: Sighting | None = None
        self._heading = ""
        self._labelled: list[tuple[str, str]] = []
        """The lines such as `Author: Ada` since the last grid."""
        self._above_first: Details | None = None
        self._role: FieldRole | None = None
        """What that heading makes of the next grid."""
        self._answers_announced = self._answers_pending = self._after_refusal = False
        self._last_side = 0
        self._headings = Headings()
        self._first: list[Sighting] | None = None if choices.every_grid else []
        """A file's first puzzles wait for each other, as they may be the parts of one."""

    def take(self, found: Finding) -> _Outcomes:
        if isinstance(found, Sighting):
            found = self._with_labels(found)
            yield from self._take_grid(found)
        elif isinstance(found, LooseText):
            if found.place.line is None:  # Another sheet begins.
                yield from self.end()
            self._note(self._headings.read(found.text))
            self._heading, self._role = found.text, heading_role(found.text)
            self._answers_announced |= has_word(found.text, ANSWER)
            if line := _LABELLED.fullmatch(found.text):
                self._labelled = [*self._labelled[-20:], (line[1] or "author", line[2])]
            is_read = line and not self._above_first and any(Details.of(self._labelled[-1:]))
            if not (found.expected or is_read) and self._role is None:
                yield Skipped(found.place, "text with no puzzle")
        elif isinstance(found, Refusal):
            yield from self._give_up_fragment(found.side)
            yield from self._release(wait=False)
            yield _with_cause(found, self._choices.rules)
            self._last_side = found.side or self._last_side
            self._role, self._after_refusal = None, True
        elif isinstance(found, Skipped):
            yield found
        elif self._headings.add([annex := found.unread]):
            self._note([annex])
            yield from self.take(Refusal(found.place, advised(annex.what, annex.advice)))

    def _with_labels(self, seen: Sighting) -> Sighting:
        """A file may put them below its grids, so only those count that its first has above."""
        if self._above_first and not self._labelled:
            return seen
        details, self._labelled = Details.of(self._labelled), []
        first = self._above_first = self._above_first or details
        sure = Details(*(said and each for said, each in zip(first, details, strict=True)))
        return seen if any(seen.details) or not any(sure) else seen._replace(details=sure)

    def end(self) -> _Outcomes:
        """What is said after the last puzzle can only be about that one."""
        self._note(self._headings.since_puzzle)
        self._headings = Headings()
        yield from self._release(wait=False)

    def _take_grid(self, seen: Sighting) -> _Outcomes:
        side, blanks = seen.grid.side, seen.grid.cells.count(".")
        # Regions fill every cell, though one may be numbered 0 and so look like blanks.
        if blanks in (0, side) and not_clues(seen.grid.rows) is REGIONS:
            yield from self.take(Annex(seen.place, REGIONS))
        elif side <= _LARGEST_SMALL and (fragment := _as_fragment(seen, self._last_side)):
            yield from self.take(fragment)
        else:
            if self._last_side <= _LARGEST_SMALL and not seen.grid.rules.kind:
                yield from self._give_up_fragment(side)
            outcomes = [*(self._unfinished if blanks else self._complete)(seen)]
            # A heading that is not about the puzzle before it opens a whole section.
            if self._role is not FieldRole.OTHER or Refusal not in map(type, outcomes):
                self._role = None
            self._last_side, self._after_refusal = side, False
            yield from outcomes

    def _release(self, *, wait: bool = True) -> list[Entry | Refusal]:
        ready, self._held = [self._held] if self._held else [], None
        if ready:
            self._answers_pending = ready[0].answer is None
        if self._first is not None:
            self._first += ready
            if not self._first or (wait and len(self._first) < MOST_PARTS):
                return []
            ready = joined(self._first)
            self._first = None if ready == self._first else []
        return [entry_of(each, self._choices.rules) for each in ready]

    def _note(self, left: Sequence[Unread]) -> None:
        if self._held and left:
            self._held = self._held._replace(unread=(*self._held.unread, *left)[:10])

    def _give_up_fragment(self, following: int) -> _Outcomes:
        if self._held and (fragment := _as_fragment(self._held, following)):
            self._held = None
            yield fragment

    def _complete(self, seen: Sighting) -> _Outcomes:
        held = self._held
        if held and self._role is FieldRole.OTHER:
            yield Skipped(seen.place, SAVED_GAME)
        elif held and held.answer is None and self._answers(seen, held):
            self._held = held._replace(answer=seen.grid.cells)
        elif self._answers_announced or self._after_refusal:
            yield Skipped(seen.place, "solutions that stand apart from their puzzles")
        else:
            yield from self._release(wait=False)
            yield _with_cause(Refusal(seen.place, COMPLETE, 0, seen.unread), self._choices.rules)

    def _answers(self, seen: Sighting, held: Sighting) -> bool:
        """Whether the grid is meant as the answer, so that a mistake in it must be reported."""
        if len(seen.grid.cells) != len(held.grid.cells):
            return False
        # After several puzzles, a heading opens the answers to all of them.
        if self._role is FieldRole.ANSWER and not self._answers_pending:
            return True
        pairs = zip(held.grid.cells, seen.grid.cells, strict=True)
        agreements = [clue == digit for clue, digit in pairs if clue != "."]
        return sum(agreements) > len(agreements) * 2 / 3

    def _unfinished(self, seen: Sighting) -> _Outcomes:
        held, labelled = self._held, self._role in (FieldRole.ANSWER, FieldRole.OTHER)
        # Lists of one grid to a line hold puzzles only, however alike. Drawn grids may not.
        fills_in = held and (labelled or seen.drawn) and seen.grid.extends(held.grid)
        # No 9x9 puzzle has fewer clues than 17, a fifth of its cells.
        is_proper = held and held.grid.cells.count(".") < len(held.grid.cells) * 4 / 5
        if self._choices.every_grid or not (labelled or (fills_in and is_proper)):
            yield from self._release()
            self._held = seen
            self._note(self._headings.over_puzzle())
        elif labelled and fills_in:
            yield Skipped(seen.place, SAVED_GAME)
        else:
            headed = f"it is headed {self._heading.strip()[:40]!r}"
            why = headed if labelled else "it fills in cells of the grid before it"
            doubt = f"this may be a saved game, as {why}"
            yield Refusal(seen.place, advised(doubt, "{@every_grid} takes it as a puzzle"))


def _as_fragment(seen: Sighting, neighbour: int) -> Refusal | None:
    """If a small grid may be a piece of one like its neighbour, which has this side."""
    side, is_announced = seen.grid.side, seen.drawn or seen.answer or seen.grid.rules.kind
    if is_announced or not side <= _LARGEST_SMALL < neighbour:
        return None
    return Refusal(
        seen.place,
        f"{side * side} cells, among larger puzzles; if it is a {side}x{side}, "
        f"put the line '# kind: {side}x{side}' above it, or give it a file of its own",
    )


def _with_cause(refusal: Refusal, options: Stated) -> Refusal:
    """A rule that was not read comes first. It explains what looks like a damaged grid."""
    if (first := objection(refusal.unread, options.kind, options)) is None:
        return refusal
    if refusal.side or refusal.unread[0].rule not in KINDS:
        return Refusal(refusal.place, first)
    values = {"first": replace(first, advice=""), "cause": refusal.cause}
    return Refusal(refusal.place, Problem(first.code, "{first}; besides, {cause}", values))
