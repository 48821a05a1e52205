"""Submitting an order: the options of `generate` as requests, each with its count."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Engine

from gridpress.errors import RequestError
from gridpress.generating.options import PLAIN
from gridpress.generating.reach import check_reach
from gridpress.generating.request import Request
from gridpress.puzzle.difficulty import level_named
from models.pipeline.batches import Batch, get_batches, random_seed, submit
from models.refusals import NameTakenError
from models.repeats import find_submission, record_submission

DEFAULT_COUNT = 1

Order = list[tuple[Request, int]]


def read_order(count: int | None, mix: str | Mapping[str, int] | None, **options: Any) -> Order:
    given = {name: value for name, value in options.items() if value is not None}
    if mix is None:
        return [(Request.parse(**given), DEFAULT_COUNT if count is None else count)]
    if count is not None or "level" in given:
        raise RequestError("`mix` names the levels and their counts; leave out `level` and `count`")
    counts = parse_mix(mix) if isinstance(mix, str) else _by_level(mix.items())
    return [(Request.parse(level=level, **given), n) for level, n in counts.items()]


def submit_order(
    engine: Engine,
    order: Order,
    seed: int | None = None,
    priority: int = 0,
    once: tuple[int, str] | None = None,
) -> tuple[list[Batch], bool]:
    """A batch for each request, all with one seed, and whether they were made just now.

    `once` is a token's id and a key of its own. Given again, it gives the same batches.
    """
    with engine.begin() as connection:

        def submit_all() -> list[Batch]:
            for request, _ in order:
                check_reach(request)
            shared = random_seed() if seed is None else seed
            return [submit(connection, *each, seed=shared, priority=priority) for each in order]

        if once is None:
            return submit_all(), True
        # The batches hold the rest of the order.
        style = next(filter(None, (request.asked().style for request, _ in order)), None)
        options = {"style": style, "seed": seed, "priority": priority}
        if not (earlier := find_submission(connection, *once)):
            made = submit_all()
            record_submission(connection, *once, options, [batch.id for batch in made])
            return made, True
        made = get_batches(connection, earlier.batch_ids)
        ordered = [(Request.parse(**batch.request), batch.requested) for batch in made]
        if (earlier.options, _apart_from_defaults(ordered)) != (
            options,
            _apart_from_defaults(order),
        ):
            raise NameTakenError(
                f"the key {once[1]!r} submitted batch {made[0].id} with other options; "
                "a new request needs a new key"
            )
        return made, False


def _apart_from_defaults(order: Order) -> dict[Request, int]:
    return {replace(each, style=PLAIN, may_drop_symmetry=False): count for each, count in order}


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
