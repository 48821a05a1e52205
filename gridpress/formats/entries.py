"""What a reader is told, and what it finds."""

from dataclasses import dataclass

from gridpress.errors import GridpressError
from gridpress.formats.stated import UNSAID, Stated
from gridpress.puzzle.grid import Grid

COMPLETE = "a complete grid is a solution, not a puzzle: it has no empty cell"


@dataclass(frozen=True, slots=True)
class Choices:
    """The user's answers for files that can be read in more than one way."""

    column: str | None = None
    """The name or number of the field with the puzzle, or of the first column of a grid."""
    every_grid: bool = False
    """Take every unfinished grid for a puzzle, even one that looks like a saved game."""
    rules: Stated = UNSAID

    @property
    def column_index(self) -> int | None:
        text = self.column or ""
        return int(text) - 1 if text.isdecimal() and len(text) < 10 and int(text) else None


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int | None = None
    sheet: str | None = None
    path: str = ""
    """The way to a value inside a JSON document, as in `puzzles[2]`."""

    @property
    def within_file(self) -> str:
        line = f"line {self.line}" if self.sheet is None else f"sheet {self.sheet}, row {self.line}"
        return ", ".join(part for part in (line if self.line else "", self.path) if part)

    def __str__(self) -> str:
        return ", ".join(part for part in (self.file, self.within_file) if part)


@dataclass(frozen=True, slots=True)
class Entry:
    """A puzzle as its file gives it, in the file's symbols. Nobody has solved it yet."""

    place: Place
    grid: Grid
    answer: bytes | None = None
    """The values of the solution, according to the file."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """Something that was meant as a puzzle and cannot be taken."""

    place: Place
    cause: str
    side: int = 0
    """The size that a damaged grid has at least, to judge by what is left of it."""

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is rightly no puzzle, such as prose or a saved game."""

    place: Place
    what: str


@dataclass(frozen=True, slots=True)
class Remark:
    """Tells the user all that was skipped in a file for one reason."""

    text: str

    def __str__(self) -> str:
        return self.text


class FormatError(GridpressError):
    """A file, or the rest of it, cannot be read."""

    def __init__(self, place: Place, cause: str) -> None:
        self.refusal = Refusal(place, cause)
        super().__init__(str(self.refusal))
