"""Tests a destination for an editor, here, where deliveries have their folders and secrets."""

import threading

from sqlalchemy import Engine

from models.settings import Settings
from models.tasks.destination_tests import answer_test, take_up_tests
from publishing.delivery.destinations import Destination, FileStore, cause_of, destination_at
from publishing.settings.addresses import Written, address_of

_PROBE = ".gridpress.test"
"""Hidden, so that a client's system does not take it for a page."""


def start_tests(engine: Engine, settings: Settings) -> None:
    """Each in a thread of its own. The one who asked keeps the deadline."""
    with engine.begin() as connection:
        asked = take_up_tests(connection)
    for test in asked.items():
        threading.Thread(target=_answer, args=(engine, settings, *test), daemon=True).start()


def _answer(engine: Engine, settings: Settings, test_id: int, written: Written) -> None:
    destination: Destination | None = None
    problem = None
    try:
        destination = destination_at(address_of(written), settings)
        destination.connect()
        if isinstance(destination, FileStore):
            destination.put(probe := f"{_PROBE}-{test_id}", b"A test by Gridpress.\n")
            destination.remove(probe)
    except Exception as error:
        problem = cause_of(error, destination, settings)
    finally:
        if destination:
            destination.close()
    with engine.begin() as connection:
        answer_test(connection, test_id, problem)
