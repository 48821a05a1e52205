"""Tests of a destination: the web asks for one, and the scheduler answers."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from models.tasks.tables import destination_tests as tests

TAKEN_UP_WITHIN = timedelta(seconds=10)
"""After this, nobody waits for the answer any more."""

_c = tests.c


def ask_for_test(connection: Connection, destination: str | dict[str, str]) -> int:
    connection.execute(delete(tests).where(_c.asked_at < func.now() - timedelta(days=1)))
    new = insert(tests).values(destination=destination).returning(_c.id)
    test_id: int = connection.execute(new).scalar_one()
    return test_id


def take_up_tests(connection: Connection) -> dict[int, Any]:
    """The destinations that are asked about, by the test's id. Each is given out once."""
    asked = update(tests).where(_c.status == "asked", _c.asked_at > func.now() - TAKEN_UP_WITHIN)
    taken = asked.values(status="running").returning(_c.id, _c.destination)
    return dict(connection.execute(taken).all())


def answer_test(connection: Connection, test_id: int, problem: str | None) -> None:
    connection.execute(update(tests).where(_c.id == test_id).values(status="done", problem=problem))


def state_of_test(connection: Connection, test_id: int) -> tuple[str, str | None]:
    """`asked`, `running` or `done`, and the problem that it found."""
    status, problem = connection.execute(select(_c.status, _c.problem).filter_by(id=test_id)).one()
    return status, problem
