import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate

import pytest

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import LEVELS
from publishing.drawing.fonts import standard_typeface
from publishing.languages.captions import LANGUAGES, captions_for
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.daily import DailyLayout
from tests.marks import assert_printable, box
from tests.newsroom import OLD_ANSWER, OLD_PUZZLE

NAMES = [
    "",
    "Sudoku",
    "Île du surf",
    "Ẩm Thực Ỗ gjpq",
    "Écho Républicain de l'Île-de-France et des Vallées Périphériques",
    "Donaudampfschifffahrtsgesellschaftskapitänsanzeiger",
]


def copy_of(language, day, level, answers=1, **words):
    captions, grid = captions_for(language), Grid.read(OLD_PUZZLE, "classic")
    answer = Answer(captions.answer_to.format(number="12344 (2)"), Grid.read(OLD_ANSWER, "classic"))
    standard = {"name": "Gazette", "title": "Sudoku", "level_name": captions.levels[level]}
    copy = Copy(
        **standard | words,
        number=captions.number.format(number=12345),
        dates=(captions.day(day), captions.day(day, weekday=False)),
        level=level,
        grid=grid,
        rules=captions.rules_for(grid),
        rules_heading=captions.how_to_play,
        tips=tuple(captions.tips),
        notes_heading=captions.notes,
    )
    return copy, [replace(answer, caption=answer.caption + " " * n) for n in range(answers)]


@pytest.mark.parametrize("width", [90, 144, 234, 304, 360, 864])
def test_nothing_is_clipped_crowded_or_too_fine_for_newsprint(width):
    chance = random.Random(width)
    for _ in range(25):
        words = {key: chance.choice(NAMES) for key in ("name", "title", "level_name", "credit")}
        level, answers = chance.choice(LEVELS).name, chance.randrange(4)
        copy = copy_of(chance.choice(LANGUAGES), date(2027, 9, 29), level, answers, **words)
        page = DailyLayout(width, standard_typeface()).page(*copy)
        assert_printable(page)


@pytest.mark.parametrize("width", [144, 234, 360])
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_height_is_the_same_every_day(width, language):
    layout = DailyLayout(width, standard_typeface())
    days = (date(2027, 1, 1) + timedelta(days=17 * step) for step in range(21))
    copies = (copy_of(language, day, LEVELS[n % 7].name) for n, day in enumerate(days))
    assert len({layout.page(*copy).height for copy in copies}) == 1


@pytest.mark.parametrize("width", [144, 234, 360, 864])
def test_no_blank_area_is_left_under_the_rules(width):
    layout = DailyLayout(width, standard_typeface())
    for language in LANGUAGES:
        page = layout.page(*copy_of(language, date(2027, 9, 29), "easy", credit="Gazette"))
        spans = sorted(edges[1::2] for edges in map(box, page.marks) if edges[0] < 1)
        reached = accumulate((bottom for _, bottom in spans), max)
        gaps = [top - above for above, (top, _) in zip(reached, spans[1:], strict=False)]
        assert max(gaps) < 4 * layout.small, language
