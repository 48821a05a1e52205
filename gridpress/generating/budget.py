"""How much work a request is given: by one job, and before the search is given up."""

import math
from typing import NamedTuple

from gridpress.generating.options import EDITED
from gridpress.generating.request import Request
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.ratings import level_of

# By level, the puzzles of a job, and its budget of attempts: about a second or two of work.
_JOB_SIZES = {
    "beginner": (2_000, 30_000),
    "easy": (2_000, 30_000),
    "medium": (2_000, 30_000),
    "hard": (1_000, 20_000),
    "expert": (1_000, 20_000),
    "diabolical": (800, 8_000),
    "extreme": (40, 5_000),
}
_PATIENCE_IN_JOBS = 25
_COST_OF_A_PATTERN = 150
_USUAL_SPEED, _LARGEST_JOB = 3, 3_000


class Budget(NamedTuple):
    job_quota: int
    job_attempts: int
    patience: int
    """How many attempts in a row may find nothing."""


def budget_for(request: Request) -> Budget:
    kind = kind_named(request.kind)
    if kind.has_few_grids:
        # One job must get past all the symmetric puzzles, as the stock may have them already.
        return Budget(2_000, 30_000, 5 * 30_000)
    cost = kind.attempt_cost * (_COST_OF_A_PATTERN if request.pattern else 1)
    easiest, hardest = (_JOB_SIZES[level_of(rating).name] for rating in request.ratings)
    attempts = max(hardest[1] // cost, 2)
    quota, patience = math.ceil(easiest[0] / cost), _PATIENCE_IN_JOBS * attempts
    if kind.is_classic and request.usual_style == EDITED:
        # These come so quickly that a fleet would ask for more jobs than the scheduler can send.
        return Budget(min(_USUAL_SPEED * quota, _LARGEST_JOB), _USUAL_SPEED * attempts, patience)
    return Budget(quota, attempts, patience)
