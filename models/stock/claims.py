"""Named claims: puzzles reserved for a customer, which the same name gives again."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from gridpress.errors import RequestError
from models.refusals import NameTakenError, ShortStockError
from models.stock.puzzles import Selection
from models.stock.uses import Purpose, take_unused
from models.tables import claims, uses

LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Claim:
    name: str
    count: int
    new: bool


def claim(connection: Connection, name: str, selection: Selection, limit: int | None) -> Claim:
    """Reserve `limit` selected puzzles, or all, unless `name` has its puzzles already.

    Commit before handing them out, and read them with `stream_used`. A claim is whole or not made.
    """
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise RequestError(f"a claim's name must be 1 to {LONGEST_NAME} printable characters")
    options = _options(selection, limit)
    with connection.begin_nested():
        # A second caller with the same name waits here until the first has committed.
        record = insert(claims).values(name=name, options=options).on_conflict_do_nothing()
        if connection.scalar(record.returning(claims.c.name)) is None:
            return _earlier_claim(connection, name, options)
        taken = len(take_unused(connection, selection, limit, Purpose.CLAIM, name))
        if taken < (limit or 1):
            found = f"only {taken:,} of the {limit:,} puzzles asked for" if taken else "no match"
            raise ShortStockError(
                f"the unused stock has {found}, so nothing was claimed", _topic="stock"
            )
    return Claim(name, taken, new=True)


def _options(selection: Selection, limit: int | None) -> dict[str, Any]:
    given = asdict(selection) | {"limit": limit, "include_used": None}
    return {key: json.loads(json.dumps(value)) for key, value in given.items() if value is not None}


def _earlier_claim(connection: Connection, name: str, options: dict[str, Any]) -> Claim:
    earlier = connection.execute(select(claims.c.options).where(claims.c.name == name)).scalar_one()
    if any(earlier.get(key) != value for key, value in options.items()):
        made_with = ", ".join(f"{key} {value}" for key, value in earlier.items()) or "no options"
        raise NameTakenError(
            f"the claim {name!r} was made with {made_with}; give the same options to get its "
            "puzzles again, or choose a new name"
        )
    mine = select(func.count()).where(uses.c.purpose == Purpose.CLAIM.value, uses.c.name == name)
    return Claim(name, connection.execute(mine).scalar_one(), new=False)
