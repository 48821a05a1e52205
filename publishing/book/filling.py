"""How many puzzles each section gets, so that a book has exactly its number of pages."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from gridpress.errors import RequestError
from publishing.book.interior import fills_its_pages, try_interior
from publishing.book.manuscript import Manuscript
from publishing.book.panels import puzzle_panels
from publishing.book.rows import MOST_TO_A_PAGE


def counts_to_fill(
    shares: Sequence[int], book_with: Callable[[Sequence[int]], Manuscript]
) -> list[int]:
    """The most that fit, as near to the shares as whole pages of puzzles allow.

    A section with no share has only the puzzles that it names.
    """
    least = try_interior(book := book_with([min(share, 1) for share in shares]))
    steps = [1] * len(shares)
    if not book.is_magazine:
        pages = (puzzle_panels(least.setter, chapter)[-1].places for chapter in book.chapters)
        steps = [page.columns * page.rows for page in pages]
    counts = [step * bool(share) for step, share in zip(steps, shares, strict=True)]
    growing = [index for index, share in enumerate(shares) if share]

    def spare(counts: Sequence[int]) -> int:
        return try_interior(book_with(counts)).note_pages

    def neediest(counts: Sequence[int], among: Sequence[int]) -> int:
        return min(among, key=lambda n: (counts[n] + steps[n] / 2) / shares[n])

    def grown(counts: Sequence[int], index: int) -> list[int]:
        return [count + steps[n] * (n == index) for n, count in enumerate(counts)]

    # Each turn gives a step to the section that is furthest behind.
    turns = [counts]
    for _ in range(
        least.page_count * (MOST_TO_A_PAGE if book.is_magazine else 1) if growing else 0
    ):
        turns.append(grown(turns[-1], neediest(turns[-1], growing)))
    counts = turns[max(0, bisect_left(turns, True, key=lambda each: spare(each) < 0) - 1)]
    # Another section may still have room, on a page that would stay blank.
    while growing and not (book.is_magazine and spare(counts) == 0):
        if spare(more := grown(counts, index := neediest(counts, growing))) >= 0:
            counts = more
        else:
            growing.remove(index)
    if not fills_its_pages(interior := try_interior(book_with(counts))):
        few = "with a page for each section it takes {length}; give more pages, or fewer sections"
        many = "its puzzles take only {length}; give a section a count, to fill the rest"
        with book.look.blaming(("pages",)):
            words = few if interior.note_pages < 0 else many
            raise RequestError(words, code="cannot_fill", length=f"{interior.length} pages")
    return counts
