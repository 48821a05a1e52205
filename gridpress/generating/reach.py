"""What a search can be expected to find, and what to say when it finds no more."""

from typing import NamedTuple

from gridpress.errors import ExhaustedError, RequestError
from gridpress.generating.options import EDITED
from gridpress.generating.ranges import spelled_range
from gridpress.generating.request import USUAL_SYMMETRY, Request
from gridpress.puzzle.ratings import LEVELS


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
    if request.ratings[0] > _HIGHEST_RATING:
        raise OutOfReachError(
            f"no search has found a `rating` above {_HIGHEST_RATING}; try 8.0-9.0"
        )
    if request.kind != "classic":
        fewest = _FEWEST_CLUES_SEEN.get(request.kind, 0)
        if request.clues[1] < 0.85 * fewest - 2 and not request.pattern:
            raise _clues_refused(request, f"{request.kind} puzzles have had {fewest} or more")
        return
    low, high = request.ratings
    seen = [_SEEN[e.name] for e in LEVELS if low <= e.ratings[1] and e.ratings[0] <= high]
    these = f"{request.level} puzzles" if request.level else "such puzzles"
    fewest, most = min(e.fewest_clues for e in seen), max(e.most_clues for e in seen)
    if high == 1.0 and request.clues[1] < _FEWEST_FOR_FULL_HOUSES:
        raise OutOfReachError(
            f"a puzzle rated 1.0 has only full houses, so it needs {_FEWEST_FOR_FULL_HOUSES} "
            f"`clues` or more, not {spelled_range(request.clues)}"
        )
    too_few = request.clues[1] < fewest - 2 and not request.pattern
    if too_few or request.clues[0] > (most + 81) // 2:
        easily = f"{fewest + 4} to {(fewest + most) // 2}"
        raise _clues_refused(request, f"{these} have had {fewest} to {most}, so try {easily}")
    if request.minutes:
        _check_minutes(request.minutes, request.has_usual_clues, seen, these)
    most = min(max(each.most_steps for each in seen), 81 - request.clues[0])
    if request.steps and request.steps > min(2 * most, 81 - request.clues[0]):
        raise OutOfReachError(
            f"no search would find {request.steps} `steps`: {these} have had at most {most}"
        )


def _clues_refused(request: Request, seen: str) -> OutOfReachError:
    return OutOfReachError(f"no search would find {spelled_range(request.clues)} `clues`: {seen}")


def _check_minutes(
    minutes: tuple[float, float], usual_clues: bool, seen: list[_Seen], these: str
) -> None:
    least = min(e.least_with_usual_clues if usual_clues else e.least_minutes for e in seen)
    most = max(each.most_minutes for each in seen)
    if minutes[1] < least / _MARGIN_OF_MINUTES or minutes[0] > most * _MARGIN_OF_MINUTES:
        raise OutOfReachError(
            f"no search would find {spelled_range(minutes)} `minutes`: "
            f"{these} have taken {least:g} to {most:g}"
        )


def option_to_widen(request: Request) -> str:
    """Advice that names the options which narrow the request, the likeliest cause first."""
    drawn = request.pattern is not None
    symmetric = request.symmetry != "none" and not (drawn or request.may_drop_symmetry)
    narrowing = {
        "widen `clues`": not (request.has_usual_clues or drawn),
        "widen `minutes`": request.minutes,
        "lower `steps`": request.steps,
        "choose another `pattern`": drawn,
        "leave out `hardest`": request.hardest,
        "leave out `needs`": request.needs,
        "name fewer in `without`": request.without,
        "widen `rating`": request.level and not (request.is_whole_level or request.hardest),
        "set `symmetry` to none": symmetric and request.symmetry != USUAL_SYMMETRY,
        "set `style` to plain": request.style == EDITED,
    }
    advice = [words for words, narrows in narrowing.items() if narrows]
    if symmetric and request.symmetry == USUAL_SYMMETRY:
        advice.append("set `symmetry` to none")
    return ", or ".join(advice[:3]) or "choose other `clues`, or another `level` or `kind`"
