"""Named claims: puzzles reserved for a customer, which the same name gives again."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select, update
from sqlalchemy.dialects.postgresql import insert

from models import names
from models.refusals import NameTakenError, ShortStockError
from models.stock.selection import Selection
from models.stock.uses import Purpose, take_unused
from models.tables import claims

LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Claim:
    name: str
    count: int
    new: bool


@dataclass(frozen=True, slots=True)
class ListedClaim:
    name: str
    puzzles: int
    options: dict[str, Any]
    """Those that it was made with."""
    created_at: datetime


def check_name(name: str) -> None:
    names.check_name(name, "claim", LONGEST_NAME, at="claim")


def claim(connection: Connection, name: str, selection: Selection, limit: int | None) -> Claim:
    """Reserve `limit` selected puzzles, or all, unless `name` has its puzzles already.

    Commit before handing them out, and read them with `stream_used`. A claim is whole or not made.
    """
    with connection.begin_nested():
        if earlier := open_claim(connection, name, selection, limit=limit):
            return earlier
        taken = len(take_unused(connection, selection, limit, Purpose.CLAIM, name))
        if taken < (limit or 1):
            found = f"only {taken:,} of the {limit:,} puzzles asked for" if taken else "no match"
            raise ShortStockError(
                "the unused stock has {found}, so nothing was claimed",
                code="short_claim",
                found=found,
            )
        connection.execute(update(claims).where(claims.c.name == name).values(puzzles=taken))
    return Claim(name, taken, new=True)


def open_claim(
    connection: Connection, name: str, selection: Selection, **amount: Any
) -> Claim | None:
    """The claim of this name, or else None: then take its puzzles, or roll back.

    `amount` is its `limit` or its `mix`.
    """
    check_name(name)
    options = _options(selection, amount)
    promised = sum(amount.get("mix", {}).values())
    # A second caller with the same name waits here until the first has committed.
    record = insert(claims).values(name=name, options=options, puzzles=promised)
    record = record.on_conflict_do_nothing()
    is_new = connection.scalar(record.returning(claims.c.name)) is not None
    return None if is_new else _earlier_claim(connection, name, options)


def list_claims(connection: Connection) -> list[ListedClaim]:
    """Oldest first."""
    c = claims.c
    rows = connection.execute(
        select(c.name, c.puzzles, c.options, c.created_at).order_by(c.created_at, c.name)
    )
    return [ListedClaim(*row) for row in rows]


def describe_options(options: Mapping[str, Any]) -> str:
    """As in `kind classic, mix easy=500,hard=200`."""

    def spelled(value: Any) -> str:
        if isinstance(value, dict):
            return ",".join(f"{level}={count}" for level, count in value.items())
        if isinstance(value, list):
            is_range = not isinstance(value[0], str)
            return "-".join(f"{end:g}" for end in value) if is_range else ",".join(value)
        return str(value)

    return ", ".join(f"{key} {spelled(value)}" for key, value in options.items()) or "no options"


def _options(selection: Selection, amount: dict[str, Any]) -> dict[str, Any]:
    given = asdict(selection) | amount | {"include_used": None, "to_draw": None}
    return {key: json.loads(json.dumps(value)) for key, value in given.items() if value is not None}


def _earlier_claim(connection: Connection, name: str, options: dict[str, Any]) -> Claim:
    name = names.stored_name(connection, claims, name) or name
    query = select(claims.c.options, claims.c.puzzles).where(claims.c.name == name)
    earlier, count = connection.execute(query).one()
    if any(earlier.get(key) != value for key, value in options.items()):
        made_with = describe_options(earlier)
        raise NameTakenError(
            f"the claim {name!r} was made with {made_with}; give the same options to get its "
            "puzzles again, or choose a new name"
        )
    return Claim(name, count, new=False)
