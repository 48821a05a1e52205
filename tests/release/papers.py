"""Two papers whose files use every key between them. They ended long ago, so no clock matters."""

import json
import re
import tomllib

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

CLASSIC = ".....342.98.627.532.3.54.7.5.1.7.36.6..9.5..4.98.3.5.7.4.58.6.285.369.41.167....."
JIGSAW = {
    "puzzle": "8.739.41.....4176........8.......87....8.9....81.......3........9872.....15.386.7",
    "regions": "112233333411222333411122223441555666441555666447555686477799986777799888799998888",
}
_IN_LETTERS = JIGSAW["puzzle"].translate(str.maketrans("123456789", "TRIANGLES"))
_LETTERED_JIGSAW = (
    f'puzzle = "{_IN_LETTERS}", kind = "jigsaw", '
    f'regions = "{JIGSAW["regions"]}", symbols = "TRIANGLES"'
)

FILES = {
    "courier.toml": f"""\
slug = "courier"
name = "The Courier"
timezone = "Europe/London"
public = true
start = 2024-03-04
end = 2024-03-10
skip = [2024-03-08]
first_number = 500
previous = [
    "{CLASSIC}",
    {{ {_LETTERED_JIGSAW} }},
]
language = "en-GB"
width = "83mm"
title = "Number Place"
credit = "Courier Puzzles"
rules = {{ classic = "Put {{symbols}} in every row, column and box." }}
answer_file = true
formats = ["json"]
deliver_to = "outgoing"
days_ahead = 3

[week]
mon = "easy"
tue = {{ level = "easy", symmetry = "rot180", minutes = "1-60", symbols = "letters" }}
wed = {{ level = "easy", kind = "jigsaw" }}
thu = "medium"
fri = "easy"
sat = ["easy", {{ level = "easy", kind = "6x6", symbols = ["a", "b", "c", "d", "e", "f"] }}]
sun = "easy"

[level_names]
easy = "Gentle"

[show]
name = true
title = true
number = true
date = true
level = true
stars = false
grid = true
rules = true
credit = true
answer = true

[player]
check = true
hints = false
""",
    "echo.toml": """\
slug = "echo"
name = "The Echo"
follows = "courier"
start = 2024-03-05
end = 2024-03-09
skip = [2024-03-08]
font = "house.ttf"
bold_font = "house.ttf"
formats = ["json", "txt"]
deliver_to = "outgoing"
""",
}
_NOT_KEYS = {"issues", "assigned_through", "last_number", "followers", "skipped"}


def write_papers(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    _write_font(folder / "house.ttf")


def _write_font(path):
    """A small font of the paper's own, in which every character is a block."""
    pen = TTGlyphPen(None)
    pen.moveTo((50, 0))
    for corner in ((50, 700), (450, 700), (450, 0)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "block"], pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    characters = [*range(0x20, 0x7F), *range(0xA0, 0x100), *range(0x2010, 0x2028)]
    font.setupCharacterMap(dict.fromkeys(characters, "block"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 50)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "House", "styleName": "Regular", "psName": "House"})
    font.setupOS2(sCapHeight=700, fsType=0)
    font.setupPost()
    font.save(path)


def unused_keys(shown):
    """The keys in records of `publication list` that neither file has."""
    used = {key for text in FILES.values() for key in _keys(tomllib.loads(text))}
    return {key for record in shown for key in _keys(record)} - used - _NOT_KEYS


def _keys(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from _keys(each, path)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield re.sub(r"^week\.\w+\.", "week.DAY.", path + name)
            yield from _keys(each, f"{path}{name}.")


def manifest_of(folder):
    return {
        each["file"]: each for each in json.loads((folder / "manifest.json").read_text())["files"]
    }
