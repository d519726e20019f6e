"""For orchestrators and Prometheus."""

from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from newsloom.web.backend import Back, Backend
from stream.engine import Status
from stream.errors import Unavailable

router = APIRouter(tags=["Operations"], default_response_class=PlainTextResponse)
_BY_AGENT = (
    (GaugeMetricFamily, "lag", "lag", "Records waiting"),
    (CounterMetricFamily, "records", "processed", "Records processed, the rejected ones too"),
    (CounterMetricFamily, "rejected", "rejected", "Records rejected"),
    (CounterMetricFamily, "cpu_seconds", "cpu_seconds", "CPU time in the agent"),
    (CounterMetricFamily, "latency_seconds", "latency_seconds", "Arrival to commit, summed over records"),
)


@router.get("/livez")
async def live() -> str:
    """The server answers. Needs no token."""
    return "ok\n"


@router.get("/readyz")
async def ready(backend: Back) -> Response:
    """200 if Kafka and Redis answer and every agent has a worker, else 503. Needs no token."""
    status = await _status(backend)
    return PlainTextResponse("ok\n") if status and not status.problems else PlainTextResponse("not ok\n", 503)


@router.get("/metrics")
async def metrics(backend: Back) -> Response:
    """For Prometheus. While Kafka or Redis is down it holds only `newsloom_ready 0`."""
    return Response(generate_latest(_Metrics(await _status(backend))), media_type=CONTENT_TYPE_LATEST)


async def _status(backend: Backend) -> Status | None:
    with suppress(Unavailable):
        return await backend.status.get()
    return None


class _Metrics(Collector):
    def __init__(self, status: Status | None) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield GaugeMetricFamily("newsloom_ready", "1 while healthy", bool(status and not status.problems))
        if status:
            yield GaugeMetricFamily("newsloom_warnings", "Such as feeds that fail", len(status.warnings))
            yield GaugeMetricFamily("newsloom_workers", "Workers that are running", len(status.workers))
            for kind, name, field, about in _BY_AGENT:
                family = kind(f"newsloom_{name}", about, labels=["agent"])
                for agent in status.agents:
                    family.add_metric([agent.name], getattr(agent, field))
                yield family
