"""Checks the stored puzzles again, and regrades those that an older grader rated."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from sqlalchemy import Engine

from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError
from gridpress.formats.entries import COMPLETE
from gridpress.generating.generate import prepare
from gridpress.grading.grade import grade_grid
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from gridpress.versions import GRADER_VERSION
from models.stock.puzzles import (
    GRADES,
    GradedRecord,
    every_record,
    miscounted_levels,
    record_edited,
    regrade,
)

_FACTS = ("solution", "clues", "fingerprint")
_JUDGED_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class Problem:
    id: int | None
    """The puzzle's, or None for a problem with the stock as a whole."""
    problem: str


@dataclass(slots=True)
class Tally:
    checked: int = 0
    problem_count: int = 0
    regraded: int = 0
    outdated: int = 0
    """Still rated by an older grader."""
    judged: int = 0
    """By the editorial rules, for the first time."""


@dataclass(frozen=True, slots=True)
class _Verdict:
    id: int
    problems: list[str] = field(default_factory=list)
    newer_grades: Puzzle | None = None
    edited: bool | None = None
    """Only if the stock does not know it yet."""


def verify_stock(
    engine: Engine,
    workers: int,
    on_problem: Callable[[Problem], None],
    on_progress: Callable[[int], None],
    *,
    regrading: bool,
) -> Tally:
    tally, judged = Tally(), dict[int, bool]()
    with closing(map_in_order(_judge, every_record(engine), workers, prepare)) as verdicts:
        for verdict in verdicts:
            tally.checked += 1
            for problem in verdict.problems:
                tally.problem_count += 1
                on_problem(Problem(verdict.id, problem))
            if verdict.newer_grades:
                if regrading and _regrade(engine, verdict.id, verdict.newer_grades):
                    tally.regraded += 1
                else:
                    tally.outdated += 1
            if regrading and verdict.edited is not None:
                judged[verdict.id] = verdict.edited
                if len(judged) == _JUDGED_AT_ONCE:
                    tally.judged += _record(engine, judged)
            on_progress(tally.checked)
    tally.judged += _record(engine, judged)
    with engine.connect() as connection:
        for kind, level in miscounted_levels(connection):
            tally.problem_count += 1
            on_problem(Problem(None, f"the stock's count of {kind} {level} puzzles is wrong"))
    return tally


def _record(engine: Engine, judged: dict[int, bool]) -> int:
    """Store these verdicts and forget them. Gives how many they were."""
    if count := len(judged):
        with engine.begin() as connection:
            record_edited(connection, judged)
        judged.clear()
    return count


def _regrade(engine: Engine, puzzle_id: int, graded: Puzzle) -> bool:
    with engine.begin() as connection:
        return regrade(connection, puzzle_id, graded)


def _judge(record: GradedRecord) -> _Verdict:
    stored = record.puzzle
    try:
        graded = grade_grid(Grid.of(stored))
    except GridpressError as error:
        return _Verdict(stored.id, [str(error)])
    # Another grader's grades may differ and still be right for their time.
    compared = _FACTS + (GRADES if record.grader_version == GRADER_VERSION else ())
    problems = list(_differences(stored, graded, compared))
    if "." not in stored.puzzle:
        problems.append(COMPLETE)
    outdated = record.grader_version < GRADER_VERSION and not problems
    edited = graded.edited if stored.edited is None and not problems else None
    return _Verdict(stored.id, problems, graded if outdated else None, edited)


def _differences(stored: Puzzle, graded: Puzzle, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        if (found := getattr(stored, name)) != (right := getattr(graded, name)):
            yield f"{name} is stored as {found}, but should be {right}"
