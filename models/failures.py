"""Failures of the database, the broker and the machine, in one line that holds no password."""

import re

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
