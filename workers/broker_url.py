"""`GRIDPRESS_BROKER_URL` as Celery's settings.

Left to itself, Celery accepts any certificate, and trips over most options that a Redis URL has.
"""

from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import BaseModel, DirectoryPath, Field, FilePath, ValidationError, field_validator

from gridpress.errors import RequestError

_SCHEMES = ("redis", "rediss", "redis+socket")
_READ_BY_CELERY = {"credential_provider", "virtual_host"}

Seconds = Annotated[float, Field(gt=0, le=3600)]


class _Tls(BaseModel):
    ssl_cert_reqs: Literal["required", "optional", "none"] = "required"
    ssl_check_hostname: bool = True
    ssl_ca_certs: FilePath | None = None
    ssl_ca_path: DirectoryPath | None = None
    ssl_ca_data: str | None = None
    ssl_certfile: FilePath | None = None
    ssl_keyfile: FilePath | None = None
    ssl_password: str | None = None
    ssl_ciphers: str | None = None

    @field_validator("ssl_cert_reqs", mode="before")
    @classmethod
    def _without_prefix(cls, value: str) -> str:
        return value.lower().removeprefix("cert_")


class _Transport(BaseModel):
    socket_timeout: Seconds = 5
    socket_connect_timeout: Seconds = 3
    socket_keepalive: bool = True
    health_check_interval: Annotated[int, Field(ge=0)] = 5
    retry_on_timeout: bool = False
    client_name: str | None = None


class _Options(_Tls, _Transport, extra="forbid"):
    """They have the names that redis-py gives them."""

    ssl: bool | None = None
    credential_provider: str | None = None
    virtual_host: Annotated[int, Field(ge=0)] | None = None
    """The number of the database, where the path is that of a socket."""


def celery_settings(url: str) -> dict[str, Any]:
    address, _, query = url.strip().partition("?")
    scheme = _scheme_of(address, query)
    options = _read_options(query)
    given = options.model_fields_set
    uses_tls = scheme == "rediss" or options.ssl or bool(given & _Tls.model_fields.keys())
    if uses_tls and (options.ssl is False or scheme == "redis+socket"):
        raise _wrong("it asks both for TLS and for a connection without it")
    if "virtual_host" in given and scheme != "redis+socket":
        raise _wrong("give the database's number after the port, as in redis://HOST:6379/1")

    def part(names: Any) -> dict[str, Any]:
        return options.model_dump(mode="json", include=set(names), exclude_none=True)

    # Celery would take a semicolon in the password for the start of a second URL.
    address = f"{address.replace(';', '%3B')}?{urlencode(part(_READ_BY_CELERY))}"
    return {
        "broker_url": address.removesuffix("?"),
        "broker_use_ssl": uses_tls and part(_Tls.model_fields),
        "broker_transport_options": part(_Transport.model_fields),
    }


def _scheme_of(address: str, query: str) -> str:
    try:
        parts = urlsplit(address)
        number = parts.path.strip("/") if parts.scheme != "redis+socket" else ""
        # A password that is not encoded spills into the options, whose names errors show.
        spilled = "@" in query and "@" not in address
        if parts.scheme in _SCHEMES and parts.port != 0 and int(number or 0) >= 0 and not spilled:
            return parts.scheme
    except ValueError:
        pass  # Its message may quote a piece of the password.
    raise RequestError(
        "GRIDPRESS_BROKER_URL must look like redis://:PASSWORD@HOST:PORT/0, "
        "with any @ / # ? or space in the password percent-encoded"
    )


def _read_options(query: str) -> _Options:
    try:
        return _Options.model_validate(dict(parse_qsl(query)))
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].lower()
        if first["type"] == "extra_forbidden":
            reason = f"there is no such option; choose from {', '.join(_Options.model_fields)}"
        raise _wrong(f"{first['loc'][0]}: {reason}") from None


def _wrong(reason: str) -> RequestError:
    return RequestError(f"GRIDPRESS_BROKER_URL is wrong: {reason}")
