"""Prometheus metrics. No label holds anything that a person typed, or says who they are."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPMethod
from typing import get_args

import sqlalchemy as sa
from litestar import Response, get
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector

from appliance.errors import ApplianceError
from appliance.knowledge.report import last_report
from appliance.operations.last_backup import last_backup
from appliance.records import audit, outbox
from appliance.records.conversations import TURN
from appliance.records.tickets import tickets
from appliance.records.verification import entries_with_turns
from appliance.turn.reply import Outcome
from appliance.web.rules import allow
from appliance.web.services import Call, Services

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics(Collector):
    """Turns are counted from the records at each scrape, so a message sent twice counts once."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._registry = registry = CollectorRegistry()
        self._turns = Counter("appliance_turns", "Stored turns.", ["outcome"], registry=registry)
        self._degraded = Counter(
            "appliance_degraded_turns",
            "Turns that went on without the language model, because it failed or was late.",
            registry=registry,
        )
        self._requests = Counter(
            "appliance_requests",
            "HTTP responses.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._stages = Histogram(
            "appliance_stage_seconds",
            "Time in each stage of a turn.",
            ["stage"],
            buckets=_SECONDS,
            registry=registry,
        )
        waited = Histogram(
            "appliance_turn_seconds",
            "From a message's arrival to its reply, queueing included.",
            buckets=_SECONDS,
            registry=registry,
        )
        for outcome in get_args(Outcome):
            self._turns.labels(outcome)
        ProcessCollector(registry=registry)
        registry.register(self)
        with services.records.reading() as db:
            self._counted = audit.head(db).sequence
        self._counting = threading.Lock()
        services.on_turn.append(waited.observe)
        services.on_response.append(self._count_response)

    def render(self) -> bytes:
        # A scrape matters most when the records are failing.
        with self._counting, suppress(ApplianceError):
            self._count_turns()
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """A gauge that cannot be read is left out, and the others are still given."""
        pool, data = self._services.pool, self._services.site.data
        yield _gauge("queue_depth", "Turns running or waiting.", pool.busy)
        yield _gauge("queue_capacity", "The depth at which turns are refused.", pool.capacity)
        yield _gauge("outbox_paused", "1 while no case is delivered.", outbox.is_paused(data))
        with suppress(ApplianceError):
            if report := last_report(data):
                age = time.time() - report.finished_at.timestamp()
                yield _gauge(
                    "snapshot_age_seconds", "Since the index last matched the corpus.", age
                )
                yield _gauge("index_failed", "1 if the last index failed.", bool(report.failure))
                yield _gauge("index_skipped_files", "Files not read.", len(report.skipped))
        with suppress(ApplianceError):
            if backup := last_backup(data):
                age = time.time() - backup.at.timestamp()
                yield _gauge("backup_age_seconds", "Since the last backup that succeeded.", age)
        with suppress(ApplianceError):
            yield from self._backlog()

    def _backlog(self) -> list[GaugeMetricFamily]:
        with self._services.records.reading() as db:
            waiting = _count(db, tickets.c.closed_at.is_(None))
            pending = _count(db, outbox.outbox.c.status == "pending")
        return [
            _gauge("open_tickets", "Hand-offs and failed deliveries not yet closed.", waiting),
            _gauge("outbox_pending", "Cases not yet delivered to a bank system.", pending),
        ]

    def _count_turns(self) -> None:
        new = audit.entries.c.sequence > self._counted, audit.entries.c.action == TURN
        for row in entries_with_turns(self._services.records, *new):
            self._counted = row["sequence"]
            if trace := row["trace"]:
                self._turns.labels(row["outcome"]).inc()
                self._degraded.inc(bool(trace.get("degraded")))
                for stage, milliseconds in trace["stages"].items():
                    self._stages.labels(stage).observe(milliseconds / 1000)

    def _count_response(self, method: str, route: str, status: int) -> None:
        known = method if method in HTTPMethod.__members__ else "other"
        self._requests.labels(known, route, status).inc()


def _count(db: sa.Connection, condition: sa.ColumnElement[bool]) -> int:
    return db.scalar(sa.select(sa.func.count()).where(condition)) or 0


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"appliance_{name}", meaning, value=float(value))


@get("/metrics", opt=allow("admin", passive=True), sync_to_thread=True, include_in_schema=False)
def metrics(request: Call) -> Response[bytes]:
    collected: Metrics = request.app.state.metrics
    return Response(collected.render(), headers={"content-type": CONTENT_TYPE_PLAIN_0_0_4})
