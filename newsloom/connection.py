"""How commands reach the running service."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from agents.topics import CORRECTIONS
from newsloom.settings import Settings, load_settings
from newsloom.wiring import cluster, topology
from stream.codec import encode
from stream.engine import Engine
from stream.errors import Unavailable
from stream.kafka.client import KafkaEngine
from stream.topics import Input

APPLY_TIMEOUT_SECONDS = 60


@contextmanager
def connect(settings: Settings | None = None) -> Iterator[Engine]:
    """Kafka is contacted only by what needs it: `engine.view` reads Redis alone."""
    settings = settings or load_settings()
    with closing(KafkaEngine(cluster(settings), topology(settings))) as engine:
        yield engine


def apply(engine: Engine, records: Iterable[object], topic: str = CORRECTIONS.name) -> None:
    """Send records, and return once they have taken effect."""
    engine.send(Input(topic, encode(record)) for record in records)
    if not engine.settle(APPLY_TIMEOUT_SECONDS):
        raise Unavailable(
            "Kafka has the change, but the workers have not applied it yet. It will apply when they "
            "catch up: see `newsloom status`."
        )
