"""Finds the grids that are written on one line, among whatever else is there."""

import re
from itertools import groupby

from gridpress.formats.codecs.candidates import clues_only
from gridpress.formats.codecs.solo import GAME_ID, solo_grid
from gridpress.formats.guessing import samurai
from gridpress.formats.guessing.sizes import grids_in_words, is_a_piece
from gridpress.formats.raw import CELLS, DIGITS, SIDE, SYMBOLS, RawGrid, grid_of
from gridpress.formats.stated import UNSAID, WORD, Stated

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
_PLAINLY_A_GRID = re.compile(r"(?![0-9]{13,17}0{64})[.0-9]{81}")
_MAY_BE_SHORT = re.compile(r"\d[Ee]|[:#%]")
"""A rounded number or a Solo id. Nothing else is much shorter than the smallest grid."""
_SHORTEST = len("1E+80")
_SMALLEST_GRID = 16
_GROUP_SIZES = (1, 3, SIDE, 3 * SIDE)


def find_grids(text: str, rules: Stated = UNSAID) -> list[RawGrid]:
    """Every grid in `text`, and everything that was clearly meant as one."""
    if len(text) < _SHORTEST or (len(text) < _SMALLEST_GRID - 2 and not _MAY_BE_SHORT.search(text)):
        return []
    if rules.symbols is None and _PLAINLY_A_GRID.fullmatch(text):
        return [RawGrid(text.replace("0", "."))]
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
    others = grids_in_words(words, rules)
    if others and (rules.symbols or len(words) == 1 or len(words) >= others[0].side ** 2):
        return grids + others
    alone, taken = len(words) == 1, [len(grid.cells) for grid in others]
    long_words = (word for word in words if len(word) >= _SHORTEST and len(word) not in taken)
    classic = [grid for word in long_words if (grid := _grid_in_word(word, alone))]
    classic += _grouped_grids(words) if len(words) > 2 else ()
    if rules.symbols:
        classic = [grid._replace(flaw=rules.misspelled) for grid in classic]
    return grids + others + classic


def _grid_in_word(word: str, alone: bool) -> RawGrid | None:
    if word[CELLS:] == ".0" and word[:CELLS].isdigit():
        word = word[:CELLS]
    if _PLAINLY_A_GRID.fullmatch(word):
        return RawGrid(word.replace("0", "."))
    if _EXPONENT.fullmatch(word) or _ZERO_FILLED.fullmatch(word):
        return ROUNDED
    if len(word) == CELLS and len(set(word) - SYMBOLS) > 4 and _IN_LETTERS.fullmatch(word):
        return RawGrid(word, "a puzzle in other symbols than digits; list them with `symbols`")
    if len(word) < (_SMALLEST_GRID if alone else CELLS // 2) or _is_rule(word):
        return None
    strange = [symbol for symbol in word if symbol not in SYMBOLS]
    if len(word) < CELLS // 2:
        return None if strange or _DATES.fullmatch(word) else grid_of(word)
    if strange and _LARGER_GRID.fullmatch(word):
        return RawGrid(word, f"{len(word)} cells that make no 12x12 (144) or 16x16 (256) puzzle")
    if _HASH.fullmatch(word) and abs(len(word) - CELLS) > 1:
        return None
    other_blank = len(set(strange)) <= 2 and len(set(word) & set(DIGITS)) > 4
    return grid_of(word) if other_blank or len(strange) < len(word) / SIDE else None


def _is_rule(word: str) -> bool:
    """Whether the word is decoration, as a line of dashes is and the empty grid is not."""
    return word not in ("." * CELLS, "0" * CELLS) and set(word).isdisjoint(DIGITS)


def _grouped_grids(words: list[str]) -> list[RawGrid]:
    """Grids with separators between their cells, boxes, rows or bands.

    The groups must be of one size, or a rating after 80 cells would pass for the last cell.
    """
    grids = []
    for size, group in groupby(words, lambda word: SYMBOLS.issuperset(word) and len(word)):
        if size in _GROUP_SIZES and len(cells := "".join(group)) % CELLS == 0:
            parts = (cells[start : start + CELLS] for start in range(0, len(cells), CELLS))
            grids += [grid_of(part) for part in parts if not _is_rule(part)]
    return [] if grids and is_a_piece(CELLS * len(grids), words) else grids
