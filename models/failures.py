"""What the operator is told: a failure in one line, and the service's log. Neither has a password.

The log goes to standard error, as JSON Lines, or as `key=value` lines at a terminal.
"""

import json
import logging
import re
import sys
from datetime import UTC, datetime
from typing import Any

from gridpress.errors import GridpressError

_PASSWORDS = re.compile(r"(://[^:/]*:).*(@)|(password=)[^\s&]+", re.IGNORECASE)
_DISK_FULL = "53100"
_NO_PRIVILEGE = "42501"
_READ_ONLY = "25006"
_STALLED = "25P03"
_UNTRUSTED = (
    " GRIDPRESS_BROKER_URL must name the host that the certificate names. End it in "
    "?ssl_ca_certs=FILE to trust an authority of your own, or ?ssl_cert_reqs=none to check nothing"
)


def without_passwords(text: str) -> str:
    return _PASSWORDS.sub(lambda found: f"{found[1] or found[3]}***{found[2] or ''}", text)


def explain_failure(error: BaseException) -> str | None:
    """What went wrong, or None if `error` is a fault in Gridpress itself."""
    if isinstance(error, GridpressError):
        return str(error)
    cause = getattr(error, "orig", None) or error
    # Matched by name, so that a command that needs no server need not import its drivers.
    families = {f"{each.__module__}.{each.__name__}" for each in type(cause).__mro__}
    if "psycopg.Error" in families:
        return _database_failure(cause, "psycopg.OperationalError" in families)
    if families & {"redis.exceptions.RedisError", "kombu.exceptions.OperationalError"}:
        advice = _UNTRUSTED if "CERTIFICATE_VERIFY_FAILED" in str(cause) else ""
        return f"cannot use the broker: {first_line(cause)}{advice}"
    if isinstance(cause, OSError):
        place = f"{cause.filename}: " if cause.filename else ""
        return f"{place}{cause.strerror or cause}"
    return None


def describe_failure(error: BaseException) -> str:
    """One line for any error, fit to be stored or logged."""
    cause = getattr(error, "orig", None) or error
    return explain_failure(error) or f"{type(cause).__name__}: {first_line(cause)}"


def _database_failure(cause: BaseException, operational: bool) -> str | None:
    code = getattr(cause, "sqlstate", None)
    if code == _DISK_FULL or "No space left on device" in str(cause):
        return "the database's disk is full; what was stored is safe. Free some space and try again"
    if operational or code in (_NO_PRIVILEGE, _READ_ONLY, _STALLED):
        return f"cannot use the database: {first_line(cause)}"
    return None


def first_line(error: BaseException) -> str:
    line = str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
    return without_passwords(" ".join(line.split())) or type(error).__name__


_STANDARD = {*vars(logging.makeLogRecord({})), "message", "data"}
_OURS = ("app", "models", "publishing", "scheduler", "workers")


class _Formatter(logging.Formatter):
    def __init__(self, *, for_people: bool) -> None:
        super().__init__()
        self._for_people = for_people

    def format(self, record: logging.LogRecord) -> str:
        details = {key: value for key, value in vars(record).items() if key not in _STANDARD}
        if record.exc_info and record.name.startswith(_OURS):
            details["trace"] = self.formatException(record.exc_info)
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": when, "level": record.levelname.lower(), "event": record.getMessage()}
        fields = {key: _safe(value) for key, value in (head | details).items()}
        if not self._for_people:
            return json.dumps(fields | {"pid": record.process})
        words = [json.dumps(fields[key])[1:-1] for key in head]
        return " ".join([*words, *(f"{key}={json.dumps(fields[key])}" for key in details)])


def _safe(value: Any) -> Any:
    return value if isinstance(value, int | float | None) else without_passwords(str(value))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(for_people=sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.lastResort = handler
    logging.captureWarnings(True)
    for package in _OURS:
        logging.getLogger(package).setLevel(logging.INFO)
