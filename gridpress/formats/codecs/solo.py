"""Game ids of Simon Tatham's Solo, such as `3x3:1_4b3b9_6f5...`.

Before the colon stand the shape of a box and the rules. After it, a letter is a run of 1 to 26
blanks, a number is a clue, and `_` parts two clues. A jigsaw's walls follow a comma. So do those
of a killer's cages, and then their sums, which are written as clues in one cell of each cage.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from math import isqrt
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.entries import UNSAID, Stated, stated
from gridpress.formats.findings import CELLS, CLASSIC_CELLS, RawGrid, grid_of
from gridpress.puzzle.grid import to_text, to_values
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.record import Puzzle, in_pieces
from gridpress.puzzle.rules.jigsaw import boxes_of
from gridpress.puzzle.shapes import SHAPES

GAME_ID = re.compile(
    r"\b(?P<size>\d{1,2}x\d{1,2}|\d{1,2}(?=j))(?P<flags>[a-z][a-z0-9]{0,11})?"
    r"(?:(?::|%3A)(?P<cells>(?=\d*[a-z_])(?=\w{4}|\w+,[a-z_]{6})[a-z0-9_]+)(?![-.*\w])"
    r"(?:(?<=\w),(?P<walls>[a-z_]{20,}|(?=[a-z]*_)[a-z_]{6,})(?:,(?P<more>[a-z_]{6,})(?=,))?"
    r"(?:,(?P<sums>\w*\d[a-z_]\w*|[a-z]+\d\w*))?)?|#\d+$)"
)
SOLO_RULES = {"jigsaw": "j", "x": "x", "killer": "k"}
"""With their flags, in the order in which Solo writes them."""
_LONGEST_RUN = 26


def _prefix_of(kind: Kind) -> str:
    size = kind.digits if kind.has_regions else f"{kind.box_height}x{kind.box_width}"
    names = {rule.name for rule in kind.rules}
    return f"{size}" + "".join(flag for name, flag in SOLO_RULES.items() if name in names)


_KINDS = {
    _prefix_of(kind): kind
    for shape in SHAPES.values()
    for count in range(len(SOLO_RULES) + 1 if len(shape.grids) == 1 else 0)
    for rules in combinations(SOLO_RULES, count)
    if (kind := kind_named("+".join([shape.name, *rules])))
}


def _edges(side: int) -> list[tuple[int, int]]:
    """The cells on each side of every inner edge: upright ones by rows, then others by columns."""
    upright = [(cell, cell + 1) for cell in range(side**2) if (cell + 1) % side]
    above = (cell for column in range(side) for cell in range(column, side**2 - side, side))
    return upright + [(cell, cell + side) for cell in above]


def solo_grid(game: re.Match[str], options: Stated) -> RawGrid | None:
    """The grid of a match of `GAME_ID`, or None for a plain puzzle with a label like `9x9:`."""
    text, flags = game["cells"], game["flags"] or ""
    if text is None:
        return RawGrid("", "a Solo random seed holds no clues; use the game id, which has a colon")
    if "k" not in flags and len(text) == CELLS and CLASSIC_CELLS.issuperset(text):
        return None
    prefix = game["size"] + "".join(flag for flag in "jxk" if flag in flags)
    if (kind := _KINDS.get(prefix)) is None:
        return RawGrid("", f"a Solo id of type {prefix}, whose boxes are not supported")
    side = kind.digits
    clues = _numbers(text)
    if max(clues, default=0) > side or re.search(r"(?<!\d)0", text):
        return RawGrid("", f"a Solo id with a clue outside 1 to {side}")
    grid = grid_of(to_text(bytes(clues)), UNSAID, kind)
    try:
        return grid if grid.flaw else grid._replace(rules=options.joined(_rules(kind, game)))
    except RequestError as error:
        return grid._replace(flaw=error.problem)


def _rules(kind: Kind, game: re.Match[str]) -> Stated:
    regions = _walled_in(game["walls"] or "", kind) if kind.has_regions else None
    if not kind.has_cages:
        # An id cannot say "hyper", so a plain one leaves the kind to the user.
        return stated(None if kind.is_classic else kind.name, regions)
    labels = _walled_in(game["more" if regions else "walls"] or "", kind)
    sums = _numbers(game["sums"] or "")
    if len(sums) != kind.cell_count:
        raise RequestError("the Solo id of a killer puzzle whose sums are cut short or damaged")
    cages = []
    for cells in boxes_of(labels):
        given = [sums[cell] for cell in cells if sums[cell]]
        if len(given) != 1:
            raise RequestError(f"the cage at {kind.cell_name(cells[0])} has {len(given)} sums")
        cages.append({"sum": given[0], "cells": cells})
    return stated(kind.name, regions, cages=cages)


def _numbers(text: str) -> list[int]:
    """One for each cell, with 0 for a blank."""
    blanks = re.sub("[a-z]", lambda letter: "_0_" * _run_length(letter[0]), text)
    return [*map(int, re.findall("[0-9]{1,3}", blanks))]


def _run_length(letter: str) -> int:
    return 0 if letter == "_" else ord(letter) - ord("a") + 1


def _walled_in(walls: str, kind: Kind) -> str:
    """A label for each cell. A letter is a run of open edges and a wall; `z` is 25 and no wall."""
    edges = "".join(" " * 25 if each == "z" else " " * _run_length(each) + "|" for each in walls)
    if len(edges) != len(pairs := _edges(kind.side)) + 1:
        raise RequestError(f"the Solo id of a {kind.name} puzzle whose walls are cut short")
    labels = [chr(0x4E00 + cell) for cell in range(kind.cell_count)]
    for (one, other), edge in zip(pairs, edges, strict=False):
        if edge == " ":
            labels = [labels[one] if label == labels[other] else label for label in labels]
    return "".join(labels)


def write_solo(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    return (_game_id(puzzle) + "\n" for puzzle in puzzles)


def _game_id(puzzle: Puzzle) -> str:
    parts, cells = [_runs(to_values(puzzle.puzzle))], range(len(puzzle.puzzle))
    if puzzle.regions:
        parts.append(_walls(puzzle.regions))
    if puzzle.cages:
        first = {cell: cage["cells"][0] for cage in puzzle.cages for cell in cage["cells"]}
        sums = {cage["cells"][0]: cage["sum"] for cage in puzzle.cages}
        parts.append(_walls([first[cell] for cell in cells]))
        parts.append(_runs([sums.get(cell, 0) for cell in cells]))
    return f"{_prefix_of(kind_named(puzzle.kind))}:{','.join(parts)}"


def _runs(numbers: Sequence[int]) -> str:
    return "".join(
        "_".join(map(str, run)) if filled else _letters(len(list(run)), _LONGEST_RUN)
        for filled, run in groupby(numbers, bool)
    )


def _walls(labels: Sequence[Any]) -> str:
    pairs = _edges(isqrt(len(labels)))
    edges = "".join(" " if labels[one] == labels[other] else "|" for one, other in pairs)
    return "".join(_letters(len(run), _LONGEST_RUN - 1) if run else "_" for run in edges.split("|"))


def solo_objection(puzzle: Puzzle) -> str | None:
    if puzzle.cages is None:
        return None
    cages = [cage["cells"] for cage in puzzle.cages]
    if sum(map(len, cages)) < len(puzzle.puzzle):
        return "it has cells in no cage"
    if min(map(len, cages)) == 1:
        return "it has a cage of one cell"
    return "it has a cage in pieces" if in_pieces(puzzle) else None


def _letters(length: int, z_length: int) -> str:
    whole, rest = divmod(length - 1, z_length)
    return "z" * whole + chr(ord("a") + rest)
