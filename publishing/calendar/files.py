"""What each of a paper's files holds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Self

from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.settings.previous import Previous
from publishing.settings.values import name_of_issue


class Role(StrEnum):
    PUZZLE = "puzzle"
    ANSWER = "answer"
    """The answers that go with a day's puzzle, as a file of their own."""
    LAST_ANSWER = "last-answer"
    """The answer to a puzzle of the last issue, which has no next issue to carry it."""
    GRID = "grid"
    """A puzzle's grid alone, for a page on which the paper sets its own type."""


PageKey = tuple[date, int, str]
"""A date, a slot and a role: which of a paper's pages is meant, whatever its files are named."""


@dataclass(frozen=True, slots=True)
class AnswerTo:
    number: int
    """0 for a former supplier's puzzle that came before issue 1."""
    slot: int
    source: Edition | Previous


@dataclass(frozen=True, slots=True)
class Page:
    """One piece of artwork, which is one file in each format."""

    slug: str
    date: date
    slot: int
    role: Role
    number: int
    edition: Edition | None
    answers: tuple[AnswerTo, ...]
    file_name: str | None = field(compare=False, repr=False)
    """The paper's pattern. It changes nothing on the page."""
    parts: tuple["Page", ...] = ()
    """For a whole issue on one page, a page for each puzzle. `edition` is then the first's."""

    @property
    def puzzles(self) -> tuple["Page", ...]:
        """A page for each puzzle that it prints."""
        return self.parts or ((self,) if self.edition else ())

    @property
    def editions(self) -> list[Edition]:
        return [each.edition for each in self.puzzles if each.edition]

    def grid_alone(self) -> Self:
        return replace(self, role=Role.GRID, answers=())

    @property
    def place(self) -> PageKey:
        return self.date, self.slot, self.role

    @property
    def stem(self) -> str:
        """The name of its files, without the extension."""
        issue = name_of_issue(self.file_name, self.slug, self.date, self.number)
        further = f"-{self.slot}" if self.slot > 1 else ""
        suffix = "" if self.role is Role.PUZZLE else f"-{self.role}"
        return f"{issue}{further}{suffix}"

    def names(self, formats: Iterable[str]) -> tuple[str, ...]:
        return tuple(f"{self.stem}.{extension}" for extension in formats)


def pages_of(
    calendar: Calendar, paper: Paper, first: date = date.min, last: date = date.max
) -> Iterator[Page]:
    """The pages that the paper gets for its assigned issues between two dates."""
    for page in possible_pages(calendar, paper, first, last):
        if page.role is not Role.ANSWER or paper.publication.answer_file:
            yield page


def possible_pages(
    calendar: Calendar,
    paper: Paper,
    first: date = date.min,
    last: date = date.max,
    *,
    whole: bool | None = None,
) -> Iterator[Page]:
    """The same, with separate answers whether the paper asks for them or not.

    With a `height`, each issue is one page. `whole` overrules that, either way.
    """
    whole = bool(paper.publication.height) if whole is None else whole
    for place in range(bisect_left(paper.issues, first), bisect_right(paper.issues, last)):
        pages = _issue(calendar, paper, place)
        yield from _joined(list(pages)) if whole else pages


def puzzles_of(calendar: Calendar, paper: Paper, first: date, last: date) -> list[Page]:
    """A page for each puzzle between two dates, also where several share a page."""
    pages = possible_pages(calendar, paper, first, last, whole=False)
    return [page for page in pages if page.edition]


def page_at(calendar: Calendar, paper: Paper, place: PageKey) -> Page | None:
    """The page that holds this slot, which may be that of the whole issue."""
    day, slot, role = place
    apart = list(possible_pages(calendar, paper, day, day, whole=False))
    grids = (page.grid_alone() for page in apart if page.edition)
    found = next((page for page in (*apart, *grids) if page.place == (day, slot, role)), None)
    if found and paper.publication.height and role != Role.GRID:
        return next(page for page in _joined(apart) if page.role == role)
    return found


def _joined(pages: list[Page]) -> Iterator[Page]:
    """One for each role."""
    for role in dict.fromkeys(page.role for page in pages):
        same = [page for page in pages if page.role is role]
        answers = sorted((each for page in same for each in page.answers), key=lambda a: a.slot)
        parts = tuple(page for page in same if page.edition)
        yield replace(same[0], answers=tuple(answers), parts=parts)


def _issue(calendar: Calendar, paper: Paper, place: int) -> Iterator[Page]:
    day = paper.issues[place]
    number = paper.publication.first_number + place
    editions, pattern = calendar.days[day], paper.publication.file_name
    before: Sequence[Edition | Previous] = paper.publication.previous
    if place:
        last = paper.issues[place - 1]
        # No answer is better than the answer to another puzzle.
        before = () if last in paper.doubted else calendar.days[last]
    due = [AnswerTo(number - 1, slot, source) for slot, source in enumerate(before, 1)]
    for slot, edition in enumerate(editions, 1):
        orphans = due[len(editions) :] if slot == 1 else []
        answers = (*due[slot - 1 : slot], *orphans)
        yield Page(paper.slug, day, slot, Role.PUZZLE, number, edition, answers, pattern)
        if answers:
            yield Page(paper.slug, day, slot, Role.ANSWER, number, None, answers, pattern)
    if day == paper.issues[-1] and day not in paper.doubted and calendar.is_over(paper):
        for slot, edition in enumerate(editions, 1):
            answer = AnswerTo(number, slot, edition)
            yield Page(paper.slug, day, slot, Role.LAST_ANSWER, number, None, (answer,), pattern)
