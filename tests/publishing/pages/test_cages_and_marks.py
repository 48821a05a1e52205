"""Killer, samurai and the marked kinds, read back from the files that a paper gets."""

import json
import re

import pytest

import gridpress
from app.actions.downloads import write_proof
from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from models.stock.puzzles import store_puzzles
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import Text
from publishing.pages.artwork import UnfitForPrintError
from publishing.pages.layout.grid import draw_grid
from publishing.pages.layout.plain_text import plain_grid
from publishing.settings.previous import Previous
from publishing.settings.schedule import Week
from tests.newsroom import MONDAY, OLD_ANSWER, OLD_PUZZLE, assert_continuous, march
from tests.pictures import pdf_text, rasterise, run_tool

NEW_KINDS = ["killer", "samurai", "odd-even", "greater-than", "kropki", "8x8"]
IN_PIECES = [{"sum": int(OLD_ANSWER[0]) + int(OLD_ANSWER[2]), "cells": [0, 2]}]


def slot(kind, **keys):
    return {"level": "beginner", "kind": kind, **keys}


class Picture:
    """A grid as a file shows it. Places are in cells."""

    def __init__(self, kind, extension, folder):
        self.grid = Grid.blank(kind)
        page = draw_grid(self.grid, 234, standard_typeface().medium)
        (path := folder / f"grid.{extension}").write_bytes(WRITERS[extension](page, ""))
        self.ink = rasterise(path)

    def share(self, x, y, across, down):
        frame = len(self.ink) / 117
        cell = (len(self.ink) - frame) / self.grid.constraints.side
        top, bottom, left, right = (
            round(frame / 2 + cell * at) for at in (y - down, y + down, x - across, x + across)
        )
        return self.ink[top:bottom, left:right].mean()

    def edges(self):
        """Each two neighbours, the middle of their edge, and the way from one to the other."""
        kind = self.grid.constraints.kind
        for one, other in kind.neighbours:
            (row, column), (to_row, to_column) = kind.cells[one], kind.cells[other]
            middle = (column + to_column + 1) / 2, (row + to_row + 1) / 2
            yield (one, other), *middle, to_column - column, to_row - row


@pytest.mark.parametrize("extension", WRITERS)
def test_cages_dots_and_signs_read_back_from_every_format(extension, tmp_path):
    killer = Picture("killer", extension, tmp_path)
    cage_of = {cell: cage for cage in killer.grid.constraints.cages for cell in cage.cells}
    for (one, other), x, y, dx, dy in killer.edges():
        # Clear of the sums: on the earlier cell's side, past the middle of the edge.
        at = x - 0.11 * dx + 0.2 * dy, y - 0.11 * dy + 0.2 * dx
        dashes = killer.share(*at, 0.03 + 0.1 * dy, 0.03 + 0.1 * dx)
        assert (dashes > 0) == (cage_of[one] != cage_of[other])
        assert dashes < 0.35

    kropki, found = Picture("kropki", extension, tmp_path), []
    for pair, x, y, dx, dy in kropki.edges():
        if kropki.share(x + 0.11 * dx, y + 0.11 * dy, 0.02, 0.02):
            found.append((pair, {0: "white", 1: "black"}[kropki.share(x, y, 0.05, 0.05)]))
    assert found == [mark[:2] for mark in kropki.grid.constraints.marks]

    signs, found = Picture("greater-than", extension, tmp_path), []
    for pair, x, y, dx, dy in signs.edges():
        for way in (1, -1):
            if signs.share(x + 0.08 * dx * way, y + 0.08 * dy * way, 0.01, 0.01) > 0.5:
                found.append((pair[::way], "greater"))
    assert sorted(found) == [mark[:2] for mark in signs.grid.constraints.marks]


def test_thermos_and_bars_read_back_from_a_plate(tmp_path):
    thermo = Picture("thermo", "tiff", tmp_path)
    lines = [mark.cells for mark in thermo.grid.constraints.marks]
    greys = [thermo.share(cell % 9 + 0.5, cell // 9 + 0.5, 0.1, 0.1) for cell in range(81)]
    assert {cell for cell in range(81) if 0.1 < greys[cell] < 0.5} == set().union(*lines)
    bars = Picture("consecutive", "tiff", tmp_path)
    found = [pair for pair, x, y, _, _ in bars.edges() if not bars.share(x, y, 0.04, 0.04)]
    assert found == [mark.cells for mark in bars.grid.constraints.marks]


def test_a_sandwichs_sums_stand_beside_their_lines_and_within_the_width():
    grid, font = Grid.blank("sandwich"), standard_typeface().medium
    marks = draw_grid(grid, 234, font).marks
    (left, top), _, (right, _), _ = next(x for x in marks if getattr(x, "closed", 0)).points
    cell, sums = (right - left) / 9, {}
    for text in (mark for mark in marks if isinstance(mark, Text)):
        assert text.x >= 0 and text.y - text.size * font.extent("8")[1] >= 0
        middle = text.x + font.width(text.text, text.size) / 2
        sums[(text.y - top) // cell, (middle - left) // cell] = int(text.text)
    assert right < 234 and sums == {
        (cells[0] // 9, -1) if cells[1] - cells[0] == 1 else (-1, cells[0]): total
        for cells, _, total in grid.constraints.marks
    }


def test_plain_text_lists_what_it_cannot_draw():
    marks = [{"mark": "thermo", "cells": [10, 0]}, {"mark": "x", "cells": [0, 1]}]
    marks += [
        {"mark": "white", "cells": [0, 1]},
        {"mark": "sandwich", "cells": [*range(9)], "sum": 0},
    ]
    text = plain_grid(Grid.read("." * 81, marks=marks))
    assert text.startswith(". X .")
    assert text.endswith("white: r1c1 r1c2\nsandwich 0: r1c1-r1c9\nthermo: r2c2 r1c1")


def test_a_week_of_them_with_its_answers_and_its_proof(newsroom):
    newsroom.add(week=dict(zip(Week.model_fields, map(slot, NEW_KINDS), strict=False)))
    records = newsroom.daily(MONDAY, march(8), formats=["pdf", "txt"])
    assert [record["kind"] for record in records] == [*NEW_KINDS, "killer"]
    assert_continuous(records)
    pages = [newsroom.out / f"gazette-{record['date']}.pdf" for record in records]
    for record, page, after in zip(records, pages, pages[1:], strict=False):
        sums = "".join(str(cage["sum"]) for cage in record.get("cages") or ())
        assert sums + record["puzzle"].replace(".", "") in pdf_text(page)[0].replace(" ", "")
        assert record["solution"] in pdf_text(after)[0].replace(" ", "")
    for line in run_tool("gs", "-q", "-sDEVICE=inkcov", "-o", "-", *pages).splitlines():
        assert [float(share) for share in line.split()[:3]] == [0, 0, 0]
    cages = re.findall(r"(\d+) = (.*)", pages[0].with_suffix(".txt").read_text())
    assert [(int(total), cells.count("r")) for total, cells in cages] == [
        (cage["sum"], len(cage["cells"])) for cage in records[0]["cages"]
    ]
    assert " = " not in pages[1].with_suffix(".txt").read_text()

    proof = newsroom.folder / "proof.pdf"
    write_proof(newsroom.call, "gazette", "2027-03", proof)
    assert "Thu 4 4 greater-than Beginner" in pdf_text(proof)[0]

    # The clues still agree with the stored answer, but the cages do not.
    (cages := records[0]["cages"])[0]["sum"] += 1
    newsroom.sql(f"UPDATE puzzles SET cages = '{json.dumps(cages)}' WHERE id = {records[0]['id']}")
    with pytest.raises(UnfitForPrintError, match="gazette-2027-03-01 is not fit for print"):
        newsroom.daily(MONDAY)


@pytest.mark.parametrize(
    ("kind", "inches"),
    [("killer", 2.5), ("samurai", 2.69), ("odd-even", 1.75), ("kropki", 1.75)],
)
def test_each_kind_has_a_least_width(newsroom, kind, inches):
    with pytest.raises(RequestError, match=f"width: .*{kind}.*at least {inches}in"):
        newsroom.add(week={"mon": slot(kind)}, width=f"{inches - 0.01:.2f}in")
    assert newsroom.add(week={"mon": slot(kind)}, width=f"{inches}in")


def test_symbols_are_refused_where_digits_have_values(newsroom):
    for kind in (kind for kind in NEW_KINDS if KINDS[kind].brings):
        with pytest.raises(
            RequestError, match=f"week.mon.symbols: {kind} .* in digits only.*`symbols`"
        ):
            newsroom.add(week={"mon": slot(kind, symbols="987654321")})
    lettered = {"puzzle": OLD_PUZZLE.translate(str.maketrans("123456789", "ABCDEFGHI"))}
    with pytest.raises(RequestError, match=r"previous \(entry 1\): killer .* in digits only"):
        newsroom.add(previous=[lettered | {"symbols": "letters", "cages": IN_PIECES}])
    assert newsroom.add(week={"mon": slot("samurai", symbols="letters")})


def test_a_cage_in_pieces_stops_only_the_drawing_of_its_puzzle(newsroom):
    puzzle = gridpress.grade(OLD_PUZZLE, cages=IN_PIECES)
    with newsroom.engine.begin() as connection:
        store_puzzles(connection, [puzzle])
    # Without its flag it gets past the choosing, to the last guard.
    newsroom.sql("UPDATE puzzles SET in_pieces = NULL")
    newsroom.add(week={"mon": {"level": puzzle.level, "kind": "killer"}, "tue": "easy"})
    (record,) = newsroom.daily(MONDAY, formats=["json", "txt"])
    assert record["cages"] == IN_PIECES
    with pytest.raises(UnfitForPrintError, match=r"03-01: the cage of 6 at r1c1 is in pie.*swap"):
        newsroom.daily(MONDAY, formats=["pdf"])
    newsroom.daily(march(2), formats=["pdf"])
    assert OLD_ANSWER in pdf_text(newsroom.out / "gazette-2027-03-02.pdf")[0].replace(" ", "")


def test_a_former_suppliers_killer_and_kropki_get_their_answers(newsroom):
    old = [next(gridpress.generate(**slot(kind), seed=1)) for kind in ("killer", "kropki")]
    previous = [
        {"puzzle": old[0].puzzle, "cages": old[0].as_dict()["cages"]},
        {"puzzle": old[1].puzzle, "marks": old[1].as_dict()["marks"]},
    ]
    newsroom.add(first_number=9, previous=previous, deliver_to="out")
    newsroom.set_today(MONDAY)
    assert newsroom.deliver()
    assert (newsroom.deliver(), newsroom.problems()) == ([], "")
    text = pdf_text(newsroom.out / "gazette-2027-03-01.pdf")[0].replace(" ", "")
    assert all(each.solution in text for each in old)


def test_a_plain_previous_puzzle_is_written_as_folders_have_hashed_it():
    written = Previous(puzzle=OLD_PUZZLE).spelled_out().as_dict()
    released = {"puzzle": OLD_PUZZLE, "kind": "classic", "regions": None, "symbols": None}
    assert json.dumps(written) == json.dumps(released)


def test_plain_text_shows_marks_and_gaps():
    def text(kind, *marks):
        marks = [{"mark": mark, "cells": cells} for mark, *cells in marks]
        return plain_grid(Grid.read("." * 81, kind, marks=marks))

    signs = text("greater-than", ("greater", 1, 0), ("greater", 1, 10), ("greater", 11, 2))
    assert signs.startswith(". < .   . | .   .   . | .   .   .\n    v   ^ |")
    dots = text("kropki", ("white", 2, 3), ("black", 0, 9))
    assert dots.startswith(".   .   . o .   .   . | .   .   .\n*         |")
    assert text("odd-even", ("odd", 0), ("even", 2)).startswith("(.)  .  [.] |")
    samurai = plain_grid(Grid.blank("samurai"))
    assert samurai.count(".") == 369
    assert f"\n{' ' * 16}| . . . | . . . | . . . |\n" in samurai
