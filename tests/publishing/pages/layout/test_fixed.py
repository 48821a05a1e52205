import random
from dataclasses import replace
from datetime import date

import pytest

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import LEVELS
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Text
from publishing.languages.captions import LANGUAGES
from publishing.pages.artwork import answer_copy, puzzle_copy
from publishing.pages.layout.fixed_page import FixedLayout
from publishing.settings.publication import Publication, Show
from tests.marks import BESIDE_A_HEADING, assert_printable, box, is_frame, largest_blank

FACE = standard_typeface()
WEEKEND = ["classic", "killer", "samurai"]
LONG = "Écho Républicain de l'Île-de-France et des Vallées Périphériques"


def issue(kinds, before, level="hard", day=date(2027, 9, 29), **keys):
    paper = {"slug": "a", "name": "Gazette", "start": day, "week": {"sat": "easy"}}
    paper = Publication.read(paper | {"credit": "Our own work"} | keys)
    puzzles = [
        puzzle_copy(paper, FACE, Grid.blank(kind), level, day, paper.label(1234, slot))
        for slot, kind in enumerate(kinds, 1)
    ]
    full = (Grid.blank(kind).holding("1" * KINDS[kind].cell_count) for kind in before)
    return puzzles, [answer_copy(paper, grid, 1233, slot) for slot, grid in enumerate(full, 1)]


def words_of(page):
    return " ".join(mark.text for mark in page.marks if isinstance(mark, Text))


def assert_complete(page, puzzles, answers):
    assert_printable(page)
    assert sum(map(is_frame, page.marks)) == len(puzzles) + len(answers)
    words = words_of(page).replace(" ", "")
    said = [text for each in puzzles for text in (each.number, each.rules, each.credit)]
    for text in (*said, *(each.caption for each in answers)):
        assert text.replace(" ", "") in words


def random_issue(chance):
    kinds, before = (chance.choices(list(KINDS), k=chance.randint(least, 3)) for least in (1, 0))
    show = {part: chance.random() < 0.8 for part in Show.model_fields if part != "grid"}
    keys = {key: LONG for key in ("name", "title", "credit") if chance.random() < 0.2}
    level, language = chance.choice(LEVELS).name, chance.choice(LANGUAGES)
    return issue(kinds, before, level, language=language, show=show, **keys)


@pytest.mark.parametrize("seed", range(12))
def test_any_issue_is_set_whole_from_its_least_height_up(seed):
    chance = random.Random(seed)
    contents = random_issue(chance)
    layout = FixedLayout(chance.uniform(260, 864), 0, FACE)
    heights = (replace(layout, height=height) for height in range(90, 2500, 3))
    least = next(each for each in heights if each.fits(*contents))
    for layout in (least, replace(least, height=least.height * chance.uniform(1, 1.5))):
        assert layout.fits(*contents)
        page = layout.page(*contents)
        assert (page.width, page.height) == (layout.width, layout.height)
        assert_complete(page, *contents)


@pytest.mark.parametrize(
    ("width", "height", "kinds"),
    [(3.25, 5, ["classic"]), (5, 14, WEEKEND), (12, 6, WEEKEND), (10, 13, ["classic"] * 12)],
)
def test_a_page_is_full_and_its_puzzles_outweigh_its_answers(width, height, kinds):
    contents = issue(kinds, kinds)
    page = FixedLayout(width * 72, height * 72, FACE).page(*contents)
    assert_complete(page, *contents)
    assert largest_blank(page) <= BESIDE_A_HEADING
    sides = [right - left for left, _, right, _ in map(box, filter(is_frame, page.marks))]
    puzzles, answers = sides[: len(kinds)], sides[len(kinds) :]
    assert all(answer < 0.7 * puzzle for puzzle, answer in zip(puzzles, answers, strict=True))
    assert sum(side**2 for side in puzzles) > 0.5 * page.width * page.height


def test_the_papers_own_title_heads_a_page_of_several_puzzles():
    layout = FixedLayout(500, 400, FACE)
    words = words_of(layout.page(*issue(["classic", "x"], [], title="Weekend Puzzles")))
    assert (words.count("Weekend Puzzles"), "Sudoku X" in words) == (1, True)
    assert "Sudoku" not in words_of(layout.page(*issue(["x"], [], title="Weekend Puzzles")))
