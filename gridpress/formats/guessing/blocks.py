"""Finds the grids of any size in a run of rows, frames and blank lines.

The next few rows suggest a size. For that size the run is spelled as a string of `LineShape`s, and
a grid is a pattern in it. A grid may never end where its rows go on, so a lost row spoils one grid
and does not shift all those after it. Rows that make no grid of their size are judged as a 9x9.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice
from statistics import mode

from gridpress.errors import GridpressError
from gridpress.formats.entries import ReadOptions, Refusal, Stated, advised
from gridpress.formats.findings import (
    SIDE,
    Annex,
    Finding,
    RawGrid,
    Sighting,
    grid_of_rows,
    sighting,
)
from gridpress.formats.guessing.lines import guessed_grid
from gridpress.formats.guessing.rows import (
    MOST_DAMAGE,
    TOO_LARGE,
    GridLine,
    LineShape,
    is_cut_short,
    is_ruler,
    is_title,
    known_cells,
    shape_of,
)
from gridpress.formats.guessing.samurai import WIDTH, may_be_samurai, samurai_of_rows
from gridpress.formats.guessing.unread import in_prose, not_clues
from gridpress.grading.grade import solution_count
from gridpress.puzzle.kinds import KINDS, plain_kind

_MORE_TO_COME = ">"
_LONGEST_RUN = 1000
_MARGIN = 100
_NEXT_LINE = re.compile("[R?o]")
_NEXT_START = re.compile("(?<!R)[R?]|o")
_NOTE = re.compile(r"[^\W\d]{3}[^,;\t]*")
_WHICH_COLUMN = "give the number of the grid's first column with {@column}"


class Run:
    """Gathers rows, and gives up their grids when the run ends or grows long.

    It hands back the rows that are no part of one, and those of a flawed one that are `in_table`.
    """

    def __init__(self, choices: ReadOptions, in_table: Callable[[str], bool]) -> None:
        self._choices, self._rules, self._in_table = choices, choices.rules, in_table
        self.rows: list[GridLine] = []
        self._spelled: dict[int, str] = {}
        self._position, self._ending = 0, ""

    def add(self, row: GridLine) -> list[Finding | GridLine]:
        self.rows.append(row)
        return self.read(_MORE_TO_COME) if len(self.rows) >= _LONGEST_RUN else []

    def read(self, ending: str = "") -> list[Finding | GridLine]:
        """All of the run, or else leave its last rows for those to come."""
        self._spelled, self._position, self._ending = {}, 0, ending
        findings, until = list[Finding | GridLine](), len(self.rows) - _MARGIN * bool(ending)
        while self._position < until:
            side = self._side(self._position)
            if not (found := (side != SIDE and self._take(side, until)) or self._take(SIDE, until)):
                break
            findings += found
        self.rows = self.rows[max(self._position, until - WIDTH) :] if ending else []
        return findings

    def _take(self, side: int, until: int) -> Sequence[Finding | GridLine]:
        """The next line, grid or damaged grid. Nothing, if the rows are not of this size."""
        if side in TOO_LARGE:
            return self._too_large(side)
        if (found := _NEXT_LINE.search(self._shapes(side), self._position, until)) is None:
            return []
        start = found.start()
        if found[0] == LineShape.OTHER or self._is_title(start, side):
            self._position = start + 1
            return [self.rows[start]]
        if not (ways := self._ways(start, side)):
            return self._remains(start, side)
        grid = _likeliest(list(ways))
        layout = ways.get(grid) or next(iter(ways.values()))
        self._position, rows = layout[-1] + 1, [self.rows[index] for index in layout]
        if grid.flaw:
            return self._refuse(rows, side, sighting(rows[0].place, grid))
        if annex := not_clues(grid.rows):
            return [Annex(rows[0].place, annex)]
        notes = (in_prose(note) for note in _NOTE.findall("\t".join(row.text for row in rows)))
        return [Sighting(rows[0].place, grid, drawn=True, unread=sum(notes, ()))]

    def _refuse(
        self, rows: list[GridLine], side: int, refusal: Finding
    ) -> Sequence[Finding | GridLine]:
        """Unless the rows were never meant as a grid."""
        narrow = [row.cells for row in rows if len(row.cells) <= side]
        if side != WIDTH and len(narrow) >= side - 1 and (annex := not_clues(narrow)):
            return [Annex(rows[0].place, annex)]
        return rows if self._in_table(rows[0].text) else [refusal]

    def _shapes(self, side: int) -> str:
        if side not in self._spelled:
            shapes = [(row, shape_of(row, side, self._rules)) for row in self.rows]
            # Nine dashes are a frame, unless the rows with clues use dashes for their blanks.
            used = {cell for row, shape in shapes if shape is LineShape.ROW for cell in row.cells}
            letters = (
                LineShape.FRAME
                if shape is LineShape.EMPTY and not row.in_sheet and row.cells[0] not in used
                else shape
                for row, shape in shapes
            )
            self._spelled[side] = "".join(letters) + self._ending
        return self._spelled[side]

    def _side(self, start: int) -> int:
        """The next rows' width or, as a sheet has no edge, the least size with their symbols."""
        symbols, sides = self._rules.symbols, self._rules.sides
        if self._rules.shape is KINDS["butterfly"]:
            return KINDS["butterfly"].side
        known = known_cells(symbols, SIDE, *sides)
        following = (x for x in self.rows[start : start + _MARGIN] if not is_title(x, known))
        clued = (row for row in following if any(known.get(x, ".") != "." for x in row.cells))
        if not (rows := list(islice(clued, 4))):
            return SIDE
        width = mode(0 if any(not x.flaw for x in row.inline) else len(row.cells) for row in rows)
        if not width or (width in TOO_LARGE and len(_used_columns(rows, known)) > WIDTH):
            return width or SIDE
        if rows[0].in_sheet:
            widest = max(len(row.cells) for row in rows)
            rows += (row for row in islice(clued, WIDTH - len(rows)) if len(row.cells) <= widest)
            used = _used_columns(rows, known) or [0]
            width, cells = used[-1] - used[0] + 1, {x for r in rows for x in r.cells if x in known}
            least = next((x for x in sides if cells <= known_cells(symbols, x).keys()), SIDE)
            # A 9x9 need not have a 9 among its clues, and may have letters beside it.
            is_classic = width < least - MOST_DAMAGE or (least == SIDE - 1 and width >= SIDE)
            if width < WIDTH - 1:
                return SIDE if is_classic and SIDE in sides else least
        if may_be_samurai(self._rules) and 2 * SIDE - 1 <= width <= WIDTH + MOST_DAMAGE:
            return WIDTH
        return width if width in sides else SIDE

    def _too_large(self, side: int) -> list[Finding]:
        later = range(self._position, len(self.rows))
        indices = [*islice((i for i in later if len(self.rows[i].cells) == side), side)]
        if len(indices) < side or indices[-1] - self._position > 2 * side:
            return []
        self._position = indices[-1] + 1
        cause = f"a {side}x{side} grid, which is not supported"
        return [Refusal(self.rows[indices[0]].place, cause)]

    def _is_title(self, start: int, side: int, most: int = 2) -> bool:
        shapes = self._shapes(side)
        following = _NEXT_LINE.search(shapes, start + 1)
        if shapes[start] != LineShape.ODD or following is None:
            return False

        def oddness(first: int) -> int:
            layouts = self._layouts(first, side)
            counts = (sum(shapes[i] == LineShape.ODD for i in layout) for layout in layouts)
            return min(counts, default=side + 1)

        # If both readings give a grid, the one with fewer odd rows is right.
        own, later = oddness(start), following.start()
        if oddness(later) <= min(own, side):
            return True
        return own > side and most > 1 and self._is_title(later, side, most - 1)

    def _layouts(self, start: int, side: int) -> list[list[int]]:
        """The ways to make a grid whose first clue is in row `start`, as lists of rows."""
        shapes = self._shapes(side)
        usual, with_empty_rows, with_spacers = _patterns(side)

        def rows_of(grid: re.Match[str], wanted: str) -> list[int]:
            return [index for index in range(*grid.span()) if shapes[index] in wanted]

        plain = usual.match(shapes, start)
        layouts = [rows_of(plain, "R?")] if plain else []
        earliest = self._position + len(shapes[self._position : start].rstrip("Ef"))
        if plain and LineShape.EMPTY not in shapes[earliest : plain.end()]:
            return layouts
        for first in range(max(earliest, start - 2 * side), start + 1):
            if grid := with_empty_rows.match(shapes, first):
                layouts.append(rows_of(grid, "R?E"))
            if with_spacers.match(shapes, first):
                layouts.append([first + at + at // _box(side)[0] for at in range(side)])
        # A few stray digits in an empty sheet are numbers, and four grids on a sheet no samurai.
        few = 2 * SIDE if side == WIDTH else side // 3
        return [x for x in layouts if sum(shapes[i] != LineShape.EMPTY for i in x) > few]

    def _ways(self, start: int, side: int) -> dict[RawGrid, list[int]]:
        """Each grid that may begin here, with its rows. An empty edge can hide where one lies."""
        return {
            grid: layout
            for layout in self._layouts(start, side)
            for grid in _readings([self.rows[index] for index in layout], side, self._choices)
        }

    def _remains(self, start: int, side: int) -> Sequence[Finding | GridLine]:
        """Account for the rows from `start` up to the next grid."""
        shapes = self._shapes(side)
        later = (each.start() for each in _NEXT_START.finditer(shapes, start + 1))
        end = next((at for at in later if self._recovers(start, at, side)), len(self.rows))
        rows = [self.rows[at] for at in range(start, end) if shapes[at] in "R?"]
        if side != SIDE and not _are_meant_as_a_grid(rows, side, self._rules):
            return []
        self._position = end
        is_grid = side != SIDE or len(rows) > 2 or shapes[start:end].count(LineShape.ROW) == 2
        return self._refuse(rows, side, _damage(rows, side, self._rules)) if is_grid else rows

    def _recovers(self, damaged: int, start: int, side: int) -> bool:
        """Whether something else begins at `start`, and no later band of the damaged grid."""
        shapes = self._shapes(side)
        if shapes[start] == LineShape.OTHER:
            return True
        other = self._side(start) if shapes[start - 1] in "f_" else side
        if other not in (side, SIDE, *TOO_LARGE):
            return any(not grid.flaw for grid in self._ways(start, other))
        if (grid := _patterns(side)[0].match(shapes, start)) is None:
            return False
        before, gap, band = shapes[damaged:start], grid[1], _box(side)[0]
        own_gap = before[len(before.rstrip("Ef_")) :]
        goes_on = gap is not None and (own_gap in (gap, "") or (own_gap == "f" and "f" not in gap))
        return not (goes_on and band - 1 <= before.count(LineShape.ROW) <= side - band)


def _box(side: int) -> tuple[int, int]:
    kind = plain_kind(side * side)
    return (kind.box_height, kind.box_width) if kind else (3, 3)


@cache
def _patterns(side: int) -> list[re.Pattern[str]]:
    """A grid; one that may have rows with no clue; and that with an empty row between bands."""
    height = _box(side)[0]

    def grid(row: str, gap: str) -> str:
        whole, band = f"{row}{{{side}}}", f"{row}{{{height}}}"
        # Grids may follow each other with nothing between them, if they come out even.
        solid = rf"{whole}(?=(?:{whole})*(?!R)|{row}*{_MORE_TO_COME})"
        banded = rf"{band}({gap}+){band}(?:\1{band}){{{side // height - 2}}}(?=(?:{band})?(?!R))"
        ruled = rf"{row}({gap}+){row}(?:\2{row}){{{side - 2}}}(?!R)"
        uneven = rf"{row}(?:[f_]*{row}){{{side - 1}}}(?=[f_E]*(?:$|o|__|f_|_f))"
        return "|".join((solid, banded, ruled, uneven))

    band = f"[R?E]{{{height}}}"
    spaced = f"(?:{band}E){{{side // height - 1}}}{band}(?=(?:{band})?(?!R))"
    return [*map(re.compile, (grid("[R?]", "[Ef_]"), grid("[R?E]", "[f_]"), spaced))]


def _readings(rows: Sequence[GridLine], side: int, choices: ReadOptions) -> list[RawGrid]:
    """A 9x9 always has one, which may be flawed."""
    rules = choices.rules
    if side == SIDE and choices.column_index is not None:
        tables = [_table(rows, range(choices.column_index, choices.column_index + SIDE))]
    elif any(row.in_sheet for row in rows):
        used = _used_columns(rows, known_cells(rules.symbols, side)) or [0]
        tables = [_table(rows, window) for window in _windows(rows, used, side)]
        if side == SIDE and not tables:
            span = f"cells in {used[-1] - used[0] + 1} columns, {SIDE} expected"
            return [RawGrid("", advised(span, _WHICH_COLUMN))]
    else:
        labels = [row.cells[0] for row in rows if len(row.cells) == side + 1]
        tables = [[row.cells[is_ruler(labels, side) :] for row in rows]]
    if side == WIDTH:
        # An empty field of a sheet is a gap, or else a blank as well.
        tables.insert(0, [[*filter(None, row.cells)] for row in rows])
        grids = [grid for table in tables if (grid := samurai_of_rows(table, rules))]
        return [grid for grid in grids if not grid.flaw] or grids[-1:]
    if side == SIDE and rules.symbols is None:
        grids = [grid_of_rows(table, rules) for table in tables]
        if (flaw := grids[0].flaw) and all(len(row) >= 2 * SIDE for row in tables[0]):
            return [RawGrid("", advised(flaw, f"if grids stand side by side, {_WHICH_COLUMN}"))]
        return grids
    even = (table for table in tables if {len(row) for row in table} == {side})
    found = (guessed_grid([x for row in each for x in row], rules, alone=True) for each in even)
    return [*filter(None, found)]


def _used_columns(rows: Sequence[GridLine], known: Collection[str]) -> list[int]:
    return sorted({at for row in rows for at, x in enumerate(row.cells) if x and x in known})


def _windows(rows: Sequence[GridLine], used: list[int], side: int) -> Iterator[list[int]]:
    """A grid's columns, side by side or box by box, that hold all the used ones but for a ruler."""
    width = max(side, *(len(row.cells) for row in rows))
    has_ruler = is_ruler([cell for (cell,) in filter(None, _table(rows, used[:1]))], side)
    for wanted in (used, used[1:]) if has_ruler and used[1:] else (used,):
        spread = wanted[-1] - wanted[0] >= side
        offsets = [at + spread * (at // _box(side)[1]) for at in range(side)]
        last = min(wanted[0], width - offsets[-1] - 1)
        for start in range(max(0, wanted[-1] - offsets[-1]), last + 1):
            window = [start + offset for offset in offsets]
            if set(window) & set(used) == set(wanted):
                yield window


def _table(rows: Sequence[GridLine], columns: Sequence[int]) -> list[Sequence[str]]:
    """A cell that is missing is a blank in a sheet, and a flaw anywhere else."""
    return [
        [(row.cells[at] if at < len(row.cells) else "") or "." for at in columns]
        if row.in_sheet and not is_cut_short(row, len(columns))
        else [row.cells[at] or "." for at in columns if at < len(row.cells)]
        for row in rows
    ]


def _likeliest(grids: Sequence[RawGrid]) -> RawGrid:
    """The only reading, or the only one that is a proper puzzle."""
    if len(grids) > 1:
        grids = [grid for grid in grids if not grid.flaw and _is_proper(grid)]
    if len(grids) == 1:
        return grids[0]
    hidden = "empty cells hide the edge of this grid; write 0 in its blanks"
    return RawGrid("", advised(hidden, f"or {_WHICH_COLUMN}"))


def _is_proper(grid: RawGrid) -> bool:
    try:
        return solution_count(grid.rules.grid(grid.cells)) == 1
    except GridpressError:  # The search reached its limit, or the rules fit no such grid.
        return False


def _are_meant_as_a_grid(rows: Sequence[GridLine], side: int, rules: Stated) -> bool:
    if side == WIDTH:
        return abs(len(rows) - WIDTH) <= MOST_DAMAGE
    known = known_cells(rules.symbols, side)
    clues = {known[cell] for row in rows for cell in row.cells if cell in known} - {"."}
    # Nine rows of eight cells are a damaged 9x9.
    likely = len(clues) >= min(side - 1, SIDE + 1) and (side, len(rows)) != (SIDE - 1, SIDE)
    return len(rows) > 1 and (likely or rules.side is not None)


def _damage(rows: Sequence[GridLine], side: int, rules: Stated) -> Refusal:
    if len(rows) != side:
        return Refusal(rows[0].place, f"{len(rows)} rows, {side} expected")
    for row in rows if side != WIDTH else ():
        if len(row.cells) != side and (not row.in_sheet or is_cut_short(row, side)):
            return Refusal(row.place, f"this row has {len(row.cells)} cells, {side} expected")
        for cell in row.cells:
            if cell not in known_cells(rules.symbols, side):
                return Refusal(row.place, f"{cell[:40]!r} is no cell of a {side}x{side} puzzle")
    return Refusal(rows[0].place, "the rows of this grid are unevenly spaced")
