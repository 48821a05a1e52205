"""What a reader is told of a file's puzzles, and what it makes of each."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from gridpress.errors import GridpressError, Problem, PuzzleError, RequestError, within
from gridpress.puzzle.constraints import Constraints, constraints_of
from gridpress.puzzle.grid import Grid, symbols_for, to_values
from gridpress.puzzle.kinds import KINDS, Kind, kind_named, plain_kind

LINE_LENGTH = 1_000_000
"""Characters in one line of text."""
NESTING = 32
"""Levels of JSON arrays and objects, or of XML elements."""

COMPLETE = "a complete grid is a solution, not a puzzle: it has no empty cell"
SIDES = tuple(sorted({kind.digits for kind in KINDS.values()}))
WORD = re.compile(r"""[^\s,;|:"'`=()\[\]{}<>/\\#&“”‘’«»]+""")  # noqa: RUF001
Cause = str | Problem
"""A problem where it names an option, as each way in has its own name for that."""


class Stated(NamedTuple):
    """What a file or its user says about a puzzle besides its cells. None where nobody has said."""

    kind: str | None = None
    own: Constraints | None = None
    """If the puzzle brings rules of its own, as a jigsaw or a killer does."""
    symbols: str | None = None

    @property
    def shape(self) -> Kind | None:
        return KINDS[kind_named(self.kind).shape] if self.kind else None

    @property
    def side(self) -> int | None:
        return kind_named(self.kind).digits if self.kind else None

    @property
    def sides(self) -> tuple[int, ...]:
        """The sizes that a grid may have."""
        return _sides(self.side, self.symbols)

    def joined(self, said: "Stated") -> "Stated":
        """These options and what the file says. Neither may overrule the other's rules."""
        if self.kind and said.kind and self.kind != said.kind:
            raise RequestError(f"the file says that this puzzle is {said.kind}, not {self.kind}")
        kind, own = said.kind or self.kind, said.own or self.own
        if self.own and said.own and self.own != said.own:
            ours, theirs = self.own.own_fields(), said.own.own_fields()
            for field in (each for each in ours if theirs.get(each, ours[each]) != ours[each]):
                if field == "regions":
                    words = "the file gives this puzzle other regions than {@regions} does"
                    raise RequestError(words, code="other_regions")
                raise RequestError(f"the file gives this puzzle two sets of {field}")
            own = stated(kind, **ours | theirs).own
        return Stated(kind, own, said.symbols or self.symbols)

    def has(self, field: str | None) -> bool:
        """Whether it has the puzzle's `regions`, `cages` or `marks`."""
        return self.own is not None and field in self.own.kind.brings

    def grid(self, cells: str) -> Grid:
        """Of the kind that was said, or else the plain one of that size. Raises `RequestError`."""
        constraints, symbols = _rules_of_a_grid(self, len(cells))
        return Grid(constraints, to_values(cells), symbols)


UNSAID = Stated()


def stated(
    kind: str | None = None,
    regions: str | None = None,
    symbols: str | None = None,
    shape: str | None = None,
    **items: Any,
) -> Stated:
    """Raises `RequestError`. `items` are `cages` or `marks`, as a record has them.

    With no kind, those and the `shape` tell it. A kind may lack some, which another source gives.
    """
    with within("kind", place=""):
        named = None if kind is None else kind_named(kind)
    labels = regions and "".join(WORD.findall(regions))
    given: dict[str, Any] = {
        name: x for name, x in ({"regions": labels} | items).items() if x is not None
    }
    own = None
    if given:
        part = named and named.with_rules(x for x in named.rules if x.brings in (None, *given))
        shape = shape or (plain_kind(len(labels or "")) or KINDS["classic"]).name
        try:
            with within(next(iter(given)), place=""):
                is_apt = part and set(part.brings) == given.keys()
                own = constraints_of(part.name if part and is_apt else kind, shape=shape, **given)
        except PuzzleError as error:
            raise RequestError.of(*error.problems) from None
        named = named or own.kind
    rules = Stated(named.name if named else None, own, symbols)
    with within("symbols", place=""):
        for symbol in symbols_for(symbols, next(iter(rules.sides), rules.side or 9)):
            if not WORD.fullmatch(symbol) or symbol[0] in "+-@":
                raise RequestError(f"{symbol!r} cannot be a symbol in a file of puzzles")
    return rules


@lru_cache(maxsize=64)
def _sides(side: int | None, symbols: str | None) -> tuple[int, ...]:
    fitting = []
    for each in (side,) if side else SIDES:
        with suppress(RequestError):
            fitting.append(len(symbols_for(symbols, each)))
    return tuple(fitting)


@lru_cache(maxsize=64)
def _rules_of_a_grid(said: Stated, cells: int) -> tuple[Constraints, tuple[str, ...] | None]:
    kind = kind_named(said.kind) if said.kind else plain_kind(cells) or KINDS["classic"]
    if cells != kind.cell_count:
        raise RequestError(f"{cells} cells, but {kind.name} has {kind.cell_count}")
    for field in (each for each in kind.brings if not said.has(each)):
        raise RequestError(
            f"this {kind.name} needs its {field}: a field of that name in JSON or CSV",
            advice="or give {@regions}" if field == "regions" else "",
        )
    symbols = symbols_for(said.symbols, kind.digits) if said.symbols else None
    return said.own or constraints_of(kind.name), symbols


class ReadOptions(NamedTuple):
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


class Place(NamedTuple):
    file: str
    line: int | None = None
    sheet: str | None = None
    path: str = ""
    """The way to a value inside a JSON document, as in `puzzles[2]`."""

    def __str__(self) -> str:
        line = f"line {self.line}" if self.sheet is None else f"sheet {self.sheet}, row {self.line}"
        return ", ".join(filter(None, (self.file, line if self.line else "", self.path)))


class Unread(NamedTuple):
    """Something beside a puzzle that may be one of its rules."""

    what: str
    rule: str | None = None
    """The kind or the rule that it names, if it does."""
    is_certain: bool = False
    """A record says so in a field that is there for it, which no option overrules."""
    advice: str = ""


_DETAILS = {
    "author": r"author|setter|by|byline|set by|compiler|constructor|creator",
    "title": r"(puzzle )?title",
    "date": r"((issue|print|publication|publish|pub|run) ?)?date|published( on)?|datum|fecha",
    "number": r"(issue|puzzle)? ?(number|no|nr|num|#)|issue|nummer|num[eé]ro|número",
}
LONGEST_DETAIL = 100


class Details(NamedTuple):
    """What a file says of a puzzle besides its grid and its rules, as it is written there."""

    author: str = ""
    title: str = ""
    date: str = ""
    number: str = ""

    @classmethod
    def of(cls, fields: Iterable[tuple[str, object]]) -> "Details":
        """From the names and the values of a record. Each becomes one line of printable text."""
        found: dict[str, str] = {}
        for name, value in fields:
            if (detail := _detail_named(name)) and type(value) in (str, int, float):
                text = "".join(filter(str.isprintable, " ".join(str(value).split())))
                cut = text[: LONGEST_DETAIL - 1] + "…" if text[LONGEST_DETAIL:] else text
                earlier = found.get(detail)
                # Of two dates or two numbers, whoever needs one must not take the wrong one.
                if earlier and cut not in ("", earlier) and detail in ("date", "number"):
                    found[detail] = f"{earlier} or {cut}"
                elif not earlier:
                    found[detail] = cut
        return cls(**found)


@lru_cache(maxsize=256)
def _detail_named(name: str) -> str | None:
    words = " ".join(re.split(r"[\s_.:-]+", name.lower())).strip()
    return next((each for each in _DETAILS if re.fullmatch(_DETAILS[each], words)), None)


class Entry(NamedTuple):
    """A puzzle as its file gives it, in the file's symbols. Nobody has solved it yet."""

    place: Place
    grid: Grid
    answer: bytes | None = None
    """The values of the solution, according to the file."""
    details: Details = Details()


class Refusal(NamedTuple):
    """Something that was meant as a puzzle and cannot be taken."""

    place: Place
    cause: Cause
    side: int = 0
    """The size that a damaged grid has at least, to judge by what is left of it."""
    unread: tuple[Unread, ...] = ()

    @property
    def problem(self) -> Problem:
        if isinstance(self.cause, Problem):
            return replace(self.cause, place=str(self.place))
        return Problem("unreadable", "{words}", {"words": self.cause}, place=str(self.place))


class Remark(NamedTuple):
    """Tells the user all that was skipped in a file for one reason."""

    problem: Problem


Item = Entry | Refusal | Remark


class FormatError(GridpressError):
    """A file, or the rest of it, cannot be read."""

    def __init__(self, place: Place, cause: Cause) -> None:
        self.refusal = Refusal(place, cause)
        self.problems = (self.refusal.problem,)


def advised(words: Cause, advice: str) -> Problem:
    """A cause that an option would settle, as in `advised("no kind", "give {@kind}")`."""
    return Problem("option_needed", "{words}", {"words": words}, advice=advice)
