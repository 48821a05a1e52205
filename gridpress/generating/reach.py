"""What a search can be expected to find, how much work it is given, and what to try if it fails."""

import math
from dataclasses import replace
from typing import NamedTuple

from gridpress.errors import ExhaustedError, RequestError
from gridpress.generating.options import EDITED, OPTIONS, spelled_range
from gridpress.generating.request import Request
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.ratings import LEVELS, level_of


class OutOfReachError(RequestError, ExhaustedError):
    """Such a puzzle may exist, but a search would only run out. It is refused before it starts."""


class _Seen(NamedTuple):
    """The extremes among some thousands of classic puzzles of a level, made in every way."""

    fewest_clues: int
    most_clues: int
    least_minutes: float
    least_with_usual_clues: float
    most_minutes: float
    most_steps: int


_SEEN = {
    "beginner": _Seen(22, 80, 1.5, 2.2, 8.2, 59),
    "easy": _Seen(21, 68, 2.9, 3.7, 10.9, 14),
    "medium": _Seen(20, 68, 4.6, 6.2, 14.7, 11),
    "hard": _Seen(21, 60, 5.6, 7.5, 16.9, 16),
    "expert": _Seen(21, 68, 6.1, 8.0, 19.1, 7),
    "diabolical": _Seen(21, 64, 7.2, 10.3, 21.2, 23),
    "extreme": _Seen(23, 40, 10.0, 13.2, 22.8, 31),
}
_FEWEST_CLUES_SEEN = {
    "8x8": 16, "12x12": 44, "16x16": 85, "x": 16, "hyper": 15, "jigsaw": 15, "samurai": 92,
    "odd-even": 10,
}  # fmt: skip
_FEWEST_FOR_FULL_HOUSES = 60
_HIGHEST_RATING = 9.5
_MARGIN_OF_MINUTES = 1.3


def check_reach(request: Request) -> None:
    """Refuse what is far outside anything that the generator has given."""
    if request.rating[0] > _HIGHEST_RATING:
        words = f"no search has found a rating above {_HIGHEST_RATING}; try 8.0-9.0"
        raise OutOfReachError(words, at="rating")
    if request.kind != "classic":
        fewest = _FEWEST_CLUES_SEEN.get(request.kind, 0)
        if request.clues[1] < 0.85 * fewest - 2 and not request.pattern:
            raise _refused("clues", request, f"{request.kind} puzzles have had {fewest} or more")
        return
    low, high = request.rating
    seen = [_SEEN[e.name] for e in LEVELS if low <= e.ratings[1] and e.ratings[0] <= high]
    these = f"{request.level} puzzles" if request.level else "such puzzles"
    fewest, most = min(e.fewest_clues for e in seen), max(e.most_clues for e in seen)
    if high == 1.0 and request.clues[1] < _FEWEST_FOR_FULL_HOUSES:
        raise OutOfReachError(
            f"a puzzle rated 1.0 has only full houses, so it needs {_FEWEST_FOR_FULL_HOUSES} "
            f"clues or more, not {spelled_range(request.clues)}",
            at="clues",
        )
    too_few = request.clues[1] < fewest - 2 and not request.pattern
    if too_few or request.clues[0] > (most + 81) // 2:
        easily = f"{fewest + 4} to {(fewest + most) // 2}"
        raise _refused("clues", request, f"{these} have had {fewest} to {most}, so try {easily}")
    if request.minutes:
        _check_minutes(request, request.minutes, seen, these)
    most = min(max(each.most_steps for each in seen), 81 - request.clues[0])
    if request.steps and request.steps > min(2 * most, 81 - request.clues[0]):
        raise _refused("steps", request, f"{these} have had at most {most}")


def _refused(option: str, request: Request, seen: str) -> OutOfReachError:
    wanted = OPTIONS[option].said(getattr(request, option))
    words = "no search would find {wanted}: {seen}"
    return OutOfReachError(words, code="out_of_reach", at=option, wanted=wanted, seen=seen)


def _check_minutes(
    request: Request, minutes: tuple[float, float], seen: list[_Seen], these: str
) -> None:
    usual_clues = request.has_usual_clues
    least = min(e.least_with_usual_clues if usual_clues else e.least_minutes for e in seen)
    most = max(each.most_minutes for each in seen)
    if minutes[1] < least / _MARGIN_OF_MINUTES or minutes[0] > most * _MARGIN_OF_MINUTES:
        raise _refused("minutes", request, f"{these} have taken {least:g} to {most:g}")


# The likeliest cause first. Any other option is one to leave out.
_TO_WIDEN = {
    "clues": "widen",
    "minutes": "widen",
    "steps": "lower",
    "pattern": "choose another",
    "without": "name fewer in",
    "rating": "widen",
}


def option_to_widen(request: Request) -> str:
    """Advice, as a template, for a search that finds no more: the options that narrow it."""
    asked = request.asked()
    narrowing = replace(asked, level=None, kind=None, symmetry=None, style=None).given()
    verbs = {name: verb for name, verb in _TO_WIDEN.items() if name in narrowing}
    advice = [f"{verbs.get(name, 'leave out')} {{@{name}}}" for name in verbs | narrowing]
    plainer = ["set {@style} to plain"] if request.style == EDITED else []
    if request.symmetry != "none" and not (request.pattern or request.may_drop_symmetry):
        plainer.insert(0 if asked.symmetry else 1, "set {@symmetry} to none")
    others = "choose other {@clues}, or another {@level} or {@kind}"
    return ", or ".join((advice + plainer)[:3]) or others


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
    easiest, hardest = (_JOB_SIZES[level_of(rating).name] for rating in request.rating)
    digs = math.ceil(request.more_digs / 2)  # An attempt ends with the first dig that succeeds.
    attempts = max(hardest[1] // cost // digs, 2)
    quota, patience = math.ceil(easiest[0] / cost), _PATIENCE_IN_JOBS * attempts
    if kind.is_classic and request.usual_style == EDITED:
        # These come so quickly that a fleet would ask for more jobs than the scheduler can send.
        return Budget(min(_USUAL_SPEED * quota, _LARGEST_JOB), _USUAL_SPEED * attempts, patience)
    return Budget(quota, attempts, patience)
