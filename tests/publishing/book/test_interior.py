"""KDP's limits, for every trim and arrangement."""

from bisect import bisect_left
from collections import Counter

import pytest

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from publishing.book.interior import plan_interior
from publishing.book.manuscript import BookPuzzle
from publishing.book.printers import trim_size
from publishing.drawing.page import Circle, Fill, Line, Text
from publishing.languages.captions import LANGUAGES
from tests.books import manuscript
from tests.newsroom import OLD_ANSWER, OLD_PUZZLE

CLUES, ANSWER = Grid.read(OLD_PUZZLE, "classic"), Grid.read(OLD_ANSWER, "classic")
TRIMS = "8.5x11", "8x10", "6x9", "5.5x8.5", "A4", "A5"
STYLES = [(1, False), (2, False), (4, False), (6, False), (9, False), (1, True)]
LOOKS = [(trim, *style) for trim in TRIMS for style in STYLES] + [("6x9", 2, True), ("A4", 4, True)]


def plan(counts, language="en", grids=((CLUES, ANSWER),), **look):
    """So many puzzles of each level, of each pair of clues and answer."""
    title = "Das große Rätselbuch der Donaudampfschifffahrtsgesellschaft"
    sections = [
        [BookPuzzle(level, *pair, 123.0) for pair in grids for _ in range(count)]
        for level, count in counts.items()
    ]
    words = {"title": title, "subtitle": "Band 1", "author": "Verlag", "language": language}
    return plan_interior(manuscript(sections, minutes=True, **words, **look))


def stand_in(kind):
    blank = Grid.blank(kind).in_symbols(f"1-{KINDS[kind].digits}")
    full = b"\1" * len(blank.values)
    return blank.holding(full[1:] + b"\0"), blank.holding(full)


def reach(mark):
    """The x and y of the mark's extremes."""
    if isinstance(mark, Text):
        xs = mark.x, mark.x + mark.font.width(mark.text, mark.size)
        return xs, (mark.y - 0.75 * mark.size, mark.y + 0.25 * mark.size)
    if isinstance(mark, Circle):
        return ((at - mark.radius, at + mark.radius) for at in (mark.x, mark.y))
    return zip(*mark.points, strict=True)


@pytest.mark.parametrize(("trim", "per_page", "large_print"), LOOKS)
def test_margins_type_rules_and_tints_are_within_limits(trim, per_page, large_print):
    counts = {"beginner": 7, "extreme": 6}
    language = LANGUAGES[(list(TRIMS).index(trim) + per_page) % len(LANGUAGES)]
    interior = plan(counts, language, trim=trim, per_page=per_page, large_print=large_print)
    assert_within_limits(interior)


@pytest.mark.parametrize("kinds", [["4x4"], ["6x6"], ["hyper"], ["jigsaw"], list(KINDS)])
@pytest.mark.parametrize(("trim", "per_page", "large_print"), [("A5", 2, False), ("A4", 1, True)])
def test_other_kinds_are_within_limits_too(kinds, trim, per_page, large_print):
    look = {"trim": trim, "per_page": per_page, "large_print": large_print}
    assert_within_limits(plan({"easy": 2}, "de", list(map(stand_in, kinds)), **look))


def assert_within_limits(interior):
    trim, large_print = interior.book.look.trim, interior.book.look.large_print
    pages = [interior.page(n) for n in range(1, interior.page_count + 1)]
    assert len(pages) == interior.page_count >= 24
    assert len(pages) % 2 == 0
    assert "000" not in "".join(str(int(bool(page.marks))) for page in pages)
    for number, page in enumerate(pages, 1):
        assert (page.width, page.height) == trim_size(trim)
        left, right = (0.6 * 72, 0.45 * 72) if number % 2 else (0.45 * 72, 0.6 * 72)
        for mark in page.marks:
            xs, ys = reach(mark)
            assert left <= min(xs) <= max(xs) <= page.width - right, (number, mark)
            assert 0.4 * 72 <= min(ys) <= max(ys) <= page.height - 0.4 * 72, (number, mark)
            match mark:
                case Text():
                    assert mark.size >= (16 if large_print else 7)
                case Line() | Circle():
                    assert mark.weight >= 0.75
                case Fill():
                    assert mark.ink >= 0.1 or mark.ink == 0


def to_a_page(pages):
    return max(Counter(pages.values()).values())


@pytest.mark.parametrize(
    ("kind", "look", "puzzles", "answers"),
    [
        ("classic", {"per_page": 9, "answers_per_page": 9}, 9, 9),
        ("16x16", {}, 1, 6),
        ("16x16", {"answers_per_page": 12}, 1, 6),
        ("12x12", {"trim": "8.5x11", "per_page": 6}, 2, 12),
        ("killer", {"per_page": 4}, 2, 12),
        ("samurai", {"trim": "8.5x11", "per_page": 4}, 1, 6),
    ],
)
def test_large_grids_get_room_and_their_answers_are_compact(kind, look, puzzles, answers):
    interior = plan({"easy": 24}, grids=[stand_in(kind)], **look)
    assert (to_a_page(interior.puzzle_pages), to_a_page(interior.answer_pages)) == (
        puzzles,
        answers,
    )


def test_cream_paper_allows_fewer_pages():
    assert plan({"easy": 730}, per_page=1).page_count > 776
    with pytest.raises(RequestError, match="KDP allows 776 at 6x9 on cream paper"):
        plan({"easy": 730}, per_page=1, paper="cream")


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
    most = bisect_left(range(1, 1000), True, limit * 7 // 8, limit, key=is_refused)
    assert plan({"easy": most}, trim=trim, per_page=1).page_count == limit


def test_large_print_is_held_to_the_limit_of_its_trim():
    with pytest.raises(RequestError, match=r"61\d pages, and KDP allows 590 at 8\.5x11"):
        plan({"easy": 520}, trim="8.5x11", per_page=1, large_print=True)


def test_the_gutter_grows_with_the_page_count():
    limits = [(150, 0.375), (300, 0.5), (500, 0.625), (700, 0.75), (828, 0.875)]
    gutters = set()
    for count in [*range(128, 136), 300, 500, 700]:
        interior = plan({"easy": count}, per_page=1)
        least = next(gutter for pages, gutter in limits if interior.page_count <= pages)
        assert interior.facts()["gutter"] == least < interior.setter.inside / 72
        gutters.add(least)
    assert len(gutters) == len(limits)
