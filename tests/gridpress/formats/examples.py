"""Three puzzles, and ways to write and read them."""

import io
from pathlib import Path

from gridpress.formats.entries import Entry, ReadOptions, Refusal, Remark, stated
from gridpress.formats.reading import read_puzzles
from gridpress.puzzle.grid import to_text

SAMPLES = Path(__file__).with_name("samples")

A = "14..3..96......5....36..7489....4......3.5......1....7784..31....1......32..4..89"
B = "......4.9..9....52...3.6..8..5.62....2..1..6....47.5..5..7.4...38....2..7.2......"
C = ".671.8...4.....5...5..4..67.8.5.....6..3.4..1.....7.9.94..3..8...1.....6...6.193."
A_SOLVED = "147538296869427513253619748916274835472385961538196427784963152691852374325741689"
B_SOLVED = "617285439839147652254396718175862943423519867968473521591724386386951274742638195"
C_SOLVED = "267158349493276518158943267384519672679324851512867493946732185831495726725681934"
A_PLAYED = A_SOLVED[:20] + A[20:]
B_PLAYED = B_SOLVED[:20] + B[20:]


def with_empty(cells):
    """A proper puzzle that has no clue in these cells."""
    return "".join("." if cell in cells else digit for cell, digit in enumerate(A_SOLVED))


def empty_row(row):
    return with_empty([*range(9 * row, 9 * row + 9), 40, 50])


def empty_column(column):
    return with_empty([*range(column, 81, 9), 40, 50])


def rows(cells, between="", blank="."):
    return [
        between.join(blank if cell == "." else cell for cell in cells[start : start + 9])
        for start in range(0, len(cells), 9)
    ]


def block(cells, between="", blank="."):
    return "".join(row + "\n" for row in rows(cells, between, blank))


def banded(cells, gap="\n", between="", blank="."):
    lines = block(cells, between, blank).splitlines(keepends=True)
    return gap.join("".join(lines[start : start + 3]) for start in (0, 3, 6))


def matrix(cells, blank=0):
    return [[blank if cell == "." else int(cell) for cell in row] for row in rows(cells)]


class Reading:
    """All that the reader makes of a file named `f`."""

    def __init__(self, content, kind=None, regions=None, symbols=None, **choices):
        choices["rules"] = stated(kind, regions, symbols)
        data = content.encode() if isinstance(content, str) else content
        items = list(read_puzzles(io.BytesIO(data), "f", ReadOptions(**choices)))
        self.entries = [item for item in items if isinstance(item, Entry)]
        self.puzzles = [entry.grid.standard for entry in self.entries]
        self.answers = [entry.answer and to_text(entry.answer) for entry in self.entries]
        self.refusals = [str(item.problem) for item in items if isinstance(item, Refusal)]
        self.remarks = [str(item.problem) for item in items if isinstance(item, Remark)]


def puzzles_in(content, **choices):
    reading = Reading(content, **choices)
    assert reading.refusals == []
    return reading.puzzles


def refusal_of(content, kept=(), **choices):
    reading = Reading(content, **choices)
    assert reading.puzzles == list(kept)
    (refusal,) = reading.refusals
    return refusal
