import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError

from publishing.delivery.turns import TurnLostError, Turns

TURNS = """SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
           WHERE locktype = 'advisory' AND datname = current_database()"""


def end_session(engine, connection):
    pid = connection.connection.dbapi_connection.info.backend_pid
    with engine.connect() as other:
        other.execute(text("SELECT pg_terminate_backend(:pid, 60000)"), {"pid": pid})


def test_a_turn_ends_with_its_session_and_then_records_nothing(engine):
    ours, theirs = Turns(engine, 3600), Turns(engine, 3600)
    with ours.take("a") as begin:
        with begin() as session:
            assert session.scalar(text(TURNS)) == 1
        end_session(engine, session)
        with theirs.take("a"):
            for error in (DBAPIError, TurnLostError):
                with pytest.raises(error), begin() as session:
                    session.execute(text(TURNS))
    with ours.take("a") as begin, begin() as session:
        assert session.scalar(text(TURNS)) == 1


def test_a_turn_that_was_given_back_records_nothing(engine):
    turns = Turns(engine, 3600)
    with turns.take("another"):
        with turns.take("a") as earlier:
            pass
        with turns.take("a"), pytest.raises(TurnLostError), earlier():
            pass


def test_a_turn_that_is_lost_as_it_is_taken_can_be_taken_again(engine):
    turns = Turns(engine, 3600)
    with turns.take("another"):
        event.listen(turns._session, "commit", lambda c: end_session(engine, c), once=True)
        with pytest.raises(DBAPIError), turns.take("a folder"):
            pytest.fail("the session has ended")
        with turns.take("a folder") as begin, begin() as session:
            assert session.scalar(text(TURNS)) == 1
