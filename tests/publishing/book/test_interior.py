"""KDP's limits, for every trim and arrangement."""

from bisect import bisect_left

import pytest

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from publishing.book.design import TRIMS, Design
from publishing.book.interior import plan_interior
from publishing.book.panels import BookPuzzle
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Fill, Line, Text
from publishing.languages.captions import LANGUAGES, captions_for
from tests.newsroom import OLD_ANSWER, OLD_PUZZLE

CLUES, ANSWER = Grid.read(OLD_PUZZLE, "classic"), Grid.read(OLD_ANSWER, "classic")
STYLES = [(1, False), (2, False), (4, False), (6, False), (1, True)]
LOOKS = [(trim, *style) for trim in TRIMS for style in STYLES] + [("6x9", 2, True), ("A4", 4, True)]


def plan(counts, language="en", grids=(CLUES,), **look):
    title = "Das große Rätselbuch der Donaudampfschifffahrtsgesellschaft"
    design = Design(
        title, None, "Verlag", "© 2027", captions_for(language), standard_typeface(), **look
    )
    return plan_interior(design, counts, grids)


def reach(mark):
    """The x and y of the mark's extremes."""
    if isinstance(mark, Text):
        xs = mark.x, mark.x + mark.font.width(mark.text, mark.size)
        return xs, (mark.y - 0.75 * mark.size, mark.y + 0.25 * mark.size)
    return zip(*mark.points, strict=True)


@pytest.mark.parametrize(("trim", "per_page", "large_print"), LOOKS)
def test_margins_type_rules_and_tints_are_within_limits(trim, per_page, large_print):
    counts = {"beginner": 7, "extreme": 6}
    language = LANGUAGES[(list(TRIMS).index(trim) + per_page) % len(LANGUAGES)]
    interior = plan(counts, language, trim=trim, per_page=per_page, large_print=large_print)
    puzzles = [
        BookPuzzle(level, 123.0, CLUES, ANSWER) for level in counts for _ in range(counts[level])
    ]
    assert_within_limits(interior, puzzles)


@pytest.mark.parametrize("kinds", [["4x4"], ["6x6"], ["hyper"], ["jigsaw"], list(KINDS)])
@pytest.mark.parametrize(("trim", "per_page", "large_print"), [("A5", 2, False), ("A4", 1, True)])
def test_other_kinds_are_within_limits_too(kinds, trim, per_page, large_print):
    grids = [
        Grid.blank(kind.name).holding("1" * kind.cell_count).in_symbols(f"1-{kind.digits}")
        for kind in map(KINDS.get, kinds)
    ]
    puzzles = [BookPuzzle("easy", None, grid, grid) for grid in grids] * 4
    look = {"trim": trim, "per_page": per_page, "large_print": large_print}
    assert_within_limits(plan({"easy": len(puzzles)}, "de", grids, **look), puzzles)


def assert_within_limits(interior, puzzles):
    trim, large_print = interior.design.trim, interior.design.large_print
    pages = list(interior.pages(puzzles))
    assert len(pages) == interior.page_count >= 24
    assert len(pages) % 2 == 0
    assert "000" not in "".join(str(int(bool(page.marks))) for page in pages)
    for number, page in enumerate(pages, 1):
        assert (page.width, page.height) == (TRIMS[trim].width, TRIMS[trim].height)
        left, right = (0.6 * 72, 0.45 * 72) if number % 2 else (0.45 * 72, 0.6 * 72)
        for mark in page.marks:
            xs, ys = reach(mark)
            assert left <= min(xs) <= max(xs) <= page.width - right, (number, mark)
            assert 0.4 * 72 <= min(ys) <= max(ys) <= page.height - 0.4 * 72, (number, mark)
            match mark:
                case Text():
                    assert mark.size >= (16 if large_print else 7)
                case Line():
                    assert mark.weight >= 0.75
                case Fill():
                    assert mark.ink >= 0.1


def test_the_answers_to_giants_are_compact_too():
    assert plan({"easy": 1}, grids=[Grid.blank("16x16")]).panels.answers.places == 6


@pytest.mark.parametrize("trim", TRIMS)
def test_a_book_may_fill_the_page_limit_of_its_trim_and_no_more(trim):
    def is_refused(count):
        try:
            plan({"easy": count}, trim=trim, per_page=1)
        except RequestError as error:
            assert f"KDP allows {limit} at {trim}" in str(error)
            return True
        return False

    limit = {"8.5x11": 590, "A4": 780}.get(trim, 828)
    most = bisect_left(range(1, 1000), True, key=is_refused)
    assert plan({"easy": most}, trim=trim, per_page=1).page_count == limit


def test_large_print_is_held_to_the_limit_of_its_trim():
    with pytest.raises(RequestError, match=r"614 pages, and KDP allows 590 at 8\.5x11"):
        plan({"easy": 520}, trim="8.5x11", per_page=1, large_print=True)


def test_the_gutter_grows_with_the_page_count():
    limits = [(150, 0.375), (300, 0.5), (500, 0.625), (700, 0.75), (828, 0.875)]
    gutters = set()
    for count in [*range(128, 136), 300, 500, 700]:
        interior = plan({"easy": count}, per_page=1)
        least = next(gutter for pages, gutter in limits if interior.page_count <= pages)
        assert interior.gutter == least < interior.frame.inside / 72
        gutters.add(least)
    assert len(gutters) == len(limits)
