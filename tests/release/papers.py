"""Papers whose files use every key between them. They ended long ago, so no clock matters."""

import json
import re
import tomllib

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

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
tips = true
notes = false
credit = true
answer = true
byline = true

[player]
check = true
hints = false
prize = true
count = false
color = "#b00020"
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
    "weekend.toml": """\
slug = "weekend"
name = "The Weekend"
start = 2024-03-02
end = 2024-03-31
every = 2
width = "10in"
height = "8in"
logo = "logo.svg"
printing_condition = "IFRA26"
formats = ["json", "pdf"]
file_name = "page-{date:%d%m%y}"
deliver_to = ["outgoing"]

[week]
sat = [{ level = "easy", kind = "killer" }, { level = "easy", kind = "samurai" }]

[month]
5 = { level = "easy", kind = "8x8", clues = "20-40", style = "plain" }
first-sun = [{ level = "easy", kind = "odd-even" }, { level = "easy", kind = "kropki" }]
last = { level = "easy", kind = "greater-than" }

[dates]
2024-03-14 = { level = "medium", pattern = "heart", steps = 1, rating = "1.7-2.5" }
2024-03-15 = { hardest = "x-wing", needs = "full-house", without = "uniqueness" }
""",
    "wochenblatt.toml": """\
slug = "wochenblatt"
name = "Wochenblatt"
language = "de"
follows = "courier"
days = ["thu"]
start = 2024-03-07
end = 2024-03-10
formats = ["json"]
deliver_to = "outgoing"
""",
    "encore.toml": """\
slug = "encore"
name = "Encore"
follows = "courier"
delay = 7
start = 2024-03-11
end = 2024-03-12
formats = ["json"]
deliver_to = "outgoing"
""",
    "variety.toml": """\
slug = "variety"
name = "Variety"
timezone = "UTC"
public = true
embargo = false
approval = true
numbering = "kind"
first_number = { killer = 310 }
previous = []
start = 2024-03-04
end = 2024-03-07
formats = ["json"]
deliver_to = "outgoing"

[week]
mon = ["easy", { level = "easy", kind = "killer" }]
tue = { level = "easy", word = ["TRIANGLES", "BIRDHOUSE"] }
wed = { level = "easy", kind = "arrow+thermo", prize = 3 }
thu = "easy"
""",
}
_COURSE = """\
name = "A Course"
title = "A Course in Sudoku"
isbn = "9780306406157"
paper = "cream"
level_names = { beginner = "Starter" }
cover = { scheme = "berry", blurb = "Short." }

[[page]]
title = "Welcome"
text = "Take a pencil."
picture = "picture.png"

[[section]]
kind = "4x4"
symbols = "shapes"
count = 4
per_page = 4

[[section]]
hardest = "x-wing"
count = 2
lesson = true
"""
_SERIES = """\
series = "Lantern Sudoku"
volume = 1
printer = "ingram"
spine = "0.1in"
trim = "7x10"
cover = { design = "classic" }
section = [
    { level = "easy", count = 1, word = "TRIANGLES" },
    { level = "easy", count = 1, prize = 3 },
]
"""
_MAGAZINE = """\
name = "A Magazine"
layout = "magazine"
pages = 24
page = [{ at = 9, title = "Our books", text = "Ask for the catalogue." }]
section = [
    { level = "beginner", count = 3, per_page = 1 },
    { level = "easy", kind = "6x6+killer", count = 1, per_page = 1 },
]
"""
_LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 2 2 0l2 2z"/></svg>'
_NOT_KEYS = {
    "issues",
    "assigned_through",
    "last_number",
    "followers",
    "skipped",
    "put_away",
    "unapproved",
}


def write_papers(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    _write_font(folder / "house.ttf")
    (folder / "logo.svg").write_text(_LOGO)


def write_books(folder):
    for name, text in {"course": _COURSE, "series": _SERIES, "magazine": _MAGAZINE}.items():
        (folder / f"{name}.toml").write_text(text)
    Image.new("L", (600, 600), "grey").save(folder / "picture.png")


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
    """The keys in records of `publication list` that no file has."""
    used = {key for text in FILES.values() for key in _keys(tomllib.loads(text))}
    return {key for record in shown for key in _keys(record)} - used - _NOT_KEYS


def _keys(value, path=""):
    if isinstance(value, list):
        for each in value:
            yield from _keys(each, path)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield re.sub(r"^(week|month|dates)\.[\w-]+\.", "SLOT.", path + name)
            yield from _keys(each, f"{path}{name}.")


def manifest_of(folder):
    return {
        each["file"]: each for each in json.loads((folder / "manifest.json").read_text())["files"]
    }
