"""Alerts: one message when a problem has come to stay, one a day while it lasts, and an all-clear.

What is a problem is for `status` to say. What each recipient was told is in the database, so that
two schedulers send one message, and a recipient that cannot be reached repeats none for another.
"""

import logging
import socket
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, TypedDict

from sqlalchemy import Engine

from gridpress.errors import Problem
from models.failures import describe_failure
from models.settings import Settings
from models.upkeep import lock_recipient, update_recipient
from publishing.delivery.destinations import DestinationError, Trial, checksum_of, destination_at
from publishing.delivery.destinations.mail import Mailbox
from publishing.delivery.destinations.webhook import Webhook
from publishing.settings.addresses import Address, alert_addresses
from scheduler.dispatcher import Duty

log = logging.getLogger(__name__)

_LOOK_SECONDS = 15
_SETTLING_SECONDS = 25
"""A problem must have been there, or gone, for so long. Most trouble passes at the next try."""
_REMINDER_SECONDS = 24 * 3600
_TIME_TO_SEND = timedelta(minutes=5)
"""After that, another scheduler takes the sender to be dead, and sends the same message."""
_PAUSE_AFTER_A_FAILURE = timedelta(minutes=1)

Kind = Literal["raised", "reminder", "cleared", "test"]
_HEADINGS: dict[Kind, str] = {
    "raised": "Gridpress needs you",
    "reminder": "Gridpress still needs you",
    "cleared": "Gridpress, all clear. This is mended",
    "test": "A test by Gridpress",
}


class Lasting(TypedDict):
    """One problem, as one recipient knows of it. The times are in seconds since 1970."""

    code: str
    text: str
    since: float
    told_at: float | None
    gone_at: float | None


Known = dict[str, Lasting]
"""By what tells a problem from others: its path, or else its code."""


class Alert(NamedTuple):
    kind: Kind
    problems: Known
    """Those that come at one moment share a message."""


class Alerts(Duty):
    def __init__(self, settings: Settings, find: Callable[[Engine], Sequence[Problem]]) -> None:
        super().__init__("alerts", settings, _LOOK_SECONDS)
        self._find = find
        self._recipients = alert_addresses(settings)
        self._own: dict[Address, Known] = defaultdict(dict)
        """That the database cannot be used is a problem too, and cannot be kept there."""

    def work(self, engine: Engine, now: datetime | None = None) -> None:
        now, own = now or datetime.now(UTC), []
        try:
            problems = self._find(engine) if self._recipients else []
            for address in self._recipients:
                self._look_after(engine, address, problems, now)
            self.all_is_well()
        except Exception as error:
            words = "the scheduler cannot tell how the service stands: {cause}"
            own = [Problem("unseen", words, {"cause": describe_failure(error)})]
            raise
        finally:
            for address in self._recipients:
                _observe(self._own[address], own, now)
                with suppress(DestinationError):
                    self._tell(address, self._own[address], now)

    def _look_after(
        self, engine: Engine, address: Address, problems: Sequence[Problem], now: datetime
    ) -> None:
        key, name = checksum_of(str(address).encode())[:16], name_of(address)
        with engine.begin() as connection:
            recipient = lock_recipient(connection, key, name, now)
            if recipient.busy_until and now < recipient.busy_until:
                return
            # That it cannot be reached is news only for the others.
            known, its_own = recipient.problems, ("alerts", key)
            _observe(known, (each for each in problems if each.path != its_own), now)
            busy_until = now + _TIME_TO_SEND if any(_due(known, now)) else None
            error = recipient.error if busy_until else None
            update_recipient(connection, key, problems=known, busy_until=busy_until, error=error)
        if busy_until:
            try:
                self._tell(address, known, now)
                error, busy_until = None, None
            except DestinationError as failure:
                error, busy_until = str(failure), now + _PAUSE_AFTER_A_FAILURE
                log.error("alert not sent", extra={"to": name, "error": error})
            with engine.begin() as connection:
                update_recipient(
                    connection, key, problems=known, busy_until=busy_until, error=error
                )

    def _tell(self, address: Address, known: Known, now: datetime) -> None:
        """Send what is due, and note that in `known`."""
        for alert in list(_due(known, now)):
            _send(self.settings, address, alert)
            log.info("alert sent", extra={"to": name_of(address), "kind": alert.kind})
            for key in alert.problems:
                known[key]["told_at"] = now.timestamp()
                if alert.kind == "cleared":
                    del known[key]


def _observe(known: Known, problems: Iterable[Problem], now: datetime) -> None:
    """Bring `known` up to date. What has gone before anybody was told of it is forgotten."""
    found: dict[str, list[Problem]] = defaultdict(list)
    for each in problems:
        found[repr(each.path or each.code)].append(each)
    for key in known.keys() - found.keys():
        known[key]["gone_at"] = known[key]["gone_at"] or now.timestamp()
        if not known[key]["told_at"]:
            del known[key]
    for key, alike in found.items():
        new = Lasting(code="", text="", since=now.timestamp(), told_at=None, gone_at=None)
        text = "\n".join(map(str, alike))
        known.setdefault(key, new).update({"code": alike[0].code, "text": text, "gone_at": None})


def _due(known: Known, now: datetime) -> Iterator[Alert]:
    due: dict[Kind, Known] = defaultdict(dict)
    for key, each in sorted(known.items()):
        kind: Kind
        if each["gone_at"]:
            kind, at = "cleared", each["gone_at"] + _SETTLING_SECONDS
        elif each["told_at"]:
            kind, at = "reminder", each["told_at"] + _REMINDER_SECONDS
        else:
            kind, at = "raised", each["since"] + _SETTLING_SECONDS
        if at <= now.timestamp():
            due[kind][key] = each
    return (Alert(*each) for each in due.items())


def _send(settings: Settings, address: Address, alert: Alert) -> None:
    heading, problems = _HEADINGS[alert.kind], list(alert.problems.values())
    more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
    subject = f"{heading}: {textwrap.shorten(problems[0]['text'], 120, placeholder='...')}{more}"
    text = "\n\n".join([f"{heading}:", *(each["text"] for each in problems)])
    # The same if it is sent again after a kill, so that the recipient can drop it.
    times = [(key, each["since"], each["told_at"]) for key, each in alert.problems.items()]
    alert_id = checksum_of(repr((alert.kind, str(address), times)).encode())[:32]
    with destination_at(address, settings).connected() as place:
        if isinstance(place, Webhook):
            listed = [{"code": each["code"], "problem": each["text"]} for each in problems]
            # A chat, such as Slack, shows `text`.
            place.post(alert_id, f"alert.{alert.kind}", {"problems": listed}, text=text)
        elif isinstance(place, Mailbox):
            where = f"Sent from {socket.gethostname()}. The desk shows how things stand now."
            place.post(alert_id, subject, f"{text}\n\n{where}")


def send_test(settings: Settings) -> Trial:
    """To every recipient. `can` has those that took it."""
    text, now = "alerts reach you", datetime.now(UTC).timestamp()
    test = Lasting(code="test", text=text, since=now, told_at=None, gone_at=None)
    if not (recipients := alert_addresses(settings)):
        return Trial("nobody gets alerts; set GRIDPRESS_ALERT_TO where the scheduler runs")
    reached, failures = [], []
    for address in recipients:
        try:
            _send(settings, address, Alert("test", {"test": test}))
            reached.append(name_of(address))
        except DestinationError as error:
            failures.append(f"{name_of(address)} was not reached: {error}")
    return Trial("; ".join(failures) or None, reached)


def name_of(address: Address) -> str:
    """Of a webhook only the server, as a chat's has its password in its path."""
    return f"the webhook at {address.host}" if address.is_webhook else address.path
