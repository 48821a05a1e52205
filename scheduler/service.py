"""The standing scheduler: jobs, and the chores that only an unattended service does."""

import gc
import logging
import signal
from contextlib import ExitStack, suppress

from models.database import open_engine
from models.settings import Settings
from scheduler.delivery import Courier
from scheduler.loop import Chore, Dispatcher
from scheduler.refilling import refill_stock

log = logging.getLogger(__name__)


def run_scheduler(settings: Settings) -> None:
    """Work until Ctrl-C or SIGTERM."""
    assert settings.database_url
    # Its visits outlast a pass, so it has connections of its own.
    courier = Courier(open_engine(settings.database_url, patience=settings.lease_seconds), settings)
    duties = [
        Dispatcher(settings, temporary=False),
        Chore("stock", settings, 2, refill_stock),
        Chore("deliveries", settings, 2, lambda _: courier.make_a_pass()),
    ]
    gc.freeze()  # A visit makes objects by the ten thousand, and so sets off full collections.
    with suppress(KeyboardInterrupt), ExitStack() as running:
        for duty in duties:
            duty.start()
            running.callback(duty.stop)
        while True:
            signal.pause()
    log.info("scheduler stopped")
