"""The site's figures for Prometheus. They name units and zones, and never a person."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from flask import Response, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from solegate.errors import SolegateError
from solegate.protocol.messages import Status
from solegate_tools.desk.feed import SiteFeed
from solegate_tools.desk.guard import Pages, may_use
from solegate_tools.desk.pages.units import statuses_now
from solegate_tools.desk.web import desk

pages = Pages("metrics", roles=None)  # a scraper cannot sign in, so it has a token


def _of_machine(field: str, scale: float = 1) -> Callable[[Status], float | None]:
    return lambda status: None if (value := getattr(status.machine, field, None)) is None else value * scale


_OF_UNITS: dict[str, tuple[str, Callable[[Status], float | None]]] = {
    "guests": ("Guests whom the unit knows.", lambda status: status.guests),
    "faults": ("Parts of the unit that have failed.", lambda status: len(status.faults)),
    "warnings": ("Warnings in the unit's status.", lambda status: len(status.warnings)),
    "lockdown": ("1 in a lockdown.", lambda status: status.lockdown),
    "clock_trusted": ("1 if the unit trusts its clock.", lambda status: status.clock_trusted),
    "bad_sensors": ("Discs of the mats that are out of order.", lambda status: len(status.sensors)),
    "undelivered_messages": ("Messages that wait for the broker.", lambda s: s.last_seq - s.delivered_seq),
    "admitted_ratio": (
        "Guests expected in at the first try.",
        lambda s: s.mat.admitted_percent / 100 if s.mat else None,
    ),
    "stranger_ratio": ("The most strangers who get in.", lambda s: s.mat.stranger_percent / 100 if s.mat else None),
    "disk_free_bytes": ("Free space beside the store.", _of_machine("disk_free_mb", 1e6)),
    "temperature_celsius": ("Of the processor.", _of_machine("temperature_c")),
    "uptime_seconds": ("Since the computer started.", _of_machine("uptime_s")),
}


@dataclass(frozen=True)
class SiteFigures:
    feed: SiteFeed
    statuses: Mapping[str, Status | None]

    def collect(self) -> Iterator[Metric]:
        answers = {unit: status for unit, status in self.statuses.items() if status}
        yield GaugeMetricFamily("solegate_broker_up", "1 if the desk reaches the broker.", not self.feed.broker_fault)
        yield _gauge("unit_up", "1 if the unit answers.", "unit", {unit: unit in answers for unit in self.statuses})
        for name, (meaning, read) in _OF_UNITS.items():
            yield _gauge(name, meaning, "unit", {unit: read(status) for unit, status in answers.items()})
        best_informed = min(answers.values(), key=lambda status: len(status.missing), default=None)
        yield _gauge("inside", "People in the zone.", "zone", best_informed.inside if best_informed else {})
        verdicts = CounterMetricFamily(
            "solegate_verdicts", "Verdicts that the desk has heard.", labels=("unit", "decision", "reason")
        )
        for labels, count in sorted(self.feed.decided.items()):
            verdicts.add_metric(labels, count)
        yield verdicts


@pages.get("/metrics")
def metrics() -> Response:
    sent, expected = request.headers.get("Authorization", ""), f"Bearer {desk().metrics_token}"
    if not (may_use("units.page") or secrets.compare_digest(sent.encode(), expected.encode())):
        return Response("Send the desk's metrics.token as a bearer token.\n", 401, {"WWW-Authenticate": "Bearer"})
    statuses: Mapping[str, Status | None] = dict.fromkeys(desk().feed.is_online)
    with suppress(SolegateError):
        statuses = statuses_now()
    return Response(generate_latest(SiteFigures(desk().feed, statuses)), content_type=CONTENT_TYPE_LATEST)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> Metric:
    gauge = GaugeMetricFamily(f"solegate_{name}", meaning, labels=[label])
    for key, value in values.items():
        if value is not None:
            gauge.add_metric([key], value)
    return gauge
