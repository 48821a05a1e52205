"""Checks the stored puzzles again, and regrades those that an older grader rated."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from app.actions.call import Call, Permission, action
from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError
from gridpress.formats.entries import COMPLETE
from gridpress.generating.generate import prepare
from gridpress.grading.grade import grade_grid
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import GRADER_VERSION, Puzzle
from models.stock.puzzles import (
    GRADES,
    StoredPuzzle,
    count_puzzles,
    every_record,
    miscounted_levels,
    regrade,
)
from models.stock.selection import Selection

_FACTS = ("solution", "clues", "fingerprint")


@dataclass(frozen=True, slots=True)
class Damage:
    id: int | None
    """The puzzle's, or None for a problem with the stock as a whole."""
    problem: str


@dataclass(slots=True)
class Verification:
    checked: int = 0
    problem_count: int = 0
    regraded: int = 0
    outdated: int = 0
    """Still rated by an older grader."""
    judged: int = 0
    """Those that the editorial rules now judge otherwise."""


@dataclass(frozen=True, slots=True)
class _Verdict:
    id: int
    problems: list[str]
    newer: Puzzle | None = None
    """The puzzle as it would be stored today, if that differs."""
    is_outdated: bool = False


@action(Permission.ADMINISTER)
def count_stored(call: Call) -> int:
    with call.engine.connect() as connection:
        return count_puzzles(connection, Selection(include_used=True))


@action(Permission.ADMINISTER)
def verify_stock(
    call: Call,
    workers: int,
    on_damage: Callable[[Damage], None],
    on_progress: Callable[[int], None],
    *,
    regrading: bool,
) -> Verification:
    tally = Verification()

    def report(puzzle_id: int | None, problem: str) -> None:
        tally.problem_count += 1
        on_damage(Damage(puzzle_id, problem))

    with closing(map_in_order(_judge, every_record(call.engine), workers, prepare)) as verdicts:
        for verdict in verdicts:
            tally.checked += 1
            for problem in verdict.problems:
                report(verdict.id, problem)
            is_updated = False
            if regrading and verdict.newer:
                with call.engine.begin() as connection:
                    is_updated = regrade(connection, verdict.id, verdict.newer)
            tally.regraded += is_updated and verdict.is_outdated
            tally.judged += is_updated and not verdict.is_outdated
            tally.outdated += verdict.is_outdated and not is_updated
            on_progress(tally.checked)
    with call.engine.connect() as connection:
        for kind, level in miscounted_levels(connection):
            report(None, f"the stock's count of {kind} {level} puzzles is wrong")
    return tally


def _judge(record: tuple[StoredPuzzle, int]) -> _Verdict:
    stored, grader_version = record
    try:
        graded = grade_grid(Grid.of(stored))
    except GridpressError as error:
        return _Verdict(stored.id, [str(error)])
    # Another grader's grades may differ and still be right for their time.
    compared = _FACTS + (GRADES if grader_version == GRADER_VERSION else ())
    problems = list(_differences(stored, graded, compared))
    if "." not in stored.puzzle:
        problems.append(COMPLETE)
    is_outdated = grader_version < GRADER_VERSION
    if problems or not (is_outdated or bool(stored.edited) != graded.edited):
        return _Verdict(stored.id, problems)
    return _Verdict(stored.id, [], graded, is_outdated)


def _differences(stored: Puzzle, graded: Puzzle, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        if (found := getattr(stored, name)) != (right := getattr(graded, name)):
            yield f"{name} is stored as {found}, but should be {right}"
