"""How the whole service stands: servers, processes, queue, rates, failures and deliveries.

`gridpress status` reads that for a person, and `/metrics` for Prometheus.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import generate_latest
from prometheus_client.registry import Collector
from sqlalchemy import Connection, Engine

from app.actions.backups import answers_left_out
from app.actions.call import Call, Permission, action
from app.actions.problems import FAILURES_SHOWN_FOR, find_problems
from app.actions.stock import stock_with_cover
from gridpress.errors import Problem
from models.database import database_name, database_size, database_time, snapshot
from models.failures import explain_failure, without_passwords
from models.hold import current_hold
from models.pipeline import batches
from models.pipeline.batches import Batch, batches_fallen_short, unfinished_batches
from models.pipeline.jobs import Activity, activity
from models.pipeline.presence import (
    Process,
    jobs_are_served,
    live_processes,
    live_workers,
    service_is_running,
)
from models.pipeline.targets import get_targets
from models.publishing.publications import all_publications
from models.settings import Settings
from models.upkeep import Backup, all_backups
from publishing.delivery.status import DeliveryStatus, delivery_status
from workers.broker import Broker

Labels = TypeVar("Labels", bound=tuple[str, ...])

_OF_LEVELS = {
    "unused": "Puzzles that are free to use.",
    "used": "Puzzles that are used for good.",
    "in_flight": "Puzzles still to come from unfinished batches.",
    "target": "The standing target.",
    "days_of_cover": "How many days the unused puzzles would last the publications.",
}


@dataclass(frozen=True, slots=True)
class ServiceStatus:
    home: str | None
    """Set when the servers are embedded."""
    database: str
    postgres_version: str
    database_bytes: int
    broker: str | None
    """None when the embedded one is not running, or none is set."""
    messages_waiting: int | None
    processes: list[Process]
    activity: Activity
    unfinished: list[Batch]
    failures: list[Batch]
    deliveries: list[DeliveryStatus]
    last_backup: Backup | None
    """The last good one that the service made by itself."""
    on_hold: bool
    notes: list[Problem]
    problems: list[Problem]
    """What needs somebody's attention now."""

    def as_dict(self) -> dict[str, Any]:
        record = asdict(self) | asdict(self.activity)
        del record["activity"]
        for name in ("unfinished", "failures"):
            record[name] = [batch.as_dict() for batch in getattr(self, name)]
        for name in ("notes", "problems"):
            record[name] = list(map(str, getattr(self, name)))
        record["problem_codes"] = [each.code for each in self.problems]
        return record


@action(Permission.ADMINISTER)
def read_status(call: Call, home: str | None, broker: str | None) -> ServiceStatus:
    """`home` is that of the embedded servers, and `broker` the URL of one that should be up."""
    deliveries = delivery_status(call.engine, call.now(), see_folders=True)
    doubts = [each.as_problem() for each in answers_left_out(call)]
    with call.engine.connect() as connection:
        waiting, unreachable = _ask_broker(broker, database_name(connection))
        unfinished = unfinished_batches(connection)
        return ServiceStatus(
            home=home,
            database=without_passwords(call.settings.database_url or ""),
            postgres_version=".".join(map(str, connection.dialect.server_version_info or ())),
            database_bytes=database_size(connection),
            broker=broker and without_passwords(broker),
            messages_waiting=waiting,
            processes=live_processes(connection),
            activity=activity(connection),
            unfinished=unfinished,
            failures=batches_fallen_short(
                connection, database_time(connection) - FAILURES_SHOWN_FOR
            ),
            deliveries=deliveries,
            last_backup=next((x for x in all_backups(connection) if x.is_good), None),
            on_hold=current_hold(connection) is not None,
            notes=[*_notes(connection, waiting_batches=bool(unfinished)), *doubts],
            problems=[
                *unreachable,
                *find_problems(connection, call.settings, call.now(), deliveries),
            ],
        )


@action(Permission.READ_STOCK)
def problems(call: Call) -> list[Problem]:
    """Those of `status`, as far as the database tells of them."""
    deliveries = delivery_status(call.engine, call.now())
    with snapshot(call.engine) as connection:
        return list(find_problems(connection, call.settings, call.now(), deliveries))


def problems_for_alerts(
    settings: Settings, engine: Engine, now: datetime | None = None
) -> list[Problem]:
    """The same for a scheduler, which also knows the broker."""
    now = now or datetime.now(UTC)
    deliveries = delivery_status(engine, now)
    with snapshot(engine) as connection:
        found = list(find_problems(connection, settings, now, deliveries))
        database = database_name(connection)
    return _ask_broker(settings.broker_url, database)[1] + found


def _ask_broker(url: str | None, database: str) -> tuple[int | None, list[Problem]]:
    if url is None:
        return None, []
    try:
        with closing(Broker(url, database)) as broker:
            return broker.waiting(), []
    except Exception as error:
        if (reason := explain_failure(error)) is None:
            raise
        return None, [Problem("broker", "{reason}", {"reason": reason})]


def _notes(connection: Connection, *, waiting_batches: bool) -> Iterator[Problem]:
    targets, now = get_targets(connection), database_time(connection)
    for target in targets:
        if target.paused_until and target.paused_until > now:
            words = (
                "the target for {kind} {level} is paused until {until:%Y-%m-%d %H:%M} UTC, "
                "as its last refill fell short"
            )
            values = {"kind": target.kind, "level": target.level, "until": target.paused_until}
            yield Problem("target_paused", words, values)
    if (waiting_batches or targets) and not jobs_are_served(connection):
        words = "no {role} is running, so batches and targets wait for `gridpress up`"
        role = "scheduler" if live_workers(connection) else "worker"
        yield Problem("not_running", words, {"role": role})
    elif targets and not service_is_running(connection):
        yield Problem("not_running", "no service is running, so targets wait for `gridpress up`")


@action(Permission.READ_STOCK)
def read_metrics(call: Call) -> bytes:
    deliveries = delivery_status(call.engine, call.now())
    with snapshot(call.engine) as connection:
        return generate_latest(_Readings(connection, call.now(), deliveries))


@dataclass
class _Readings(Collector):
    connection: Connection
    now: datetime
    deliveries: list[DeliveryStatus]

    def collect(self) -> Iterator[Metric]:
        yield from self._stock()
        yield from self._batches()
        yield from self._workers()
        yield from self._deliveries()

    def _deliveries(self) -> Iterator[Metric]:
        held_up = {each.publication for each in self.deliveries if each.stopped}
        stopped = {(p.slug,): p.slug in held_up for p in all_publications(self.connection)}
        yield _gauges("delivery_stopped", "1 while it is held up.", ["publication"], stopped)
        labels = ["publication", "destination"]
        found = {(each.publication, each.destination or ""): each for each in self.deliveries}
        behind = {key: bool(each.problem) for key, each in found.items()}
        yield _gauges("delivery_behind", "1 while it lacks a file that is due.", labels, behind)
        causes = {(*key, each.problem): 1 for key, each in found.items() if each.problem}
        yield _gauges("delivery_problem", "Why it is behind.", [*labels, "cause"], causes)
        times = {
            key: int(each.last_success.timestamp()) if each.last_success else 0
            for key, each in found.items()
            if each.destination
        }
        meaning = "When it last took a file; 0 for never."
        yield _gauges("delivery_last_success_timestamp_seconds", meaning, labels, times)

    def _stock(self) -> Iterator[Metric]:
        levels = stock_with_cover(self.connection, self.now)
        for field, meaning in _OF_LEVELS.items():
            values = {(each.kind, each.level): getattr(each, field) for each in levels}
            yield _gauges(f"stock_{field}", meaning, ["kind", "level"], values)

    def _batches(self) -> Iterator[Metric]:
        totals = dict.fromkeys(get_args(batches.Status), (0, 0)) | batches.batch_totals(
            self.connection
        )
        counts = {(status,): count for status, (count, _) in totals.items()}
        yield _gauges("batches", "Batches, ended ones too.", ["status"], counts)
        stored = sum(stored for _, stored in totals.values())
        yield CounterMetricFamily("gridpress_puzzles_generated", "Puzzles from batches.", stored)

    def _workers(self) -> Iterator[Metric]:
        work, workers = activity(self.connection), live_workers(self.connection)
        for name, value, meaning in (
            ("jobs_queued", work.jobs_queued, "Jobs that wait for a worker."),
            ("jobs_running", work.jobs_running, "Jobs in a worker's hands."),
            ("jobs_retried_last_hour", work.jobs_retried_last_hour, "Jobs that failed a try."),
            ("puzzles_last_minute", work.puzzles_last_minute, "Puzzles stored in that time."),
            ("puzzles_last_hour", work.puzzles_last_hour, "Puzzles stored in that time."),
            ("worker_slots", sum(each.slots for each in workers), "Jobs that can run at once."),
            ("on_hold", bool(current_hold(self.connection)), "1 from a restore until `resume`."),
            ("service_up", jobs_are_served(self.connection), "1 with a scheduler and a worker."),
        ):
            yield GaugeMetricFamily(f"gridpress_{name}", meaning, int(value))


def _gauges(
    name: str, meaning: str, labels: list[str], values: Mapping[Labels, int | None]
) -> Metric:
    family = GaugeMetricFamily(f"gridpress_{name}", meaning, labels=labels)
    for labelled, value in values.items():
        if value is not None:
            family.add_metric(labelled, int(value))
    return family
