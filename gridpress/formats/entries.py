"""What a reader is told of a file's puzzles, and what it makes of each."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, Self

from gridpress.errors import GridpressError, Problem, PuzzleError, RequestError, within
from gridpress.puzzle.constraints import Constraints, constraints_of
from gridpress.puzzle.grid import Grid, symbols_for, to_values
from gridpress.puzzle.kinds import KINDS, SYMBOLS, kind_named, plain_kind

COMPLETE = "a complete grid is a solution, not a puzzle: it has no empty cell"


SIDES = tuple(sorted({kind.digits for kind in KINDS.values()}))
BLANKS = ".0_-*xX·•"
WORD = re.compile(r"""[^\s,;|:"'`=()\[\]{}<>/\\#&“”‘’«»]+""")  # noqa: RUF001
Cause = str | Problem
"""A problem where it names an option, as each way in has its own name for that."""


@dataclass(frozen=True, slots=True)
class Stated:
    """What a file or its user says about a puzzle besides its cells. None where nobody has said."""

    kind: str | None = None
    own: Constraints | None = None
    """If the puzzle brings rules of its own, as a jigsaw or a killer does."""
    symbols: str | None = None

    @classmethod
    def parse(
        cls,
        kind: str | None = None,
        regions: str | None = None,
        symbols: str | None = None,
        **items: Any,
    ) -> Self:
        """Raises `RequestError`. `items` are `cages` or `marks`, as a record has them.

        A kind may lack its own rules, which another source can give.
        """
        with within("kind", place=""):
            kind, own = None if kind is None else kind_named(kind).name, None
        if regions is not None or items:
            try:
                with within(next(iter(items), "regions"), place=""):
                    own = constraints_of(kind, regions and "".join(WORD.findall(regions)), **items)
            except PuzzleError as error:
                raise RequestError.of(*error.problems) from None
            kind = own.kind.name
        rules = cls(kind, own, symbols)
        if symbols is not None:
            with within("symbols", place=""):
                for symbol in symbols_for(symbols, next(iter(rules.sides), rules.side or 9)):
                    if not WORD.fullmatch(symbol) or symbol[0] in "+-@":
                        raise RequestError(f"{symbol!r} cannot be a symbol in a file of puzzles")
        return rules

    @property
    def side(self) -> int | None:
        return KINDS[self.kind].digits if self.kind else None

    @property
    def sides(self) -> tuple[int, ...]:
        """The sizes that a grid may have."""
        return _sides(self.side, self.symbols)

    @property
    def allow_classic_cells(self) -> bool:
        return self.symbols is None and self.side in (None, 9)

    @property
    def misspelled(self) -> str:
        return f"this puzzle is not written in the symbols {self.symbols!r}"

    def joined(self, said: "Stated") -> "Stated":
        """These options and what the file says. Neither may overrule the other's rules."""
        if self.kind and said.kind and self.kind != said.kind:
            raise RequestError(f"the file says that this puzzle is {said.kind}, not {self.kind}")
        if self.own and said.own and self.own != said.own:
            if self.own.kind.has_regions:
                raise RequestError(
                    "the file gives this puzzle other regions than {@regions} does",
                    code="other_regions",
                )
            raise RequestError(f"the file gives this puzzle two sets of {self.own.kind.brings}")
        return Stated(said.kind or self.kind, said.own or self.own, said.symbols or self.symbols)

    def grid(self, cells: str) -> Grid:
        """Of the kind that was said, or else the plain one of that size. Raises `RequestError`."""
        kind = KINDS[self.kind] if self.kind else plain_kind(len(cells)) or KINDS["classic"]
        if len(cells) != kind.cell_count:
            raise RequestError(f"{len(cells)} cells, but {kind.name} has {kind.cell_count}")
        if kind.brings and self.own is None:
            raise RequestError(
                f"this {kind.name} needs its {kind.brings}: a field of that name in JSON or CSV",
                advice="or give {@regions}" if kind.has_regions else "",
            )
        if self.symbols is not None and kind.digits not in self.sides:
            raise RequestError(self.misspelled)
        constraints = self.own or constraints_of(kind.name)
        return Grid(constraints, to_values(cells)).in_symbols(self.symbols)


UNSAID = Stated()


@lru_cache(maxsize=64)
def _sides(side: int | None, symbols: str | None) -> tuple[int, ...]:
    fitting = []
    for each in (side,) if side else SIDES:
        with suppress(RequestError):
            fitting.append(len(symbols_for(symbols, each)))
    return tuple(fitting)


@lru_cache(maxsize=64)
def spellings(symbols: str | None, side: int) -> dict[str, str]:
    """The standard symbol, or `.`, for each way to write a cell."""
    # Files are normalised as they are read, so their symbols must be too.
    own = [unicodedata.normalize("NFKC", symbol) for symbol in symbols_for(symbols, side)]
    exact = dict(zip(own, SYMBOLS, strict=False))
    if symbols is None and side > 9:
        exact |= {f"{number:02}": SYMBOLS[number - 1] for number in range(1, side + 1)}
    blanks = dict.fromkeys([*BLANKS, "", "00", "..", "--", "__"], ".")
    return blanks | {symbol.swapcase(): exact[symbol] for symbol in exact} | exact


@dataclass(frozen=True, slots=True)
class ReadOptions:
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


class Unread(NamedTuple):
    """Something beside a puzzle that may be one of its rules."""

    what: str
    rule: str | None = None
    """The kind or the rule that it names, if it does."""
    is_certain: bool = False
    """A record says so in a field that is there for it, which no option overrules."""
    advice: str = ""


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
    cause: Cause
    side: int = 0
    """The size that a damaged grid has at least, to judge by what is left of it."""
    unread: tuple[Unread, ...] = ()

    @property
    def problem(self) -> Problem:
        return as_problem(self.cause, self.place)

    def __str__(self) -> str:
        return str(self.problem)


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is rightly no puzzle, such as prose or a saved game."""

    place: Place
    what: str
    advice: str = ""


@dataclass(frozen=True, slots=True)
class Remark:
    """Tells the user all that was skipped in a file for one reason."""

    problem: Problem

    def __str__(self) -> str:
        return str(self.problem)


class FormatError(GridpressError):
    """A file, or the rest of it, cannot be read."""

    def __init__(self, place: Place, cause: Cause) -> None:
        self.refusal = Refusal(place, cause)
        self.problems = (self.refusal.problem,)


def advised(words: Cause, advice: str) -> Problem:
    """A cause that an option would settle, as in `advised("no kind", "give {@kind}")`."""
    return Problem("option_needed", "{words}", {"words": words}, advice=advice)


def as_problem(cause: Cause, place: object = "") -> Problem:
    plain = Problem("unreadable", "{words}", {"words": cause}) if isinstance(cause, str) else cause
    return replace(plain, place=str(place))
