"""f-puzzles, JSudoku, SumoCue and puzz.link, and cages by row and column."""

import json
import random
from pathlib import Path
from urllib.parse import unquote

import pytest

import gridpress
from gridpress.errors import RequestError
from gridpress.formats.codecs.fpuzzles import LINK
from gridpress.formats.codecs.links import UNPACKED_LINK
from gridpress.formats.codecs.lz_string import packed, unpacked
from gridpress.grading.grade import only_solution
from gridpress.puzzle.grid import Grid
from tests.gridpress.formats.examples import A_SOLVED, B_SOLVED, A, Reading, matrix, refusal_of
from tests.gridpress.formats.test_kinds import example, facts, written
from tests.gridpress.formats.test_reading import mutated

FILES = Path(__file__).with_name("setters")
KILLER = "671354289834219756952768314348172695715896432269435871526987143197643528483521967"
JIGSAW = "435972618958416327627538941794681253186324795213759486861293574372845169549167832"
CLASSIC = "697218345245936187318574296561342978423897651789651423132485769874169532956723814"
EXPECTED = {
    "cages-row-col.json": ("killer", KILLER),
    "fpuzzles-killer.json": ("killer", KILLER),
    "fpuzzles-link.txt": ("killer", KILLER),
    "jsudoku-killer.txt": ("killer", KILLER),
    "sumocue-jigsaw.txt": ("jigsaw", JIGSAW),
    "puzzlink.txt": ("classic", CLASSIC),
}
PAIR = {"cells": ["R1C3", "R1C4"]}


def fpuzzles(puzzle=A, **keys):
    grid = [[{"value": x, "given": True} if x else {} for x in row] for row in matrix(puzzle)]
    return json.dumps({"size": 9, "grid": grid} | keys)


def read(text, **options):
    reading = Reading(text, **options)
    assert reading.refusals == []
    return reading.entries[0].grid


@pytest.mark.parametrize("name", EXPECTED)
def test_a_reported_file_gives_its_puzzle_typed_or_saved(name, cli):
    text, (kind, solution) = (FILES / name).read_text(), EXPECTED[name]
    grid = read(f"# From Ann\n{text}" if name.endswith("txt") else text)
    assert (grid.kind, only_solution(grid).standard) == (kind, solution)
    assert cli("solve", text.strip()).stdout == f"{solution}\n"


@pytest.mark.parametrize("name", EXPECTED)
def test_damage_raises_nothing_foreign(name):
    chance, data = random.Random(name), (FILES / name).read_bytes()
    for _ in range(60):
        reading = Reading(mutated(data, chance))
        assert reading.entries or reading.refusals


def test_a_link_is_packed_as_lz_string_does_it():
    data = unquote((FILES / "fpuzzles-link.txt").read_text().strip().partition("load=")[2])
    assert packed(unpacked(data, UNPACKED_LINK))[:-4] == data.rstrip("=")[: len(data) - 4]
    chance = random.Random(1)
    for text in ("".join(chance.choices("ab{}", k=length)) for length in range(1, 200)):
        assert unpacked(packed(text), 200) == text


def test_a_link_is_read_however_it_was_passed_on():
    data = packed(fpuzzles())
    for link in (
        f"https://www.f-puzzles.com/?load={data.replace('+', ' ')}",
        f"sudokupad.app/fpuz{data}?setting-nogrid=1",
        f"https://app.crackingthecryptic.com/sudoku/?puzzleid=fpuzzles{data}",
    ):
        assert read(link).standard == A
    assert "cut short" in refusal_of(LINK + data[:-20])
    assert "holds no f-puzzles puzzle" in refusal_of(LINK + packed('{"a": 1}'))


def test_what_a_link_unpacks_to_has_a_cap():
    bomb = packed("a" * (UNPACKED_LINK + 1))
    assert len(bomb) < 2000 and "unpacks to more than 200,000" in refusal_of(LINK + bomb)


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"diagonal+": True, "diagonal-": True, "antiknight": False}, "x"),
        ({"nonconsecutive": True}, "non-consecutive"),
        ({"nonconsecutive": True, "difference": [PAIR]}, "consecutive"),
        ({"nonconsecutive": True, "negative": ["ratio"]}, "kropki"),
        ({"difference": [PAIR | {"value": "1"}]}, "kropki-pairs"),
        ({"negative": ["xv"], "antiking": True}, "anti-king+xv"),
        ({"sandwichsum": [{"cell": x, "value": "0"} for x in ("R0C7", "R10C7")]}, "sandwich"),
        ({"ruleset": "Normal Sudoku rules apply\n", "disabledlogic": ["aic"]}, "classic"),
    ],
)
def test_the_keys_tell_the_kind(keys, kind):
    assert read(fpuzzles(**keys)).kind == kind


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"renban": [{"lines": [["R1C1", "R1C2"]]}]}, "'renban', and Gridpress lacks"),
        ({"line": [{"lines": [["R1C1", "R1C2"]]}]}, "a drawing, 'line'"),
        ({"text": [PAIR | {"value": "7"}]}, "a drawing, 'text'"),
        ({"diagonal+": True}, "one diagonal"),
        ({"killercage": [PAIR]}, "a cage with no sum"),
        ({"extraregion": [PAIR]}, "extra regions"),
        ({"difference": [PAIR | {"value": "2"}]}, "a white dot with the value 2"),
        ({"negative": ["ratio"]}, "dots of one colour"),
        ({"nonconsecutive": True, "ratio": [PAIR]}, "dots of one colour"),
        ({"arrow": [PAIR | {"lines": [["R1C4", "R2C4"]]}]}, "several digits"),
        ({"arrow": [{"cells": ["R1C3"], "lines": []}]}, "no arrow"),
        ({"thermometer": [{"lines": [["R1C1", "R1C10"]]}]}, "R1C10, which is outside"),
        ({"thermometer": [7]}, "damaged"),
        ({"size": 7}, "7x7 grid"),
        ({"solution": [*B_SOLVED]}, "stated solution does not fit"),
        ({"solution": [*A_SOLVED], "antiknight": True}, "a knight's move apart"),
    ],
)
def test_what_is_not_read_refuses_the_puzzle(keys, cause):
    assert cause in refusal_of(fpuzzles(**keys))


def test_prose_is_passed_over_only_if_the_keys_alone_lead_to_the_stated_solution():
    prose = {"ruleset": "Normal sudoku rules apply. No two primes may touch."}
    assert "says 'No two primes may touch.'" in refusal_of(fpuzzles(**prose))
    assert read(fpuzzles(**prose), kind="classic").standard == A
    assert read(fpuzzles(**prose, solution=[*map(int, A_SOLVED)])).standard == A
    assert "may be a rule" in refusal_of(fpuzzles("." * 9 + A[9:], **prose, solution=[*A_SOLVED]))
    assert "coloured cells" in refusal_of(fpuzzles().replace("{}", '{"c": "#FFA0A0"}', 1))
    assert read(fpuzzles().replace("{}", '{"value": 7}', 1)).standard == A


def test_rules_that_share_their_keys_are_not_written():
    marks = [{"mark": "black", "cells": [0, 9]}]
    puzzle = example("non-consecutive")
    both = type(puzzle)(**puzzle.as_dict() | {"kind": "kropki+non-consecutive", "marks": marks})
    with pytest.raises(RequestError, match="cannot tell a kropki"):
        written("fpuzzles", [both])


def test_other_strings():
    jsudoku = (FILES / "jsudoku-killer.txt").read_text()
    assert read(jsudoku.replace("::", ":d:")).kind == "killer+x"
    assert "80 cells" in refusal_of(jsudoku.replace("3584:", "", 1))
    assert "no killer" in refusal_of(jsudoku.replace(":k:", ":p:"))
    killer = example("killer")
    cells = {
        cell: f"+{cage['cells'][0]}" if place else f"={cage['sum']}"
        for cage in killer.cages
        for place, cell in enumerate(cage["cells"])
    }
    sumo = "SumoCueV1" + "".join(f"{cells[n]}J{n // 27 * 3 + n % 9 // 3}" for n in range(81))
    assert read(sumo).constraints == Grid.of(killer).constraints
    assert "not read" in refusal_of(sumo + "D")
    assert read("http://pzv.jp/p.html?sudoku/4/4/g1j2h3j3g").standard == ".1....2..3....3."
    assert "no plain sudoku" in refusal_of("https://puzz.link/p?nurikabe/9/9/h7h8g")


@pytest.mark.parametrize(
    "spell",
    [
        lambda row, column: {"Row": row + 1, "Column": column + 1},
        lambda row, column: [row, column],
        lambda row, column: f"R{row + 1}C{column + 1}",
    ],
)
def test_cages_by_row_and_column(spell):
    for puzzle, side in ((example("killer"), 9), (example("6x6+killer"), 6)):
        cages = [
            {"value": cage["sum"], "cells": [spell(*divmod(x, side)) for x in cage["cells"]]}
            for cage in puzzle.cages
        ]
        record = json.dumps({"puzzle": puzzle.puzzle, "cages": cages})
        assert facts(Reading(record).entries) == facts([puzzle])


def test_cages_away_from_the_edge_do_not_show_how_they_count():
    cages = [{"sum": 9, "cells": [[1, 1], [1, 2]]}]
    assert "from 0 or from 1" in refusal_of(json.dumps({"cages": cages}))


def test_a_combination_may_come_from_several_sources():
    puzzle = example("jigsaw+killer")
    record = json.dumps({"puzzle": puzzle.puzzle, "cages": puzzle.cages})
    assert read(record, kind="killer jigsaw", regions=puzzle.regions) == Grid.of(puzzle)
    lines = f"# regions: {puzzle.regions}\n# cages: {json.dumps(puzzle.cages)}\n{puzzle.puzzle}"
    assert read(lines) == Grid.of(puzzle)
    assert read(f'{{"variant": "Anti-King Diagonal", "grid": "{A}"}}').kind == "anti-king+x"


def test_a_butterfly_needs_its_kind_and_a_twodoku_does_not():
    butterfly, twodoku = example("butterfly").puzzle, example("twodoku").puzzle
    assert "`kind` if it is a butterfly" in refusal_of(butterfly)
    rows = [butterfly[at : at + 12] for at in range(0, 144, 12)]
    for text in (butterfly, "\n".join(rows), json.dumps(rows)):
        assert read(text, kind="butterfly").standard == butterfly
    assert gridpress.solve(read(twodoku).standard) == example("twodoku").solution
