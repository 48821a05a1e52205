"""The Celery app, and the queue of job ids. Redis is a doorbell: it may lose everything."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from celery.loaders.app import AppLoader
from pydantic import BaseModel, DirectoryPath, Field, FilePath, ValidationError, field_validator
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterError

from gridpress.errors import GridpressError, RequestError
from gridpress.puzzle.record import ENGINE_VERSION

RUN_JOB = "gridpress.run_job"
RUN_TASK = "gridpress.run_task"
HARD_LIMIT_SECONDS = 600
"""A job takes a second or two, but may have to compile its kernels on a busy machine first."""

_CONFIGURATION = {
    "accept_content": ["json"],
    "task_ignore_result": True,
    "task_acks_late": True,
    "task_publish_retry": False,
    "task_time_limit": HARD_LIMIT_SECONDS,
    "worker_prefetch_multiplier": 1,
    "worker_enable_prefetch_count_reduction": False,
    "worker_enable_remote_control": False,
    "worker_redirect_stdouts": False,
    "worker_lost_wait": 1,
    "worker_proc_alive_timeout": 60,
    "broker_connection_max_retries": None,
    "broker_connection_retry_on_startup": True,
    "broker_channel_error_retry": True,
}
_TRANSPORT = {
    # Leases bring jobs back, so Redis need not track them. Nor can an acknowledgement then
    # fail, after which a worker would count the job as still in hand and take no other.
    "ack_emulation": False,
    "queue_order_strategy": "sorted",
}


class _Loader(AppLoader):  # type: ignore[misc]
    def import_from_cwd(self, module: str, imp: Any = None, package: str | None = None) -> Any:
        """Celery would look in the working folder, which may hold somebody's own `models.py`."""
        return import_module(module, package)


def make_app(broker_url: str, *modules: str) -> Any:
    """`modules` have the Celery tasks, which only a worker needs."""
    # These belong to some other Celery app of the user's, and would override ours.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery(
        "gridpress",
        loader=_Loader,
        include=modules,
        fixups=[],
        set_as_current=False,
    )
    settings = celery_settings(broker_url)
    settings["broker_transport_options"] |= _TRANSPORT
    app.conf.update(_CONFIGURATION | settings)
    return app


class Queues(NamedTuple):
    """They are served in the order of their names."""

    again: str
    """For a job that must run again, and so holds up its batch."""
    express: str
    """For the only job of a small batch, which somebody is likely to be waiting for."""
    new: str


def queues_of(database: str) -> Queues:
    """Databases may share a Redis, and engines may overlap in an upgrade; their jobs never mix."""
    return Queues(*(f"gridpress.{database}.{ENGINE_VERSION}.{name}" for name in Queues._fields))


def task_queue_of(database: str) -> str:
    """For the desk's tasks. Its name sorts after `again`, and before the others."""
    return f"gridpress.{database}.{ENGINE_VERSION}.desk"


class Broker:
    """The sending end of the queues. After an error, the next call connects afresh."""

    def __init__(self, url: str, database: str) -> None:
        self._app = make_app(url)
        self._queues = queues_of(database)
        self._task_queue = task_queue_of(database)
        self._connection: Any = None

    def send(self, job_id: int, lane: str) -> None:
        """The lane is a field of `Queues`."""
        queue = getattr(self._queues, lane)
        with self._connected() as connection:
            self._app.send_task(RUN_JOB, [job_id], queue=queue, connection=connection)

    def waiting(self) -> int:
        """How many messages no worker has taken yet."""
        with self._connected() as connection:
            return sum(map(connection.default_channel.client.llen, self._queues))

    def send_task(self, task_id: int) -> None:
        with self._connected() as connection:
            self._app.send_task(RUN_TASK, [task_id], queue=self._task_queue, connection=connection)

    def tasks_waiting(self) -> int:
        with self._connected() as connection:
            return int(connection.default_channel.client.llen(self._task_queue))

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.collect()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            if self._connection is None:
                self._connection = self._app.connection_for_write()
                self._connection.ensure_connection(max_retries=0)
                # A worker waits on all queues in one command, which is what a cluster refuses.
                self._connection.default_channel.client.exists(*self._queues)
            yield self._connection
        except Exception as error:
            self.close()
            if _comes_from_a_cluster(error):
                raise GridpressError(
                    "cannot use the broker: it is a Redis in cluster mode, which Celery cannot "
                    "work with; set GRIDPRESS_BROKER_URL to a Redis that is not part of a cluster"
                ) from error
            raise


def _comes_from_a_cluster(error: Exception) -> bool:
    refusals = (AskError, ClusterCrossSlotError, ClusterError)
    return isinstance(error, refusals) or "not allowed in cluster mode" in str(error)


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
    """Left to itself, Celery accepts any certificate, and trips over most of a URL's options."""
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
