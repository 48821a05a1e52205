"""Reads the options of `generate` as a list of requests, each with its count."""

from typing import Any

from gridpress.errors import RequestError
from gridpress.levels import level_named
from gridpress.request import Request

DEFAULT_COUNT = 1


def read_order(count: int | None, mix: str | None, **options: Any) -> list[tuple[Request, int]]:
    given = {name: value for name, value in options.items() if value is not None}
    if mix is None:
        return [(Request.parse(**given), DEFAULT_COUNT if count is None else count)]
    if count is not None or "level" in given:
        raise RequestError("--mix names the levels and their counts; leave out --level and --count")
    return [(Request.parse(level=level, **given), n) for level, n in parse_mix(mix).items()]


def parse_mix(mix: str) -> dict[str, int]:
    """`easy=500,hard=200` as counts by level, in the order given."""
    counts: dict[str, int] = {}
    for part in mix.split(","):
        name, _, number = part.partition("=")
        try:
            count = int(number)
        except ValueError:
            raise RequestError(
                f"cannot read {part.strip()!r} in the mix; write it like easy=1500,hard=200"
            ) from None
        if (level := level_named(name).name) in counts:
            raise RequestError(f"the mix names {level} twice")
        counts[level] = count
    return counts
