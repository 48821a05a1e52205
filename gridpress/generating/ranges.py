"""Options that take one number or two, such as `clues` and `minutes`."""

import re

from gridpress.errors import RequestError

Range = str | float | tuple[float, float] | list[float]
"""One number or two: `30`, `"28-32"` or `(28, 32)`."""

ENDLESS_MINUTES = 999.0
"""The upper end of a range that is meant to have none."""
_MOST_MINUTES = 10_000
_NUMBER = r"\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*"
_RANGE = re.compile(f"{_NUMBER}(?:[-\N{EN DASH}]{_NUMBER})?")


def parse_range(value: Range, name: str) -> tuple[float, float]:
    text = "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = _RANGE.fullmatch(text)
    if not match:
        raise RequestError(f"{name} must be a number or a range written LOW-HIGH, not {value!r}")
    low, high = float(match[1]), float(match[2] or match[1])
    if low > high:
        raise RequestError(f"{name} {text.strip()} runs backwards; put the lower number first")
    return low, high


def minutes_range(value: Range) -> tuple[float, float]:
    """One whole number stands for the times that round to it."""
    low, high = parse_range(value, "minutes")
    if not 0 < high <= _MOST_MINUTES:
        raise RequestError(f"minutes must be above 0 and at most {_MOST_MINUTES:,}, not {high:g}")
    if low == high and low.is_integer():
        return low - 0.5, round(high + 0.4, 1)
    return low, high


def spelled_range(ends: tuple[float, float], style: str = "g") -> str:
    return "-".join(format(end, style) for end in dict.fromkeys(ends))


def spelled_minutes(ends: tuple[float, float]) -> str:
    if ends[1] >= ENDLESS_MINUTES and ends[0] != ends[1]:
        return f"{ends[0]:g} minutes or more"
    return f"{spelled_range(ends)} minutes" if ends[0] else f"up to {ends[1]:g} minutes"
