"""Structured logs on standard error: JSON Lines, or `key=value` lines at a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

from models.failures import without_passwords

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
