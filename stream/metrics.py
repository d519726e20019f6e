"""A worker's Prometheus metrics and health, and the small server that shows them."""

import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from stream.errors import UserError
from stream.task import Commit

_LATENCY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class WorkerMetrics:
    def __init__(self, namespace: str) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        name, agent = f"{namespace}_worker", ["agent"]
        self._records = Counter(f"{name}_records", "Records processed", agent, registry=registry)
        self._rejected = Counter(f"{name}_rejected", "Records rejected", agent, registry=registry)
        self._cpu = Counter(f"{name}_cpu_seconds", "CPU time in the agent", agent, registry=registry)
        self._latency = Histogram(
            f"{name}_latency_seconds",
            "From a record's arrival on the agent's topic to its commit",
            agent,
            registry=registry,
            buckets=_LATENCY_BUCKETS,
        )
        self.lag = Gauge(
            f"{name}_lag", "Records waiting on this worker's partitions", agent, registry=registry
        )

    def record(self, agent: str, commit: Commit, latencies: list[float]) -> None:
        self._records.labels(agent).inc(commit.after.processed - commit.before.processed)
        self._rejected.labels(agent).inc(commit.after.rejected - commit.before.rejected)
        self._cpu.labels(agent).inc(commit.seconds)
        histogram = self._latency.labels(agent)
        for latency in latencies:
            histogram.observe(latency)

    def serve(self, address: tuple[str, int], checks: dict[str, Callable[[], bool]]) -> None:
        """Serve /metrics, and each check under its path, from a thread that no stuck agent can hold up."""
        registry = self._registry

        class Handler(BaseHTTPRequestHandler):
            timeout = 5

            def do_GET(self) -> None:
                if self.path == "/metrics":
                    code, body = 200, generate_latest(registry)
                elif self.path in checks:
                    code, body = (200, b"ok\n") if checks[self.path]() else (503, b"not ok\n")
                else:
                    code, body = 404, b"not found\n"
                self.send_response(code)
                self.send_header("Content-Type", CONTENT_TYPE_LATEST)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: object) -> None:
                """Probes would fill the log."""

        try:
            server = ThreadingHTTPServer(address, Handler)
        except OSError as error:
            raise UserError(
                f"Cannot listen on {address[0]}:{address[1]} ({error.strerror}). "
                "Set NEWSLOOM_WORKER_HTTP to a free address."
            ) from error
        threading.Thread(target=server.serve_forever, daemon=True).start()
