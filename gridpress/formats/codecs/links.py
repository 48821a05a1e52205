"""The links and strings in which setters' tools pass a puzzle on. Each is a line of its own."""

import re

from gridpress.formats.entries import Place, Refusal

_FORMS = {
    "an f-puzzles link": r"\S{0,40}(?:f-puzzles\.com/\?|/fpuz)",
    "a SudokuPad link": r"\S{0,40}(?:sudokupad\.app|crackingthecryptic\.com)/\S",
    "a puzz.link or Penpa link": r"\S{0,40}(?:(?:puzz\.link|pzv\.jp)/p|/penpa-edit/)",
    "a JSudoku string": r"\dx\d:\w?:\w:\d+:",
    "a SumoCue string": "SumoCueV",
    "a killer in the short form with arrows": r"(?=\w*[<>^])[\w<>^]{81}$",
}
_ANY_FORM = re.compile("|".join(f"({each})" for each in _FORMS.values()))


def read_link(place: Place, text: str) -> Refusal | None:
    """None if the line is in none of these forms."""
    if (found := _ANY_FORM.match(text.strip())) is None:
        return None
    what = [*_FORMS][(found.lastindex or 0) - 1]
    return Refusal(place, f"{what}, which is not read; give the puzzle as JSON, ipuz or a Solo id")
