"""How to play, and lessons."""

from functools import cache

import pytest

import gridpress
from gridpress.errors import RequestError
from gridpress.grading.phrases import catalogue_for
from gridpress.grading.steps import steps_of
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.grid import Grid
from publishing.book.manuscript import BookPuzzle
from publishing.book.printers import TRIMS, trim_size
from publishing.book.teaching import Diagram, Example, Teaching, clearest_use
from publishing.book.typesetter import Typesetter
from publishing.drawing.page import Circle, Fill, Text
from publishing.languages.captions import LANGUAGES, captions_for
from publishing.settings.schedule import Slot
from tests.books import manuscript


@cache
def x_wing():
    (puzzle,) = gridpress.generate(hardest="x-wing", seed=1)
    return BookPuzzle.checked(puzzle, Slot(level=puzzle.level), "a test")


def teaching(puzzles=None, **look):
    section = {"hardest": "x-wing", "count": 1}
    return Teaching(
        Typesetter(manuscript([puzzles or [x_wing()]], section=section, **look), 0.675 * 72)
    )


def lesson(teacher):
    return [draw() for draw in teacher.lesson(teacher.book.chapters[0])]


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_page_holds_a_scrap_or_runs_over(language):
    trim = list(TRIMS)[LANGUAGES.index(language) % len(TRIMS)]
    for look in ({"trim": trim}, {"trim": trim, "large_print": True}):
        teacher = teaching(language=language, **look)
        pages = [draw() for draw in teacher.how_to_play()]
        if len(look) == 1 or trim_size(trim).width >= 8 * 72:
            pages += lesson(teacher)
        assert all(0.25 <= page.height / teacher.setter.height <= 1.001 for page in pages)


def how_to_play(language, *alphabets, level="beginner", kind="6x6", count=1):
    """The words for a book with the same puzzles in each alphabet."""
    puzzles = gridpress.generate(level, count, kind=kind, seed=1)
    grids = ((x, Grid.of(x).in_symbols(each)) for x in puzzles for each in alphabets)
    own = [BookPuzzle(level, grid, grid, None, puzzle.techniques) for puzzle, grid in grids]
    pages = [draw() for draw in teaching(own, language=language).how_to_play()]
    marks = (mark for page in pages for mark in page.marks)
    return " ".join(mark.text for mark in marks if isinstance(mark, Text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_worked_example_has_one_name_for_its_cell(language):
    told, caption = how_to_play(language, None), catalogue_for(language).caption
    names = (caption.template(key).split() for key in ("so_place", "cells"))
    framed = max(set(next(names)) - {*next(names), "{placed}", "{placed}."}, key=len)
    assert framed not in told
    assert told.count(max(caption.template("cells").split(), key=len)[:-1]) >= 2


@pytest.mark.parametrize("language", LANGUAGES)
def test_shapes_are_not_called_digits_and_share_their_line_of_rules(language):
    captions = captions_for(language)
    digit = captions.digits.split()[1][:-1]
    assert digit in how_to_play(language, None)
    assert digit not in how_to_play(language, "shapes")
    both = how_to_play(language, "shapes", None)
    assert both.count(captions.rules["classic"][:25]) == 1
    assert "☾" in both and captions.digits.format(last=6) in both


@pytest.mark.parametrize(
    ("kind", "level", "alphabet", "rule"),
    [
        ("anti-knight", "easy", "letters", "No symbol repeats a knight"),
        ("anti-king", "easy", None, "No digit repeats a king"),
        ("sandwich", "hard", None, "the sandwich between 1 and 9 adds up to"),
    ],
)
def test_a_worked_example_uses_its_kinds_rule_and_says_so(kind, level, alphabet, rule):
    assert rule in how_to_play("en", alphabet, level=level, kind=kind, count=4)


def test_a_step_on_a_grey_line_neither_drowns_it_nor_rings_its_digits():
    (puzzle,) = gridpress.generate("easy", kind="thermo", seed=1)
    steps = steps_of(clues := Grid.of(puzzle))
    on_lines = (x for x in steps if x.technique == "line-limits")
    step = next(x for x in on_lines if any(x.picture.values[c] for c in x.picture.highlighted))
    marks = Diagram(teaching().book, Example(1, clues, step), pencilled=False).drawn(342, 342).marks
    tint, line = dict.fromkeys(x.ink for x in marks if isinstance(x, Fill) and 0 < x.ink < 1)
    assert 2 * tint <= line
    assert not any(isinstance(mark, Circle) for mark in marks)


def test_a_lesson_draws_every_candidate_in_its_cell_and_rings_the_pattern():
    example = clearest_use([(1, x_wing())], "en", technique_named("x-wing"))
    marks = Diagram(teaching().book, example, pencilled=True).drawn(342, 342).marks

    def cell_of(mark):
        return int(mark.y // 38) * 9 + int(mark.x // 38)

    small = {(cell_of(m), int(m.text)) for m in marks if isinstance(m, Text) and m.size < 15}
    candidates = enumerate(example.step.picture.candidates)
    assert small == {(cell, digit) for cell, digits in candidates for digit in digits}
    ringed = {cell_of(mark) for mark in marks if isinstance(mark, Circle)}
    assert {example.clues.constraints.cell_name(cell) for cell in ringed} == set(example.step.cells)
    assert len(ringed) == 4


def test_a_lesson_whose_candidates_would_be_too_small_is_refused():
    with pytest.raises(RequestError, match="its candidates would be smaller than 16 pt"):
        lesson(teaching(large_print=True))
