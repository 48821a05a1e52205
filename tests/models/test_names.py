import pytest
from sqlalchemy import insert, text
from sqlalchemy.exc import IntegrityError

from gridpress.errors import RequestError
from models.database import open_engine
from models.names import check_name, normal_name, stored_name
from models.publishing.tables import books
from models.schema import migrate
from models.stock.selection import Selection
from models.stock.uses import claim
from models.tables import claims
from models.tokens import tokens

NAME = "Zoë's March-pack"
SPELLINGS = [
    "zoë's march-pack",
    "ZOE\u0308'S MARCH-PACK",
    " Zoë's \u00a0March-pack\u3000",
    "\ufeffZoe\u200d\u0308's Mar\u00adch-pack\u200b\ufe0f\u3164",
    "Zoë\u2019s \uff2darch\u2011pack",
]
ROWS = {
    books: lambda name: {"settings": {}, "has_file": True, "version": ""},
    claims: lambda name: {"options": {}},
    tokens: lambda name: {"digest": name.encode()},
}


def test_spellings_share_a_form_and_other_names_do_not():
    assert {normal_name(name) for name in [NAME, *SPELLINGS]} == {"zoë's march-pack"}
    assert len({normal_name(name) for name in ["Zoe 1", "Zoë 1", "Zoe1", "Zoe 2"]}) == 4


@pytest.mark.parametrize("name", ["", " \u00a0", "\u200b", "a\nb", "a\0", "\udcff", "x" * 11])
def test_a_name_that_cannot_be_shown_is_refused(name):
    with pytest.raises(RequestError, match="a book's name must be 1 to 10 printable"):
        check_name(name, "book", 10)


def test_the_database_refuses_a_second_spelling(connection):
    for table, row in ROWS.items():
        connection.execute(insert(table).values(name=NAME, **row(NAME)))
        for other in SPELLINGS:
            assert stored_name(connection, table, other) == NAME
            with pytest.raises(IntegrityError, match="name_key"), connection.begin_nested():
                connection.execute(insert(table).values(name=other, **row(other)))
        for unknown in ("April", "a\0", "\udcff"):
            assert stored_name(connection, table, unknown) is None


def test_another_spelling_of_a_claim_takes_no_new_puzzles(engine, store, placeholders):
    store(placeholders(4))
    with engine.begin() as connection:
        claim(connection, "March pack", Selection(), 2)
        again = claim(connection, "march\u00a0pack", Selection(), 2)
        assert (again.name, again.puzzles, again.new) == ("March pack", 2, False)
        assert connection.scalar(text("SELECT count(*) FROM uses")) == 2


def test_stored_names_that_collide_all_stay_reachable(new_database):
    engine = open_engine(new_database(empty=True))
    with engine.begin() as connection:
        migrate(connection, "0016")
        for name in [NAME, *SPELLINGS]:
            for into in (
                "books (name, recipe, settings) VALUES (:name, '{}', '{}')",
                "claims (name, options) VALUES (:name, '{}')",
                "tokens (name, digest) VALUES (:name, uuid_send(gen_random_uuid()))",
            ):
                connection.execute(text(f"INSERT INTO {into}"), {"name": name})
        migrate(connection)
        for table in ROWS:
            for name in [NAME, *SPELLINGS]:
                assert stored_name(connection, table, name) == name
            with pytest.raises(RequestError, match="type one of them exactly"):
                stored_name(connection, table, NAME.upper())
    engine.dispose()
