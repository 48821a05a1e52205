"""Tells puzzles from the answers and saved games that follow them in a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gridpress.errors import RequestError
from gridpress.formats.entries import COMPLETE, Choices, Entry, FormatError, Refusal, Skipped
from gridpress.formats.findings import Finding, Prose, Sighting
from gridpress.formats.guessing.names import FieldRole, heading_role, mentions_answers
from gridpress.formats.stated import Stated
from gridpress.puzzle.grid import to_values
from gridpress.puzzle.kinds import KINDS

SAVED_GAME = "saved games"
_LARGEST_SMALL = max(kind.digits for kind in KINDS.values() if kind.is_small)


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
        self._last_side = 0

    def take(self, finding: Finding) -> Iterator[Entry | Refusal | Skipped]:
        match finding:
            case Sighting() if self._is_fragment(finding, self._last_side):
                yield from self.take(_fragment(finding))
            case Sighting():
                yield from self._give_up_fragment(self._unstated_side(finding))
                self._last_side = finding.grid.side
                read = self._complete if finding.grid.complete else self._unfinished
                outcomes = list(read(finding))
                # A heading that is not about the puzzle before it opens a whole section.
                refused = any(isinstance(outcome, Refusal) for outcome in outcomes)
                if not refused or self._role() is not FieldRole.OTHER:
                    self._heading = ""
                self._after_refusal = False
                yield from outcomes
            case Prose(place, text, expected):
                self._heading = text
                self._answers_announced |= mentions_answers(text)
                if not expected and heading_role(text) is None:
                    yield Skipped(place, "text with no puzzle")
            case Refusal():
                yield from self._give_up_fragment(finding.side)
                self._last_side = finding.side or self._last_side
                yield from self.release()
                yield finding
                self._heading, self._after_refusal = "", True
            case Skipped():
                yield finding

    def release(self) -> Iterator[Entry | Refusal]:
        if held := self._held:
            self._held = None
            self._answers_pending = held.answer is None
            yield entry_of(held, self._choices.rules)

    def _give_up_fragment(self, following: int) -> Iterator[Refusal]:
        if (held := self._held) and self._is_fragment(held, following):
            self._held = None
            yield _fragment(held)

    def _unstated_side(self, seen: Sighting) -> int:
        return 0 if (seen.grid.rules or self._choices.rules).kind else seen.grid.side

    def _is_fragment(self, seen: Sighting, neighbour: int) -> bool:
        """Whether a small grid may be a piece of one like its neighbour, which has this side."""
        small = len(seen.grid.cells) <= _LARGEST_SMALL**2 and not (seen.drawn or seen.answer)
        return small and neighbour > _LARGEST_SMALL and self._unstated_side(seen) > 0

    def _role(self) -> FieldRole | None:
        return heading_role(self._heading) if self._heading else None

    def _complete(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        if held and role is FieldRole.OTHER:
            yield Skipped(seen.place, SAVED_GAME)
        elif held and held.answer is None and self._answers(seen, held):
            self._held = replace(held, answer=seen.grid.cells)
        elif self._answers_announced or self._after_refusal:
            yield Skipped(seen.place, "solutions that stand apart from their puzzles")
        else:
            yield from self.release()
            yield Refusal(seen.place, COMPLETE)

    def _answers(self, seen: Sighting, held: Sighting) -> bool:
        """Whether the grid is meant as the answer, so that a mistake in it must be reported."""
        if seen.grid.side != held.grid.side:
            return False
        # After several puzzles, a heading opens the answers to all of them.
        if self._role() is FieldRole.ANSWER and not self._answers_pending:
            return True
        pairs = zip(held.grid.cells, seen.grid.cells, strict=True)
        agreements = [clue == digit for clue, digit in pairs if clue != "."]
        return sum(agreements) > len(agreements) * 2 / 3

    def _unfinished(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        labelled = role in (FieldRole.ANSWER, FieldRole.OTHER)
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
                seen.place, f"this may be a saved game, as {why}; `every_grid` takes it as a puzzle"
            )


def entry_of(seen: Sighting, options: Stated) -> Entry | Refusal:
    rules = seen.grid.rules or options
    try:
        grid = rules.grid(seen.grid.cells)
    except RequestError as error:
        return Refusal(seen.place, str(error))
    if rules.symbols is not None and seen.grid.rules is None:
        return Refusal(seen.place, rules.misspelled)
    return Entry(seen.place, grid, to_values(seen.answer) if seen.answer else None)


def _fragment(seen: Sighting) -> Refusal:
    size = f"{seen.grid.side}x{seen.grid.side}"
    return Refusal(
        seen.place,
        f"{len(seen.grid.cells)} cells, among larger puzzles; "
        f"if it is a {size}, put `# kind: {size}` above it or give it a file of its own",
    )


def _continues(seen: Sighting, held: Sighting | None) -> bool:
    """Lists of one grid to a line hold puzzles only, however alike. Drawn grids may not."""
    if held is None or not seen.drawn:
        return False
    cells = held.grid.cells
    # No 9x9 puzzle has fewer clues than 17, a fifth of its cells.
    return len(cells) - cells.count(".") > len(cells) / 5 and seen.grid.extends(held.grid)
