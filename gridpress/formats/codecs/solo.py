"""Game ids of Simon Tatham's Solo, such as `3x3:1_4b3b9_6f5...`.

Before the colon stand the shape of a box and the rules. After it, a letter is a run of 1 to 26
blanks, a number is a clue, and `_` parts two clues. A jigsaw's walls follow a comma.
"""

import re
from itertools import groupby

from gridpress.errors import RequestError
from gridpress.formats.codecs.codec import Codec
from gridpress.formats.raw import CELLS, SIDE, SYMBOLS, RawGrid
from gridpress.formats.stated import Stated
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import SYMBOLS as STANDARD

GAME_ID = re.compile(
    r"\b(?P<size>\d{1,2}x\d{1,2}|\d{1,2}(?=j))(?P<flags>[a-z][a-z0-9]{0,11})?"
    r"(?:(?::|%3A)(?P<cells>(?=\d*[a-z_])[a-z0-9_]{4,})(?![-.*\w])"
    r"(?:(?<=\w),(?P<walls>[a-z_]{20,}))?|#\d+$)"
)
PREFIXES = {
    "classic": "3x3",
    "4x4": "2x2",
    "6x6": "2x3",
    "12x12": "3x4",
    "16x16": "4x4",
    "x": "3x3x",
    "jigsaw": "9j",
}
_KINDS = {prefix: kind for kind, prefix in PREFIXES.items()}
_LONGEST_RUN = 26
# The cells on each side of every inner edge: the upright edges by rows, then the others by columns.
_EDGES = [(cell, cell + 1) for cell in range(CELLS) if (cell + 1) % SIDE] + [
    (cell, cell + SIDE) for column in range(SIDE) for cell in range(column, CELLS - SIDE, SIDE)
]


def solo_grid(game: re.Match[str], options: Stated) -> RawGrid | None:
    """The grid of a match of `GAME_ID`, or None for a plain puzzle with a label like `9x9:`."""
    text, flags = game["cells"], game["flags"] or ""
    if "k" in flags:
        return RawGrid("", "the Solo id of a killer puzzle, whose rules Gridpress does not have")
    if text is None:
        return RawGrid("", "a Solo random seed holds no clues; use the game id, which has a colon")
    if len(text) == CELLS and SYMBOLS.issuperset(text):
        return None
    prefix = game["size"] + "".join(flag for flag in "jx" if flag in flags)
    if (kind := _KINDS.get(prefix)) is None:
        return RawGrid("", f"a Solo id of type {prefix}; Gridpress reads {', '.join(_KINDS)}")
    side = KINDS[kind].digits
    if any(not 1 <= int(number[:3]) <= side for number in re.findall(r"\d+", text)):
        return RawGrid("", f"a Solo id with a clue outside 1 to {side}")
    cells = "".join(
        STANDARD[int(token) - 1] if token.isdigit() else "." * _run_length(token)
        for token in re.findall(r"\d{1,3}|[a-z]", text)
    )
    if len(cells) != side * side:
        return RawGrid(cells, f"{len(cells)} cells, {side * side} expected")
    try:
        regions = _regions(game["walls"] or "") if KINDS[kind].has_regions else None
        # An id cannot say "hyper", so a plain one leaves the kind to the user.
        said = Stated.parse(None if kind == "classic" else kind, regions)
        return RawGrid(cells, None, options.joined(said))
    except RequestError as error:
        return RawGrid(cells, str(error))


def _run_length(letter: str) -> int:
    return 0 if letter == "_" else ord(letter) - ord("a") + 1


def _regions(walls: str) -> str:
    """Each letter is a run of open edges and then a wall; `z` is 25 with no wall."""
    edges = "".join(" " * 25 if each == "z" else " " * _run_length(each) + "|" for each in walls)
    if len(edges) != len(_EDGES) + 1:
        raise RequestError("the Solo id of a jigsaw puzzle whose walls are cut short or damaged")
    labels = [chr(0x100 + cell) for cell in range(CELLS)]
    for (one, other), edge in zip(_EDGES, edges, strict=False):
        if edge == " ":
            labels = [labels[one] if label == labels[other] else label for label in labels]
    return "".join(labels)


def _game_id(puzzle: Puzzle) -> str:
    parts = []
    for blank, run in groupby(puzzle.puzzle, lambda cell: cell == "."):
        cells = list(run)
        if blank:
            parts.append(_letters(len(cells), _LONGEST_RUN))
        else:
            parts.append("_".join(str(STANDARD.index(cell) + 1) for cell in cells))
    game = f"{PREFIXES[puzzle.kind]}:{''.join(parts)}"
    if (regions := puzzle.regions) is None:
        return game
    edges = "".join(" " if regions[one] == regions[other] else "|" for one, other in _EDGES)
    runs = (_letters(len(run), _LONGEST_RUN - 1) if run else "_" for run in edges.split("|"))
    return f"{game},{''.join(runs)}"


def _letters(length: int, z_length: int) -> str:
    whole, rest = divmod(length - 1, z_length)
    return "z" * whole + chr(ord("a") + rest)


SOLO = Codec(
    "solo", lambda puzzles, _: (_game_id(p) + "\n" for p in puzzles), PREFIXES, has_symbols=False
)
