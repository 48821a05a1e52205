"""Where the clues stand: the symmetries, and patterns that say exactly which cells are clues.

A pattern's mask has a character for each cell, row by row: `x` for a clue and `.` for none.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import combinations
from operator import itemgetter
from pathlib import Path

from gridpress.errors import RequestError, within
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import Kind, plain_kind

LONGEST_DRAWING = 10_000
_CLUES, _BLANKS = "x#*123456789abcdefg", ".0_·"
_IS_CLUE = bytes(value > 0 for value in range(256))
_ROW_OF_CELLS = re.compile(f"[-+=|/{_CLUES}{_BLANKS}]+")


Motion = Callable[[int, int, int], tuple[int, int]]
"""Where the cell at (row, column) goes, given the number of the last row."""
# From the strongest down, so that the first one that fits a pattern says the most about it.
SYMMETRIES: dict[str, tuple[Motion, ...]] = {
    "dihedral": (
        lambda row, column, last: (column, row),
        lambda row, column, last: (row, last - column),
    ),
    "rot90": (lambda row, column, last: (column, last - row),),
    "rot180": (lambda row, column, last: (last - row, last - column),),
    "mirror": (lambda row, column, last: (row, last - column),),
    "flip": (lambda row, column, last: (last - row, column),),
    "diagonal": (lambda row, column, last: (column, row),),
    "none": (),
}


def symmetry_named(name: str) -> str:
    wanted = str(name).strip().lower()
    if wanted not in SYMMETRIES:
        raise RequestError.unknown("symmetry", name, SYMMETRIES)
    return wanted


@cache
def images(symmetry: str, kind: Kind) -> tuple[tuple[int, ...], ...]:
    """Each way to move the grid that the symmetry has, as where every cell goes. One is to stay.

    Those that the shape does not have, as a twodoku has no quarter turn, are left out.
    """
    found = [kind.cells]
    for image in found:
        for motion in SYMMETRIES[symmetry]:
            moved = tuple(motion(*place, kind.side - 1) for place in image)
            if moved not in found:
                found.append(moved)
    fitting = (image for image in found if kind.cell_at.keys() == set(image))
    return tuple(tuple(map(kind.cell_at.__getitem__, image)) for image in fitting)


@cache
def symmetries_for(kind: Kind) -> tuple[str, ...]:
    """Those that its shape has, from the strongest down."""
    return tuple(
        name
        for name, motions in SYMMETRIES.items()
        if all(move(*at, kind.side - 1) in kind.cell_at for move in motions for at in kind.cells)
    )


@cache
def groups(symmetry: str, kind: Kind) -> tuple[tuple[int, ...], ...]:
    """The sets of cells that are all clues or all blank."""
    return tuple(
        sorted({tuple(sorted({*each})) for each in zip(*images(symmetry, kind), strict=True)})
    )


@cache
def clue_counts(symmetry: str, kind: Kind) -> frozenset[int]:
    """Every number of clues that a pattern with this symmetry can have."""
    counts = {0}
    for group in groups(symmetry, kind):
        counts |= {count + len(group) for count in counts}
    return frozenset(counts)


def symmetry_of(grid: Grid) -> str:
    """The strongest symmetry of the clues and, in a killer, of the cages too."""
    given = grid.values.translate(_IS_CLUE)
    cages = {frozenset(cage.cells) for cage in grid.constraints.cages}

    def keeps(image: tuple[int, ...]) -> bool:
        return bytes(itemgetter(*image)(given)) == given and all(
            frozenset(image[cell] for cell in cage) in cages for cage in cages
        )

    kind = grid.constraints.kind
    return next(name for name in symmetries_for(kind) if all(map(keeps, images(name, kind)[1:])))


@cache
def named_patterns() -> dict[str, str]:
    """Stored orders and slots hold these names, so a drawing must never change."""
    drawings = Path(__file__).with_name("patterns.txt").read_text("utf-8").split("\n\n")
    return {name: "".join(cells) for name, *cells in map(str.split, drawings)}


def read_pattern(given: object) -> str:
    """The pattern's name if it has one, or else its mask."""
    text = str(given).lower()
    if len(text) > LONGEST_DRAWING:
        raise RequestError(f"a pattern's drawing has at most {LONGEST_DRAWING:,} characters")
    if text.strip() in named_patterns():
        return text.strip()
    mask = _mask_drawn(text)
    if "x" not in mask or ("." not in mask and len(mask) < 16):
        raise RequestError(
            f"unknown pattern {str(given).strip()[:40]!r}; choose from "
            f"{', '.join(named_patterns())}, or draw one with x for a clue and . for none"
        )
    if plain_kind(len(mask)) is None:
        raise RequestError(f"the pattern has {len(mask)} cells, and a classic grid has 81")
    return next((name for name, each in named_patterns().items() if each == mask), mask)


def _mask_drawn(text: str) -> str:
    """From rows as people draw them: spaced, framed, under a title, or in a spreadsheet."""
    rows = [row for row in map(_without_separators, text.splitlines()) if row]
    cells = "".join(row for row in rows if _ROW_OF_CELLS.fullmatch(row))
    blanks = _BLANKS if set(cells) & set(_BLANKS) else "-"
    return "".join("x" if cell in _CLUES else "." for cell in cells if cell in _CLUES + blanks)


def _without_separators(line: str) -> str:
    if len(fields := re.split("[,;\t]", line.replace('"', ""))) > 3:
        line = "".join(field.strip() or "." for field in fields)
    return "".join(line.split())


def mask_of(pattern: str) -> str:
    return named_patterns().get(pattern, pattern)


def symmetries_of(mask: str, kind: Kind) -> list[str]:
    """From the strongest down."""
    return [
        name
        for name in SYMMETRIES
        if all(mask == "".join(mask[cell] for cell in image) for image in images(name, kind))
    ]


@within("pattern", place="")
def check_mask(mask: str, kind: Kind) -> None:
    """Refuse a mask on which no puzzle of this kind can be made."""
    if kind.meanings or len(kind.grids) > 1:
        raise RequestError(
            "{kind} puzzles cannot be made to a {@pattern}", code="no_patterns", kind=kind.name
        )
    if len(mask) != kind.cell_count:
        raise RequestError(
            "the pattern has {cells} cells, and a {kind} grid has {expected}",
            code="pattern_size",
            advice="give the {@kind} that it was drawn for",
            cells=len(mask),
            kind=kind.name,
            expected=kind.cell_count,
        )
    if "." not in mask:
        raise RequestError("the pattern has a clue in every cell, which leaves nothing to solve")
    if mask.count("x") < kind.fewest_clues:
        raise RequestError(
            f"the pattern has {mask.count('x')} clues, and no {kind.name} puzzle with fewer than "
            f"{kind.fewest_clues} has one solution"
        )
    if not kind.has_regions:
        _check_empty_lines(mask, kind)


def _check_empty_lines(mask: str, kind: Kind) -> None:
    houses = {frozenset(house.cells) for house in Constraints(kind).houses}
    side = range(kind.side)
    for word, lines in (
        ("rows", [kind.block(row, 0, 1, kind.side) for row in side]),
        ("columns", [kind.block(0, column, kind.side, 1) for column in side]),
    ):
        empty = [n for n in side if all(mask[cell] == "." for cell in lines[n])]
        for one, other in combinations(empty, 2):
            swap = dict(zip(lines[one] + lines[other], lines[other] + lines[one], strict=True))
            if all(frozenset(swap.get(cell, cell) for cell in each) in houses for each in houses):
                raise RequestError(
                    f"no puzzle with this pattern has one solution: {word} {one + 1} and "
                    f"{other + 1} have no clue and cross the same boxes, so they could change "
                    "places; give one of them a clue"
                )
