"""What each of a paper's files holds: which puzzle, under which number, with which answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Self

from publishing.calendar.series import Edition, Paper, Series
from publishing.settings.file_names import name_of_issue
from publishing.settings.previous import Previous


class Role(StrEnum):
    PUZZLE = "puzzle"
    ANSWER = "answer"
    """The answers that go with a day's puzzle, as a file of their own."""
    LAST_ANSWER = "last-answer"
    """The answer to a puzzle of the last issue, which has no next issue to carry it."""
    GRID = "grid"
    """A puzzle's grid alone, for a page on which the paper sets its own type."""


Place = tuple[date, int, str]
"""A date, a slot and a role: which of a paper's sheets is meant, whatever its files are named."""


@dataclass(frozen=True, slots=True)
class AnswerTo:
    number: int
    """0 for a former supplier's puzzle that came before issue 1."""
    slot: int
    source: Edition | Previous


@dataclass(frozen=True, slots=True)
class Sheet:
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
    parts: tuple["Sheet", ...] = ()
    """For a whole issue on one page, a sheet for each puzzle. `edition` is then the first's."""

    @property
    def puzzles(self) -> tuple["Sheet", ...]:
        """A sheet for each puzzle that it prints."""
        return self.parts or ((self,) if self.edition else ())

    @property
    def editions(self) -> list[Edition]:
        return [each.edition for each in self.puzzles if each.edition]

    def grid_alone(self) -> Self:
        return replace(self, role=Role.GRID, answers=())

    @property
    def place(self) -> Place:
        return self.date, self.slot, self.role

    @property
    def stem(self) -> str:
        """The name of its files, without the extension."""
        issue = name_of_issue(self.file_name, self.slug, self.date, self.number)
        further = f"-{self.slot}" if self.slot > 1 else ""
        suffix = "" if self.role is Role.PUZZLE else f"-{self.role}"
        return f"{issue}{further}{suffix}"


def sheets_of(
    series: Series, paper: Paper, first: date = date.min, last: date = date.max
) -> Iterator[Sheet]:
    """The sheets that the paper gets for its assigned issues between two dates."""
    for sheet in possible_sheets(series, paper, first, last):
        if sheet.role is not Role.ANSWER or paper.publication.answer_file:
            yield sheet


def possible_sheets(
    series: Series,
    paper: Paper,
    first: date = date.min,
    last: date = date.max,
    *,
    whole: bool | None = None,
) -> Iterator[Sheet]:
    """The same, with separate answers whether the paper asks for them or not.

    With a `height`, each issue is one page. `whole` overrules that, either way.
    """
    whole = bool(paper.publication.height) if whole is None else whole
    for place in range(bisect_left(paper.issues, first), bisect_right(paper.issues, last)):
        sheets = _issue(series, paper, place)
        yield from _joined(list(sheets)) if whole else sheets


def puzzles_of(series: Series, paper: Paper, first: date, last: date) -> list[Sheet]:
    """A sheet for each puzzle between two dates, also where several share a page."""
    sheets = possible_sheets(series, paper, first, last, whole=False)
    return [sheet for sheet in sheets if sheet.edition]


def sheet_at(series: Series, paper: Paper, place: Place) -> Sheet | None:
    """The sheet that holds this slot, which may be that of the whole issue."""
    day, slot, role = place
    apart = list(possible_sheets(series, paper, day, day, whole=False))
    grids = (sheet.grid_alone() for sheet in apart if sheet.edition)
    found = next((sheet for sheet in (*apart, *grids) if sheet.place == (day, slot, role)), None)
    if found and paper.publication.height and role != Role.GRID:
        return next(sheet for sheet in _joined(apart) if sheet.role == role)
    return found


def _joined(sheets: list[Sheet]) -> Iterator[Sheet]:
    """One for each role."""
    for role in dict.fromkeys(sheet.role for sheet in sheets):
        same = [sheet for sheet in sheets if sheet.role is role]
        answers = sorted((each for sheet in same for each in sheet.answers), key=lambda a: a.slot)
        parts = tuple(sheet for sheet in same if sheet.edition)
        yield replace(same[0], answers=tuple(answers), parts=parts)


def _issue(series: Series, paper: Paper, place: int) -> Iterator[Sheet]:
    day = paper.issues[place]
    number = paper.publication.first_number + place
    editions, pattern = series.days[day], paper.publication.file_name
    before: Sequence[Edition | Previous] = paper.publication.previous
    if place:
        before = series.days[paper.issues[place - 1]]
    due = [AnswerTo(number - 1, slot, source) for slot, source in enumerate(before, 1)]
    for slot, edition in enumerate(editions, 1):
        orphans = due[len(editions) :] if slot == 1 else []
        answers = (*due[slot - 1 : slot], *orphans)
        yield Sheet(paper.slug, day, slot, Role.PUZZLE, number, edition, answers, pattern)
        if answers:
            yield Sheet(paper.slug, day, slot, Role.ANSWER, number, None, answers, pattern)
    if day == paper.issues[-1] and series.is_over(paper):
        for slot, edition in enumerate(editions, 1):
            answer = AnswerTo(number, slot, edition)
            yield Sheet(paper.slug, day, slot, Role.LAST_ANSWER, number, None, (answer,), pattern)
