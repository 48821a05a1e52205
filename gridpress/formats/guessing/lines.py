"""Finds the grids that are written on one line, among whatever else is there.

Sixteen digits may as well be an id, and 36 cells a piece of a broken 9x9. So where nobody has
stated the size, a grid that is no 9x9 in digits must show by its clues that it is one.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from math import sqrt

from gridpress.formats.codecs.solo import GAME_ID, solo_grid
from gridpress.formats.entries import SIDES, UNSAID, WORD, Stated, advised
from gridpress.formats.findings import (
    CELLS,
    CLASSIC,
    CLASSIC_CELLS,
    DIGITS,
    SIDE,
    RawGrid,
    grid_of,
    spellings,
)
from gridpress.formats.guessing import samurai
from gridpress.formats.guessing.unread import has_upright_boxes
from gridpress.grading.grade import solution_count
from gridpress.puzzle.kinds import plain_kind

ROUNDED = RawGrid(
    "",
    "a spreadsheet rounded the digits to a number like 1.54E+80, and the puzzle cannot be "
    "recovered from this file; go back to the original, and open its columns as text",
)

_EXPONENT = re.compile(r"\d+(?:\.\d+E\+?|E\+)0?[5-8]\d", re.IGNORECASE)
# A number keeps 15 to 17 digits, and some programs write the rest out as zeros.
_ZERO_FILLED = re.compile(r"[1-9]\d{11,15}[1-9]0{50,68}(?:\.0+)?")
_HASH = re.compile(r"(?=.*[a-f])(?:[0-9a-f]{8})+|[0-9a-f]{8}-[0-9a-f-]{27}", re.IGNORECASE)
_DATES = re.compile(r"(?:[-.]*(?:(?:19|20)\d\d-\d\d-\d\d|\d\d?[-.]\d\d?[-.](?:19|20)\d\d))+")
_LARGER_GRID = re.compile(r"(?=.*\.)[.0-9A-G]{130,270}", re.IGNORECASE)
_IN_LETTERS = re.compile(r"(?=(?:.*?\.){20})(?=(?:.*?[^.]){17})[.\w]{81}")
PLAINLY_A_GRID = re.compile(r"(?![0-9]{13,17}0{64})[.0-9]{81}")
_MAY_BE_SHORT = re.compile(r"\d[Ee]|[:#%]")
"""A rounded number or a Solo id. Nothing else is much shorter than the smallest grid."""
_SHORTEST = len("1E+80")
_SMALLEST_GRID = 16
_NEAR = 2
"""Cells that a damaged grid may have lost or gained, and still be known by its size."""
# `:0000:x:.+4.7...:...`: a technique, its digits, and the cells, with `+` before a placed digit.
_HODOKU_RECORD = re.compile(r"^:\d{4}[^:]*:[^:]*:([\d.+]{81,162})(?::.*)?")
_HODOKU_CELLS = re.compile(r"(?<![\w.+])(?:\+[1-9]|[\d.]){81}(?![\w.+])")
_NINE_TO_A_CELL = re.compile(
    r"(?<![\w.])(?:[1.0][2.0][3.0][4.0][5.0][6.0][7.0][8.0][9.0]){81}(?![\w.])"
)
# SadMan's .sdx: a clue, a digit of the player's after `u`, or the candidates in order.
_SDX_CELL = re.compile(r"u[1-9]|1?2?3?4?5?6?7?8?9?")
_SDX_ROW = re.compile(r"[\s|]*(?:[u1-9]++[\s|]*){9}")


def find_grids(text: str, rules: Stated = UNSAID) -> list[RawGrid]:
    """Every grid in `text`, and everything that was clearly meant as one."""
    if len(text) < _SHORTEST or (len(text) < _SMALLEST_GRID - 2 and not _MAY_BE_SHORT.search(text)):
        return []
    if rules.symbols is None and PLAINLY_A_GRID.fullmatch(text):
        return [RawGrid(text.replace("0", "."), None, rules)]
    grids = []

    def take_game(game: re.Match[str]) -> str:
        if (grid := solo_grid(game, rules)) is None:
            return game[0]
        grids.append(grid)
        return " "

    text = clues_only(text)
    if ":" in text or "#" in text or "%" in text:
        text = GAME_ID.sub(take_game, text)
    words = WORD.findall(text)
    if len(text) >= samurai.SHORTEST and (samurais := samurai.samurais_in_words(words, rules)):
        grids += samurais
        words = [word for word in words if samurai.WIDTH < len(word) < samurai.SHORTEST]
    others = _grids_in_words(words, rules)
    if others and (rules.symbols or len(words) == 1 or len(words) >= others[0].side ** 2):
        return grids + others
    alone, taken = len(words) == 1, [len(grid.cells) for grid in others]
    long_words = (word for word in words if len(word) >= _SHORTEST and len(word) not in taken)
    classic = [grid for word in long_words if (grid := _grid_in_word(word, rules, alone))]
    grouped = _grouped(words, SIDE, UNSAID) if len(words) > 2 else ()
    classic += (grid_of(cells, rules) for cells in grouped if not _is_rule("".join(cells)))
    return grids + others + classic


def _grid_in_word(word: str, rules: Stated, alone: bool) -> RawGrid | None:
    if word[CELLS:] == ".0" and word[:CELLS].isdigit():
        word = word[:CELLS]
    if PLAINLY_A_GRID.fullmatch(word):
        return grid_of(word, rules)
    if _EXPONENT.fullmatch(word) or _ZERO_FILLED.fullmatch(word):
        return ROUNDED
    if len(word) == CELLS and len(set(word) - CLASSIC_CELLS) > 4 and _IN_LETTERS.fullmatch(word):
        other = advised("a puzzle in other symbols than digits", "list them with {@symbols}")
        return grid_of(word, rules) if rules.symbols else RawGrid(word, other)
    if len(word) < (_SMALLEST_GRID if alone else CELLS // 2) or _is_rule(word):
        return None
    strange = [symbol for symbol in word if symbol not in CLASSIC_CELLS]
    if len(word) < CELLS // 2:
        return None if strange or _DATES.fullmatch(word) else grid_of(word, rules)
    if strange and _LARGER_GRID.fullmatch(word):
        return RawGrid(word, f"{len(word)} cells that make no 12x12 (144) or 16x16 (256) puzzle")
    if len(word) == 144 and not strange:
        return RawGrid(word, advised("144 cells up to 9", "give {@kind} if it is a butterfly"))
    if _HASH.fullmatch(word) and abs(len(word) - CELLS) > 1:
        return None
    other_blank = len(set(strange)) <= 2 and len(set(word) & set(DIGITS)) > 4
    return grid_of(word, rules) if other_blank or len(strange) < len(word) / SIDE else None


def _is_rule(word: str) -> bool:
    """Whether the word is decoration, as a line of dashes is and the empty grid is not."""
    return word not in ("." * CELLS, "0" * CELLS) and set(word).isdisjoint(DIGITS)


def nearest_grid(cells: Sequence[str], rules: Stated) -> RawGrid:
    """Read cells on the word of whoever gave them. Their number tells the size."""
    side = min(rules.sides, key=lambda side: abs(side * side - len(cells)), default=SIDE)
    return grid_of(cells, rules, rules.shape or plain_kind(side * side) or CLASSIC)


def guessed_grid(cells: Sequence[str], rules: Stated, *, alone: bool) -> RawGrid | None:
    """The grid that the cells make, unless they are more likely something else.

    `alone` says that they have a line, a field or a block to themselves.
    """
    side, is_number = round(sqrt(len(cells))), "".join(cells).isdigit()
    missing = abs(side * side - len(cells))
    if missing and rules.side is None and (is_number or not alone or missing > _NEAR):
        return None
    grid = nearest_grid(cells, rules)
    if grid.cells.count("?") > (len(cells) // SIDE if rules.side or side >= SIDE else 0):
        return None
    if rules.side:
        return grid
    clues = set(grid.cells) - {".", "?"}
    if side not in rules.sides or len(clues) < min(side - 1, SIDE + 1):
        return None
    if side >= SIDE:
        # A long hash has a few zeros, and no other blank.
        is_hash = "".join(cells).isalnum() and grid.cells.count(".") < len(cells) // 5
        return None if is_hash and (grid.flaw or UNSAID.grid(grid.cells).clash()) else grid
    # Many pieces of a 9x9 obey the rules of a 4x4, and hardly any those of a 6x6.
    if grid.flaw or (doubt := _doubt(grid, sure=alone and not is_number and side > 4)) is None:
        return grid
    size = f"{len(cells)} cells, {CELLS} expected"
    return RawGrid(grid.cells, f"{size}; as a {side}x{side}, {doubt}") if alone else None


def _doubt(small: RawGrid, *, sure: bool) -> str | None:
    grid = UNSAID.grid(small.cells)
    if (reason := grid.clash()) or sure or small.complete:
        return None if has_upright_boxes(grid) else reason
    return None if solution_count(grid) == 1 else "it has no single solution"


def _grids_in_words(words: Sequence[str], rules: Stated) -> list[RawGrid]:
    """The grids of a line, each in one word, or in a word for each cell or row."""
    sides, lengths = _sought(rules.side, rules.sides, rules.symbols is not None)
    sized = (w for w in words if len(w) in lengths and (len(set(w)) > 1 or w[0] in ".0"))
    grids = [grid for w in sized if (grid := guessed_grid(w, rules, alone=len(words) == 1))]
    if grids or not words or (len(words) < min(SIDES) ** 2 and len(words[0]) != len(words)):
        return grids
    parts = (x for side in sides if side <= len(words) for x in _grouped(words, side, rules))
    found = (guessed_grid(x, rules, alone=len(x) in (len(words), len(words) ** 2)) for x in parts)
    return [*filter(None, found)]


@cache
def _sought(
    stated: int | None, sides: tuple[int, ...], with_classic: bool
) -> tuple[list[int], set[int]]:
    """The sizes to look for, and the lengths that a word may have, damaged or not."""
    ours = [side for side in sides if with_classic or side != SIDE]
    slack = stated // 2 if stated else _NEAR
    return ours, {side * side + more for side in ours for more in range(-slack, slack + 1)}


def _grouped(words: Sequence[str], side: int, rules: Stated) -> list[Sequence[str]]:
    """The cells of grids with separators between their cells or rows, or a 9x9's boxes or bands.

    The groups must be of one size, or a rating after 80 cells would pass for the last cell.
    """
    known, count = spellings(rules.symbols, side), side * side
    sizes = (1, 3, SIDE, 3 * SIDE) if side == SIDE else (1, side) if len(words) == side else (1,)
    wide = known if side != SIDE or rules.symbols else ()  # A cell may be a word, such as 12.
    groups = groupby(words, lambda x: 1 if x in wide else known.keys() >= set(x) and len(x))
    runs: list[Sequence[str]] = [[*x] if n == 1 else "".join(x) for n, x in groups if n in sizes]
    # Four 6x6 grids are one 12x12, so a small grid is never cut out of a longer run.
    whole = [run for run in runs if len(run) == count or (side >= SIDE and len(run) % count == 0)]
    parts = [run[start : start + count] for run in whole for start in range(0, len(run), count)]
    return [] if parts and _is_a_piece(count * len(parts), words) else parts


def _is_a_piece(cell_count: int, words: Sequence[str]) -> bool:
    """Whether a reading leaves more cells over than a number, a date and a rating explain."""
    cells = (word in CLASSIC_CELLS or (len(word) <= 2 and word.isdigit()) for word in words)
    return sum(cells) - cell_count >= SIDE


def clues_only(text: str) -> str:
    """A solving program's line, with `.` for candidates and for a digit that the player put."""
    if len(text) >= 9 * 81:
        text = _NINE_TO_A_CELL.sub(lambda cells: _blanked(re.findall(".{9}", cells[0])), text)
    if "+" in text or text.startswith(":"):
        text = _HODOKU_RECORD.sub(r"\1", text)
        text = _HODOKU_CELLS.sub(lambda cells: re.sub(r"\+\d", ".", cells[0]), text)
    if " " in text and _SDX_ROW.fullmatch(text):
        cells = text.replace("|", " ").split()
        if len(cells) == 9 < len("".join(cells)) and all(map(_SDX_CELL.fullmatch, cells)):
            return _blanked(cells)
    return text


def _blanked(cells: list[str]) -> str:
    return "".join(bare if len(bare := cell.strip(".0")) == 1 else "." for cell in cells)
