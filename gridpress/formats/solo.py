"""Game ids of Simon Tatham's Solo, such as `3x3:1_4b3b9_6f5...`.

Before the colon stand the size and the rules. After it, a letter is a run of 1 to 26 blanks, a
number is a clue, and `_` parts two clues.
"""

import re

from gridpress.formats.grids import CELLS, ONLY_CLASSIC, SYMBOLS, Grid, grid_of

GAME_ID = re.compile(
    r"\b(?P<size>\d{1,2}x\d{1,2}|\d{1,2}(?=j))(?P<flags>[a-z][a-z0-9]{0,11})?"
    r"(?:(?::|%3A)(?P<cells>(?=\d*[a-z_])[a-z0-9_]{4,})(?![-.*\w])[\w,]*|#\d+$)"
)
_RULES = {"x": "an X", "j": "a jigsaw", "k": "a killer"}


def solo_grid(game: re.Match[str]) -> Grid | None:
    """The grid of a match of `GAME_ID`, or None for a plain puzzle with a label like `9x9:`."""
    text = game["cells"]
    for flag, rules in _RULES.items():
        if flag in (game["flags"] or ""):
            return Grid("", f"the Solo id of {rules} puzzle; {ONLY_CLASSIC}")
    if text is None:
        return Grid("", "a Solo random seed holds no clues; use the game id, which has a colon")
    if len(text) == CELLS and SYMBOLS.issuperset(text):
        return None
    if game["size"] != "3x3":
        return Grid("", f"the Solo id of a puzzle with {game['size']} boxes; {ONLY_CLASSIC}")
    if re.search(r"\d\d|0", text):
        return Grid("", "a Solo id with a clue outside 1 to 9")
    runs = re.sub("[a-z]", lambda letter: "." * (ord(letter[0]) - ord("a") + 1), text)
    return grid_of(runs.replace("_", ""))
