"""f-puzzles' JSON, which SudokuPad opens too. A link holds the same, packed.

Each rule has a key, and cells are named as in `R1C2`. A setter may also draw on the grid, or write
a rule in the `ruleset` alone. Gridpress can read neither, so such a puzzle is refused.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from gridpress.errors import RequestError, SearchLimitError
from gridpress.formats.codecs.lz_string import packed
from gridpress.formats.entries import UNSAID, Details, Place, Refusal, Stated, Unread, stated
from gridpress.formats.findings import Finding, RawGrid, Sighting
from gridpress.formats.json_syntax import DECODER, Members
from gridpress.grading.grade import solution_count
from gridpress.puzzle.grid import Grid, to_text, to_values
from gridpress.puzzle.kinds import Kind, kind_named, plain_kind
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.rules.rule import Mark

LINK = "https://sudokupad.app/fpuzzles"

_FLAGS = {"antiknight": "anti-knight", "antiking": "anti-king"}
_LINES = {"thermometer": "thermo", "whispers": "whisper", "arrow": "arrow"}
_DOTS = {"difference": ("white", "1"), "ratio": ("black", "2")}
"""With the only value that each may have, and has if it is left out."""
_RULE_OF_KEY = {"whispers": "whispers", "thermometer": "thermo", "arrow": "arrow"}
_RULE_OF_KEY |= {"odd": "odd-even", "even": "odd-even", "sandwichsum": "sandwich"}
_RULE_OF_KEY |= _FLAGS | {"killercage": "killer", "extraregion": "hyper", "diagonal+": "x"}
_DRAWINGS = ("line", "circle", "rectangle", "text", "cage")
_NO_RULES = {"size", "grid", "title", "author", "ruleset", "solution", "successMessage"}
_NO_RULES |= {"disabledlogic", "truecandidatesoptions", "highlightConflicts"}
_OTHER_KEYS = ("diagonal-", "nonconsecutive", "negative", "xv", *_DOTS)
_COLOURS = {"c", "cArray", "highlight"}
_OF_A_CELL = {"value", "given", "region", "cornerPencilMarks", "centerPencilMarks", "candidates"}
_CELL_NAME = re.compile(r"R(\d\d?)C(\d\d?)", re.IGNORECASE)

_USUAL = "Normal sudoku rules apply."
_WHITE = "Digits joined by a white dot are consecutive."
_BLACK = "Of two joined by a black dot, one is double the other."
_XV = "Digits joined by an X add up to 10, and by a V to 5."
_SENTENCES = {
    "x": "No digit repeats on a marked diagonal.",
    "hyper": "Each shaded window holds each digit once.",
    "killer": "The digits in a cage add up to its small number, and none repeats.",
    "odd-even": "Circles hold odd digits, and squares even ones.",
    "kropki": f"{_WHITE} {_BLACK} All dots are shown.",
    "kropki-pairs": f"{_WHITE} {_BLACK} Not all dots are shown.",
    "consecutive": f"{_WHITE} All dots are shown.",
    "consecutive-pairs": f"{_WHITE} Not all dots are shown.",
    "non-consecutive": "Cells that share a side never hold consecutive digits.",
    "xv": f"{_XV} Every X and V is shown.",
    "xv-pairs": f"{_XV} Not every X and V is shown.",
    "anti-king": "Cells that are a chess king's move apart never hold the same digit.",
    "anti-knight": "Cells that are a chess knight's move apart never hold the same digit.",
    "thermo": "Digits rise along each thermometer, from its bulb.",
    "arrow": "The digits along an arrow add up to the one in its circle, and may repeat.",
    "sandwich": "A number outside is the sum of the digits between the least and the greatest.",
    "whispers": "Digits next to each other on a green line differ by 5 or more.",
    "jigsaw": "The outlined regions take the place of the boxes.",
}
"""They speak of what SudokuPad draws, which has white dots for our bars."""
RULES_HELD = tuple(_SENTENCES)


def is_fpuzzles(members: Members) -> bool:
    match members.get("grid"):
        case [[Members(), *_], *_]:
            return members.get("size") is not None
    return False


def read_fpuzzles(place: Place, members: Members, options: Stated) -> Finding:
    try:
        source = _Source(members)
        cells, rules = source.clues(), options.joined(source.rules())
        grid, answer = rules.grid(cells), source.answer()
    except RequestError as error:
        return Refusal(place, error.problem)
    except (AttributeError, LookupError, TypeError, ValueError):
        return Refusal(place, "this f-puzzles puzzle is damaged: a key has a value of another form")
    doubt = source.doubt(grid.constraints.kind)
    if answer and (clash := _misfit(grid, answer)):
        cause = f"the stated solution does not fit the rules that were read: {clash}"
        return Refusal(place, f"{doubt}, and {cause}" if doubt else cause)
    # If the keys alone lead to the setter's own solution, nothing else is needed to solve it.
    is_proven = doubt is None or (answer is not None and _has_one_solution(grid))
    unread = () if is_proven else (Unread(f"{doubt}, which may be a rule"),)
    raw = RawGrid(cells, None, rules)
    return Sighting(place, raw, answer, unread=unread, details=Details.of(members))


def _misfit(grid: Grid, answer: str) -> str | None:
    for cell, (clue, digit) in enumerate(zip(grid.values, to_values(answer), strict=True)):
        if clue not in (0, digit):
            return f"{grid.constraints.cell_name(cell)} is {clue}, not {digit}"
    return grid.holding(answer).clash()


def _has_one_solution(grid: Grid) -> bool:
    with suppress(SearchLimitError):
        return solution_count(grid) == 1
    return False


def _lacking(what: str) -> RequestError:
    return RequestError(f"this f-puzzles puzzle has {what}, and Gridpress lacks that rule")


class _Source:
    """One puzzle's keys. Numbers are text in them."""

    def __init__(self, members: Members) -> None:
        self.keys = {key: value for key, value in members if value}
        size, rows = int(self.keys["size"]), self.keys["grid"]
        shape = plain_kind(size * size)
        if shape is None or shape.digits != size:
            raise RequestError(f"a {size}x{size} grid, which is not supported")
        if [len(row) for row in rows] != [size] * size:
            raise RequestError(f"the grid of this f-puzzles puzzle is not {size} by {size}")
        self.shape: Kind = shape
        self.cells = [cell for row in rows for cell in row]
        self.lines = [line.strip() for line in self.keys.get("ruleset", "").splitlines()]

    def clues(self) -> str:
        """A value that is not `given` is a player's."""
        values = [int(cell.get("value") or 0) if cell.get("given") else 0 for cell in self.cells]
        if not all(0 <= value <= self.shape.digits for value in values):
            raise RequestError(f"a clue is outside 1 to {self.shape.digits}")
        return to_text(bytes(values))

    def answer(self) -> str | None:
        """None unless there is a digit for each cell."""
        digits = {str(digit): digit for digit in range(1, self.shape.digits + 1)}
        values = bytes(digits.get(each, 0) for each in self.keys.get("solution", ()))
        return to_text(values) if len(values) == len(self.cells) and all(values) else None

    def doubt(self, kind: Kind) -> str | None:
        """Prose or colour, which may or may not be needed."""
        harmless = {"", _USUAL, _USUAL[:-1], *(_SENTENCES.get(rule.name) for rule in kind.rules)}
        known = {str(each).casefold() for each in harmless}
        if prose := " ".join(line for line in self.lines if line.casefold() not in known):
            prose = re.sub(f"(?i)^{_USUAL} ", "", prose)
            return f"its ruleset says {prose[:80] + '...' * (len(prose) > 80)!r}"
        is_coloured = any(cell.get(key) for cell in self.cells for key in _COLOURS)
        return "it has coloured cells" if is_coloured else None

    def rules(self) -> Stated:
        keys = self.keys
        self._refuse_others()
        names = {rule for key, rule in _RULE_OF_KEY.items() if key in keys} | {*self._edge_rules()}
        own: dict[str, Any] = {}
        if regions := self._regions():
            names, own["regions"] = names | {"jigsaw"}, regions
        if "killercage" in keys:
            own["cages"] = [*map(self._cage, keys["killercage"])]
        try:
            kind = kind_named("+".join([self.shape.name, *names]))
        except RequestError as error:
            raise RequestError("this f-puzzles puzzle: {cause}", cause=error.problem) from None
        if kind.marks:
            white = "white" if "white" in kind.marks else "bar"
            own["marks"] = [mark.as_dict() for mark in dict.fromkeys(self._marks(white))]
        windows = {frozenset(self._cells(x.get("cells"))) for x in keys.get("extraregion", ())}
        if windows and windows != {*map(frozenset, kind_named("hyper").extra_houses.values())}:
            raise _lacking("extra regions that are not the windows of a hyper")
        # A plain 9x9 leaves the kind to the user.
        return UNSAID if kind.is_classic else stated(kind.name, **own)

    def _refuse_others(self) -> None:
        keys = self.keys
        for key in sorted(keys.keys() - {*_RULE_OF_KEY, *_OTHER_KEYS, *_NO_RULES, *_DRAWINGS}):
            raise _lacking(repr(key[:40]))
        if ("diagonal+" in keys) != ("diagonal-" in keys):
            raise _lacking("one diagonal without the other")
        drawn = {key for key in _DRAWINGS if key in keys}
        # SudokuPad draws no whispers, so a line goes with each.
        if all(line in self._lines("whispers") for line in self._lines("line")):
            drawn.discard("line")
        in_cells = {key for cell in self.cells for key, value in cell if value}
        for key in sorted(drawn | (in_cells - _OF_A_CELL - _COLOURS)):
            raise RequestError(
                f"this f-puzzles puzzle has a drawing, {key[:40]!r}, which may stand for a rule"
            )

    def _edge_rules(self) -> Iterator[str]:
        """`nonconsecutive` holds only where there is no dot, so it says that all are shown."""
        keys, negative = self.keys, set(self.keys.get("negative", ()))
        all_white, all_black = "nonconsecutive" in keys, "ratio" in negative
        if negative - {"ratio", "xv"}:
            raise _lacking(f"all its {min(negative - {'ratio', 'xv'})[:40]!r} marks shown")
        if all_black != all_white and (all_black or "ratio" in keys):
            raise _lacking("all its dots of one colour shown, but not those of the other")
        if all_white:
            has_bars = "difference" in keys or _SENTENCES["consecutive"] in self.lines
            yield "kropki" if all_black else "consecutive" if has_bars else "non-consecutive"
        elif "ratio" not in keys and _SENTENCES["consecutive-pairs"] in self.lines:
            yield "consecutive-pairs"
        elif keys.keys() & _DOTS:
            yield "kropki-pairs"
        if "xv" in negative or "xv" in keys:
            yield "xv" if "xv" in negative else "xv-pairs"

    def _regions(self) -> str | None:
        shape = self.shape
        height, width = shape.box_height, shape.box_width
        boxes = [row // height * height + column // width for row, column in shape.cells]
        given = [cell.get("region", box) for cell, box in zip(self.cells, boxes, strict=True)]
        if None in given:
            raise _lacking("cells in no region")
        is_plain = len({*zip(boxes, map(int, given), strict=True)}) == len({*map(int, given)})
        is_plain &= len({*map(int, given)}) == shape.digits
        return None if is_plain else "".join(chr(ord("a") + int(each) % 26) for each in given)

    def _cage(self, cage: Members) -> dict[str, Any]:
        if not str(total := cage.get("value") or "").isdecimal():
            raise _lacking(f"a cage marked {total[:20]!r}" if total else "a cage with no sum")
        return {"sum": int(total), "cells": self._cells(cage.get("cells"))}

    def _marks(self, white: str) -> Iterator[Mark]:
        keys = self.keys
        for key, name in _LINES.items():
            for item in keys.get(key, ()):
                yield from (Mark(line, name) for line in self._checked_lines(key, item))
        for key, (name, usual) in _DOTS.items():
            for dot in keys.get(key, ()):
                if (dot.get("value") or usual) != usual:
                    raise _lacking(f"a {name} dot with the value {dot.get('value')[:20]}")
                yield Mark(self._pair(dot), white if name == "white" else name)
        for letter in keys.get("xv", ()):
            if (name := (letter.get("value") or "").lower()) not in ("x", "v"):
                raise _lacking("a letter between cells that is no X or V")
            yield Mark(self._pair(letter), name)
        for name in ("odd", "even"):
            yield from (Mark(self._cells([x.get("cell")]), name) for x in keys.get(name, ()))
        yield from map(self._sandwich, keys.get("sandwichsum", ()))

    def _checked_lines(self, key: str, item: Members) -> list[tuple[int, ...]]:
        lines = [*map(self._cells, item.get("lines") or ())]
        if key == "arrow":
            circle = self._cells(item.get("cells"))
            if len(circle) > 1:
                raise _lacking("an arrow whose sum has several digits")
            if not lines or any(line[:1] != circle for line in lines):
                raise _lacking("a circle with no arrow, or an arrow that forks")
        if key == "whispers" and int(item.get("value") or (self.shape.digits + 1) // 2) != 5:
            raise _lacking("a whisper with another difference than 5")
        return lines

    def _sandwich(self, clue: Members) -> Mark:
        (row, column), size = self._place(clue.get("cell")), self.shape.digits
        if not str(total := clue.get("value") or "").isdecimal():
            raise _lacking("a sandwich with no sum")
        is_row = column in (-1, size)
        cells = self.shape.block(*((row, 0, 1, size) if is_row else (0, column, size, 1)))
        return Mark(cells, "sandwich", int(total))

    def _lines(self, key: str) -> list[list[str]]:
        return [line for item in self.keys.get(key, ()) for line in item.get("lines") or [[]]]

    def _pair(self, item: Members) -> tuple[int, ...]:
        return tuple(sorted(self._cells(item.get("cells"))))

    def _cells(self, names: Iterable[str]) -> tuple[int, ...]:
        for name in names:
            if self._place(name) not in self.shape.cell_at:
                raise RequestError(f"this f-puzzles puzzle has {name}, which is outside the grid")
        return tuple(self.shape.cell_at[self._place(name)] for name in names)

    def _place(self, name: str) -> tuple[int, int]:
        row, column = _CELL_NAME.findall(name)[0]
        return int(row) - 1, int(column) - 1


def _document(puzzle: Puzzle) -> dict[str, Any]:
    clues = Grid.of(puzzle)
    constraints, kind = clues.constraints, clues.constraints.kind
    names = [rule.name for rule in kind.rules]

    def named(cells: Iterable[int]) -> list[str]:
        return [kind.cell_name(cell).upper() for cell in cells]

    cells: list[dict[str, Any]] = [{"value": x, "given": True} if x else {} for x in clues.values]
    for region, box in enumerate(constraints.boxes if kind.has_regions else ()):
        for cell in box:
            cells[cell]["region"] = region
    keys: dict[str, Any] = {
        "size": kind.side,
        "title": f"{kind.name.replace('+', ', ').title()} Sudoku ({puzzle.level})",
        "ruleset": "\n".join([_USUAL, *(_SENTENCES[name] for name in names)]),
        "grid": [cells[at : at + kind.side] for at in range(0, len(cells), kind.side)],
        "solution": list(to_values(puzzle.solution)),
        **{key: rule in names for key, rule in _FLAGS.items()},
        **dict.fromkeys(("diagonal+", "diagonal-"), "x" in names),
        "nonconsecutive": not {"kropki", "consecutive", "non-consecutive"}.isdisjoint(names),
        "negative": [key for key, rule in (("ratio", "kropki"), ("xv", "xv")) if rule in names],
        "killercage": [{"cells": named(x.cells), "value": str(x.sum)} for x in constraints.cages],
    }
    if "hyper" in names:
        windows = [named(cells) for cells in kind_named("hyper").extra_houses.values()]
        keys["extraregion"] = [{"cells": cells} for cells in windows]
    for mark in constraints.marks:
        for key, item in _items_of(mark, named(mark.cells)):
            keys.setdefault(key, []).append(item)
    return {key: value for key, value in keys.items() if value}


def _items_of(mark: Mark, cells: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    match mark.mark:
        case "thermo":
            yield "thermometer", {"lines": [cells]}
        case "arrow":
            yield "arrow", {"cells": cells[:1], "lines": [cells]}
        case "whisper":
            yield "whispers", {"lines": [cells], "value": "5"}
            yield "line", {"lines": [cells], "outlineC": "#67F067", "width": 0.3}
        case "white" | "bar" | "black":
            yield "ratio" if mark.mark == "black" else "difference", {"cells": cells}
        case "x" | "v":
            yield "xv", {"cells": cells, "value": mark.mark.upper()}
        case "odd" | "even":
            yield mark.mark, {"cell": cells[0]}
        case "sandwich":
            is_row = mark.cells[1] - mark.cells[0] == 1
            outside = re.sub(*(("C1$", "C0") if is_row else ("^R1C", "R0C")), cells[0])
            yield "sandwichsum", {"cell": outside, "value": str(mark.sum)}


def fpuzzles_objection(puzzle: Puzzle) -> str | None:
    """Some rules share their keys, so the proof is to read the puzzle again."""
    again = read_fpuzzles(Place(""), DECODER.decode(json.dumps(_document(puzzle))), UNSAID)
    if isinstance(again, Sighting) and again.grid.rules.grid(again.grid.cells) == Grid.of(puzzle):
        return None
    return f"its keys cannot tell a {puzzle.kind} with these marks from another kind"


def write_fpuzzles(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    return (json.dumps(_document(puzzle), separators=(",", ":")) + "\n" for puzzle in puzzles)


def write_links(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    documents = write_fpuzzles(puzzles, None)
    return (LINK + quote(packed(each.rstrip()), safe="") + "\n" for each in documents)
