"""Tells puzzles from the answers and saved games that follow them in a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gridpress.formats.entries import Choices, Entry, FormatError, Refusal, Skipped
from gridpress.formats.grids import CELLS
from gridpress.formats.names import Role, heading_role, mentions_answers
from gridpress.formats.records import Finding, Prose, Sighting

SAVED_GAME = "saved games"
_FEWEST_CLUES = 17


def entries_in(
    findings: Iterable[Finding], choices: Choices
) -> Iterator[Entry | Refusal | Skipped]:
    pairing = _Pairing(choices)
    try:
        for finding in findings:
            yield from pairing.take(finding)
    except FormatError:
        yield from pairing.release()
        raise
    yield from pairing.release()


class _Pairing:
    """Holds each puzzle back until it is clear that no answer to it follows."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._held: Sighting | None = None
        self._heading = ""
        self._answers_announced = False
        self._answers_pending = False
        self._after_refusal = False

    def take(self, finding: Finding) -> Iterator[Entry | Refusal | Skipped]:
        match finding:
            case Sighting():
                read = self._complete if finding.grid.complete else self._unfinished
                outcomes = list(read(finding))
                # A heading that is not about the puzzle before it opens a whole section.
                refused = any(isinstance(outcome, Refusal) for outcome in outcomes)
                if not refused or self._role() is not Role.OTHER:
                    self._heading = ""
                self._after_refusal = False
                yield from outcomes
            case Prose(place, text, expected):
                self._heading = text
                self._answers_announced |= mentions_answers(text)
                if not expected and heading_role(text) is None:
                    yield Skipped(place, "text with no puzzle")
            case Refusal():
                yield from self.release()
                yield finding
                self._heading, self._after_refusal = "", True
            case Skipped():
                yield finding

    def release(self) -> Iterator[Entry]:
        if held := self._held:
            self._held = None
            self._answers_pending = held.answer is None
            yield Entry(held.place, held.grid.cells, held.answer)

    def _role(self) -> Role | None:
        return heading_role(self._heading) if self._heading else None

    def _complete(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        if held and role is Role.OTHER:
            yield Skipped(seen.place, SAVED_GAME)
        elif held and held.answer is None and self._answers(seen, held):
            self._held = replace(held, answer=seen.grid.cells)
        elif self._answers_announced or self._after_refusal:
            yield Skipped(seen.place, "solutions that stand apart from their puzzles")
        else:
            yield from self.release()
            yield Refusal(seen.place, "a complete grid is a solution, not a puzzle")

    def _answers(self, seen: Sighting, held: Sighting) -> bool:
        """Whether the grid is meant as the answer, so that a mistake in it must be reported."""
        # After several puzzles, a heading opens the answers to all of them.
        if self._role() is Role.ANSWER and not self._answers_pending:
            return True
        pairs = zip(held.grid.cells, seen.grid.cells, strict=True)
        agreements = [clue == digit for clue, digit in pairs if clue != "."]
        return sum(agreements) > len(agreements) * 2 / 3

    def _unfinished(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        labelled = role in (Role.ANSWER, Role.OTHER)
        if self._choices.every_grid or not (labelled or _continues(seen, held)):
            yield from self.release()
            self._held = seen
        elif labelled and held and seen.grid.extends(held.grid):
            yield Skipped(seen.place, SAVED_GAME)
        else:
            why = (
                f"it is headed {self._heading.strip()[:40]!r}"
                if labelled
                else "it fills in cells of the grid before it"
            )
            yield Refusal(
                seen.place, f"this may be a saved game, as {why}; --every-grid takes it as a puzzle"
            )


def _continues(seen: Sighting, held: Sighting | None) -> bool:
    """Lists of one grid to a line hold puzzles only, however alike. Drawn grids may not."""
    if held is None or not seen.drawn:
        return False
    return CELLS - held.grid.cells.count(".") >= _FEWEST_CLUES and seen.grid.extends(held.grid)
