"""Word puzzles and prize puzzles, in a paper, a book and the player."""

import json
import re
from datetime import timedelta

import pytest

import gridpress
from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Fill
from publishing.pages.layout.grid import draw_grid
from publishing.pages.word_and_prize import as_printed
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from tests.books import book_file, build
from tests.gridpress.formats.examples import A_SOLVED, A
from tests.newsroom import MONDAY, assert_continuous, march
from tests.pictures import pdf_text

WORDS = ["TRIANGLES", "BIRDHOUSE", "COMPANIES"]


def lines_of(text, side=9):
    return [text[at : at + side] for at in range(0, side**2, side)] + [text[:: side + 1]]


def printed(record, field):
    return "".join(record["printed_symbols"][int(x) - 1] for x in record[field] if x != ".")


@pytest.mark.parametrize(
    ("kind", "word"),
    [
        ("classic", "triangles"),
        ("6x6+jigsaw", "Gärten"),
        ("anti-knight", WORDS[1]),
        ("4x4", "WORD"),
    ],
)
def test_the_answer_spells_the_word_and_the_puzzle_does_not(kind, word):
    slot = Slot(level="beginner" if kind == "4x4" else "easy", kind=kind, word=word)
    for puzzle in gridpress.generate(slot.level, 8, 1, kind=kind):
        clues, answer = as_printed(slot, Grid.of(puzzle), Grid.of(puzzle).holding(puzzle.solution))
        assert word.upper() in lines_of(answer.text, len(word))
        assert word.upper() not in clues.text
        own = {key: value for key, value in clues.as_dict().items() if key != "puzzle"}
        assert gridpress.solve(clues.text, **own) == answer.text
    assert "".join(clues.alphabet) == ("ÄEGNRT" if "ä" in word else "".join(sorted(word.upper())))


def test_the_prize_cells_are_the_last_of_the_solve_and_are_shaded():
    grids = as_printed(Slot(level="easy", prize=3), Grid.read(A), Grid.read(A_SOLVED))
    last = [each.cell for step in gridpress.explain(A) for each in step.placements][-3:]
    assert sorted(last) == [grids[0].constraints.cell_name(cell) for cell in grids[0].prize]
    for grid in grids:
        marks = draw_grid(grid, 90, standard_typeface().medium).marks
        corners = [mark.points[2] for mark in marks if isinstance(mark, Fill)]
        assert [9 * round(y / 10) + round(x / 10) - 10 for x, y in corners] == list(grid.prize)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"word": "SUDOKU"}, "must have 9 letters"),
        ({"word": ["TRIANGLES", "NEWSPAPER"]}, "'NEWSPAPER' has E twice"),
        ({"word": WORDS, "symbols": "letters"}, "leave out `symbols`"),
        ({"word": WORDS, "kind": "thermo"}, "needs digits"),
        ({"prize": 3, "kind": "x"}, "shaded cells of its own"),
        ({"prize": 0}, "prize"),
    ],
)
def test_what_cannot_be_printed_is_refused(keys, cause):
    with pytest.raises(RequestError, match=cause):
        Slot.read({"level": "easy"} | keys)


@pytest.mark.parametrize(
    "schedule",
    [
        {"week": {"mon": "slot", "tue": ["easy", "slot"], "sat": "slot"}},
        {"week": {"mon": "slot", "sat": "slot"}, "every": 2},
        {"month": {"10": "slot", "last": "slot"}},
    ],
)
def test_a_list_of_words_is_used_in_turn(schedule):
    slot = json.dumps({"level": "easy", "word": WORDS})
    keys = json.loads(json.dumps(schedule).replace('"slot"', slot))
    paper = Publication.read({"slug": "a", "name": "A", "start": march(3)} | keys)
    days = (march(3) + timedelta(ahead) for ahead in range(120))
    used = [word for day in days for each in paper.slots_on(day) for word in each.word or ()]
    assert used[:7] == [*WORDS, *WORDS, WORDS[0]]


def test_a_paper_prints_them_and_their_answers(newsroom):
    slot = {"level": "easy", "word": WORDS, "prize": 2}
    newsroom.add(week={"mon": slot, "tue": slot})
    records = newsroom.daily(MONDAY, march(8), formats=["pdf", "txt", "json"])
    assert_continuous(records)
    assert [record["word"] for record in records] == WORDS
    first, second = (newsroom.out / f"gazette-{record['date']}.pdf" for record in records[:2])
    assert "TRIANGLES" in lines_of(printed(records[0], "solution"))
    assert printed(records[0], "puzzle") in pdf_text(first)[0].replace(" ", "")
    assert printed(records[0], "solution") in pdf_text(second)[0].replace(" ", "")
    assert records[1]["answers"][0]["prize_cells"] == records[0]["prize_cells"]
    assert [records[0]["puzzle"][cell] for cell in records[0]["prize_cells"]] == [".", "."]
    text = first.with_suffix(".txt").read_text()
    assert "A, E, G, I, L, N, R, S, and T" in text and "competition" in text
    assert text.count(".*") == 2


def test_a_book_lists_the_letters_of_each(newsroom):
    section = {"level": "easy", "count": 3, "word": WORDS, "prize": 1}
    text = "".join(pdf_text(build(newsroom, book_file(section)).file))
    letters = re.sub("[^A-Z]", "", text)
    assert "spells a word" in text
    assert all("".join(sorted(word)) in letters for word in WORDS)
    assert sum(word in letters for word in WORDS) >= 2  # One is on a diagonal, at most.
