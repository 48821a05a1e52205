import random
from datetime import date, timedelta
from itertools import accumulate, combinations

import pytest

from gridpress.grading.levels import LEVELS
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Fill, Line, Text
from publishing.languages.captions import LANGUAGES, captions_for
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.daily import DailyLayout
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
    return Copy(
        **standard | words,
        number=captions.number.format(number=12345),
        dates=(captions.day(day), captions.day(day, weekday=False)),
        level=level,
        grid=grid,
        rules=captions.rules_for(grid),
        rules_heading=captions.how_to_play,
        tips=tuple(captions.tips),
        notes_heading=captions.notes,
        answers=(answer,) * answers,
    )


def box(mark):
    """Left, top, right and bottom."""
    if isinstance(mark, Text):
        lows, highs = zip(*map(mark.font.extent, mark.text), strict=True)
        right = mark.x + mark.font.width(mark.text.rstrip(), mark.size)
        before, after = (each * mark.size for each in mark.font.overhang(mark.text))
        left, right = mark.x - before, right + after
        return left, mark.y - max(highs) * mark.size, right, mark.y - min(lows) * mark.size
    reach = mark.weight / 2 if isinstance(mark, Line) else 0
    xs, ys = zip(*mark.points, strict=True)
    return min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach


def overlap(a, b):
    return min(a[2], b[2]) - max(a[0], b[0]) > 0.01 and min(a[3], b[3]) - max(a[1], b[1]) > 0.01


@pytest.mark.parametrize("width", [90, 144, 234, 304, 360, 864])
def test_nothing_is_clipped_crowded_or_too_fine_for_newsprint(width):
    chance = random.Random(width)
    for _ in range(25):
        words = {key: chance.choice(NAMES) for key in ("name", "title", "level_name", "credit")}
        level, answers = chance.choice(LEVELS).name, chance.randrange(4)
        copy = copy_of(chance.choice(LANGUAGES), date(2027, 9, 29), level, answers, **words)
        page = DailyLayout(width, standard_typeface()).page(copy)
        for mark in page.marks:
            left, top, right, bottom = box(mark)
            assert min(left, top, page.width - right, page.height - bottom) > -0.01, mark
            assert getattr(mark, "weight", 1) >= 1 / 3
            assert getattr(mark, "size", 6) >= 6
        things = [
            box(mark)
            for mark in page.marks
            if isinstance(mark, Fill) or getattr(mark, "closed", 0) or getattr(mark, "text", "")[1:]
        ]
        assert not any(overlap(a, b) for a, b in combinations(things, 2)), copy


@pytest.mark.parametrize("width", [144, 234, 360])
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_height_is_the_same_every_day(width, language):
    layout = DailyLayout(width, standard_typeface())
    days = (date(2027, 1, 1) + timedelta(days=17 * step) for step in range(21))
    copies = (copy_of(language, day, LEVELS[n % 7].name) for n, day in enumerate(days))
    assert len({layout.page(copy).height for copy in copies}) == 1


@pytest.mark.parametrize("width", [144, 234, 360, 864])
def test_no_blank_area_is_left_under_the_rules(width):
    layout = DailyLayout(width, standard_typeface())
    for language in LANGUAGES:
        page = layout.page(copy_of(language, date(2027, 9, 29), "easy", credit="Gazette"))
        spans = sorted(edges[1::2] for edges in map(box, page.marks) if edges[0] < 1)
        reached = accumulate((bottom for _, bottom in spans), max)
        gaps = [top - above for above, (top, _) in zip(reached, spans[1:], strict=False)]
        assert max(gaps) < 4 * layout.small, language
