"""What readers' times say: how a paper compares with our estimates, and a puzzle with its level."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median
from typing import Literal

from sqlalchemy import Connection

from models.publishing.plays import Tally, plays_between

Verdict = Literal["harder", "easier"]

LOOKING_BACK = timedelta(days=90)
_PUZZLES_FOR_A_PACE = 10
_FEWEST_PEERS = 3
_MUCH = 1.5
_STANDARD_ERRORS = 3


def pace_of(connection: Connection, publication_id: int, day: date) -> float | None:
    """Its readers' times over our estimates, before this day. None until enough have solved."""
    played = plays_between(connection, publication_id, day - LOOKING_BACK, day - timedelta(days=1))
    ratios = [
        seconds / 60 / minutes
        for tally, minutes in played.values()
        if minutes and (seconds := tally.median_seconds)
    ]
    return round(median(ratios), 2) if len(ratios) >= _PUZZLES_FOR_A_PACE else None


def at_pace(minutes: float | None, pace: float | None) -> float | None:
    return round(minutes * pace, 1) if minutes and pace else minutes


def verdict_on(tally: Tally, peers: Sequence[int]) -> Verdict | None:
    """Whether it took much longer or shorter than the medians of its `peers`, and not by chance."""
    if tally.median_seconds is None or len(peers) < _FEWEST_PEERS:
        return None
    gap = math.log(tally.quantile(0.5) / median(peers))
    # Times are near enough log-normal, where a median's standard error follows from the quartiles.
    error = 0.93 * math.log(tally.quantile(0.75) / tally.quantile(0.25)) / math.sqrt(tally.timed)
    if abs(gap) < max(math.log(_MUCH), _STANDARD_ERRORS * error):
        return None
    return "harder" if gap > 0 else "easier"
