"""`/healthz`, and `/metrics` for Prometheus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar, get_args

from fastapi import APIRouter, Response
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from app.web.api.records import BEARER, REFUSALS
from app.web.site import ThisSite
from models.database import snapshot
from models.pipeline.batches import Status, batch_totals
from models.pipeline.dispatch import activity
from models.pipeline.presence import jobs_are_served, live_workers
from models.publishing.publications import all_publications
from publishing.calendar.cover import stock_with_cover
from publishing.delivery.status import DeliveryStatus, delivery_status

router = APIRouter(tags=["monitoring"])

Labels = TypeVar("Labels", bound=tuple[str, ...])

_OF_SHELVES = {
    "unused": "Puzzles that are free to use.",
    "used": "Puzzles that are used for good.",
    "in_flight": "Puzzles still to come from unfinished batches.",
    "target": "The standing target.",
    "days_of_cover": "How many days the unused puzzles would last the publications.",
}


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def health(site: ThisSite) -> dict[str, str]:
    """Needs no token. It is 503 while the database cannot be read."""
    await site.newsstand.slugs()
    return {"status": "ok"}


@router.get(
    "/metrics",
    response_class=Response,
    dependencies=[BEARER],
    responses=REFUSALS | {200: {"content": {"text/plain": {}}}},
)
def metrics(site: ThisSite) -> Response:
    """In Prometheus's text format. All are read from the database, so any web process will do."""
    deliveries = delivery_status(site.engine, site.now())
    with snapshot(site.engine) as connection:
        text = generate_latest(_Readings(connection, site.now(), deliveries))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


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
        shelves = stock_with_cover(self.connection, self.now)
        for field, meaning in _OF_SHELVES.items():
            values = {(shelf.kind, shelf.level): getattr(shelf, field) for shelf in shelves}
            yield _gauges(f"stock_{field}", meaning, ["kind", "level"], values)

    def _batches(self) -> Iterator[Metric]:
        totals = dict.fromkeys(get_args(Status), (0, 0)) | batch_totals(self.connection)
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
