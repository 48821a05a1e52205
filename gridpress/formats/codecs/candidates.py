"""The notations of solving programs, which give a solve in progress. Only the clues are kept."""

import re

# `:0000:x:.+4.7...:...`: a technique, its digits, and the cells, with `+` before a placed digit.
_HODOKU_RECORD = re.compile(r"^:\d{4}[^:]*:[^:]*:([\d.+]{81,162})(?::.*)?")
_HODOKU_CELLS = re.compile(r"(?<![\w.+])(?:\+[1-9]|[\d.]){81}(?![\w.+])")
_NINE_TO_A_CELL = re.compile(
    r"(?<![\w.])(?:[1.0][2.0][3.0][4.0][5.0][6.0][7.0][8.0][9.0]){81}(?![\w.])"
)
# SadMan's .sdx: a clue, a digit of the player's after `u`, or the candidates in order.
_SDX_CELL = re.compile(r"u[1-9]|1?2?3?4?5?6?7?8?9?")
_SDX_ROW = re.compile(r"[\s|]*(?:[u1-9]++[\s|]*){9}")


def clues_only(text: str) -> str:
    """The line with a `.` for each cell that holds candidates, or a digit that the player put."""
    if len(text) >= 9 * 81:
        text = _NINE_TO_A_CELL.sub(_single_candidates, text)
    if "+" in text or text.startswith(":"):
        text = _HODOKU_RECORD.sub(r"\1", text)
        text = _HODOKU_CELLS.sub(lambda cells: re.sub(r"\+\d", ".", cells[0]), text)
    if " " in text and _SDX_ROW.fullmatch(text):
        cells = text.replace("|", " ").split()
        if len(cells) == 9 < len("".join(cells)) and all(map(_SDX_CELL.fullmatch, cells)):
            return _blanked(cells)
    return text


def _single_candidates(found: re.Match[str]) -> str:
    return _blanked([cell.strip(".0") for cell in re.findall(".{9}", found[0])])


def _blanked(cells: list[str]) -> str:
    return "".join(cell if len(cell) == 1 else "." for cell in cells)
