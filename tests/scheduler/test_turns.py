import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError

from scheduler.turns import Turns


def test_a_turn_that_is_lost_as_it_is_taken_can_be_taken_again(engine):
    turns = Turns(engine)

    @event.listens_for(engine, "commit", once=True)
    def end_the_session(connection):
        pid = connection.connection.driver_connection.info.backend_pid
        with engine.connect() as other:
            other.execute(text("SELECT pg_terminate_backend(:pid, 60000)"), {"pid": pid})

    with pytest.raises(DBAPIError), turns.take("a folder"):
        pytest.fail("the session has ended")
    with turns.take("a folder") as ours, Turns(engine).take("a folder") as theirs:
        assert (bool(ours), theirs) == (True, None)
