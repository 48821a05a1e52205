"""What each of a paper's files holds."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import partial
from typing import Self, cast

from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication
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

    publication: Publication = field(compare=False, repr=False)
    date: date
    slot: int
    role: Role
    number: int
    edition: Edition | None
    answers: tuple[AnswerTo, ...]
    parts: tuple["Page", ...] = ()
    """For a whole issue on one page, a page for each puzzle. `edition` is then the first's."""

    @property
    def slug(self) -> str:
        return self.publication.slug

    @property
    def label(self) -> str:
        return self.publication.label(self.number, self.slot)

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
        issue = name_of_issue(self.publication.file_name, self.slug, self.date, self.number)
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
    before = paper.issues[: bisect_left(paper.issues, first)][-1:]
    opening = paper.issues[len(paper.past) :][:1]
    due: Sequence[AnswerTo] = ()
    for day, numbers in calendar.numbers(paper, min([first, *before])):
        if day > last:
            break
        editions = zip(numbers, calendar.editions_of(paper, day), strict=True)
        own = [AnswerTo(number, slot, each) for slot, (number, each) in enumerate(editions, 1)]
        if day in opening:
            due = _owed_at_first(paper, due)
        if day >= first:
            pages = _issue(calendar, paper, day, own, due)
            yield from _joined(list(pages)) if whole else pages
        # No answer is better than the answer to another puzzle.
        due = () if day in paper.doubted else own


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


def _owed_at_first(paper: Paper, last_of_past: Sequence[AnswerTo]) -> Sequence[AnswerTo]:
    """The answers to `previous`, or else to the past's last issue, if the numbers go on from it."""
    publication, numbers = paper.publication, paper.first_numbers()
    if last_of_past and not publication.previous:
        return last_of_past if paper.goes_on_from_past else ()
    owed = []
    for slot, puzzle in reversed(list(enumerate(publication.previous, 1))):
        series = publication.series_of(puzzle.kind or "classic")
        owed.append(AnswerTo(max(0, numbers[series] - 1), slot, puzzle))
        numbers[series] -= publication.by_kind
    return owed[::-1]


def _issue(
    calendar: Calendar, paper: Paper, day: date, own: Sequence[AnswerTo], due: Sequence[AnswerTo]
) -> Iterator[Page]:
    """`own` are the answers to its own puzzles, and `due` those that it prints."""
    page = partial(Page, paper.publication, day)
    for each in own:
        slot, edition = each.slot, cast(Edition, each.source)
        answers = (*due[slot - 1 : slot], *(due[len(own) :] if slot == 1 else ()))
        yield page(slot, Role.PUZZLE, each.number, edition, answers)
        if answers:
            yield page(slot, Role.ANSWER, each.number, None, answers)
    if day == paper.issues[-1] and day not in paper.doubted and calendar.is_over(paper):
        yield from (page(each.slot, Role.LAST_ANSWER, each.number, None, (each,)) for each in own)
