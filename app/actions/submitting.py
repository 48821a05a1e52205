"""Reads the options of `generate` as a list of requests, each with its count."""

from collections.abc import Iterable, Mapping
from typing import Any

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from gridpress.grading.levels import level_named

DEFAULT_COUNT = 1

Order = list[tuple[Request, int]]


def read_order(count: int | None, mix: str | Mapping[str, int] | None, **options: Any) -> Order:
    given = {name: value for name, value in options.items() if value is not None}
    if mix is None:
        return [(Request.parse(**given), DEFAULT_COUNT if count is None else count)]
    if count is not None or "level" in given:
        raise RequestError("--mix names the levels and their counts; leave out --level and --count")
    counts = parse_mix(mix) if isinstance(mix, str) else _by_level(mix.items())
    return [(Request.parse(level=level, **given), n) for level, n in counts.items()]


def parse_mix(mix: str) -> dict[str, int]:
    """`easy=500,hard=200` as counts by level, in the order given."""
    return _by_level(map(_level_and_count, mix.split(",")))


def _level_and_count(part: str) -> tuple[str, int]:
    name, _, number = part.partition("=")
    try:
        return name, int(number)
    except ValueError:
        raise RequestError(
            f"cannot read {part.strip()!r} in the mix; write it like easy=1500,hard=200"
        ) from None


def _by_level(parts: Iterable[tuple[str, int]]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for name, count in parts:
        if (level := level_named(name).name) in counts:
            raise RequestError(f"the mix names {level} twice")
        counts[level] = count
    if not counts:
        raise RequestError("the mix names no level")
    return counts
