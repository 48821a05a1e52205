"""Tests a destination for an editor, here, where deliveries have their folders and secrets."""

import json
import threading

from sqlalchemy import Engine

from models.settings import Settings
from models.tasks.destination_tests import answer_test, take_up_tests
from publishing.delivery.destinations import try_out
from publishing.settings.addresses import Written, address_of


def start_tests(engine: Engine, settings: Settings) -> None:
    """Each in a thread of its own. The one who asked keeps the deadline."""
    with engine.begin() as connection:
        asked = take_up_tests(connection)
    for test in asked.items():
        threading.Thread(target=_answer, args=(engine, settings, *test), daemon=True).start()


def _answer(engine: Engine, settings: Settings, test_id: int, written: Written) -> None:
    trial = try_out(address_of(written), settings)
    with engine.begin() as connection:
        answer_test(connection, test_id, json.dumps(trial))
