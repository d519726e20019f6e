"""How commands reach the running service."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from agents.core.topics import CORRECTIONS
from agents.intake.rejections import REJECTED
from newsloom.settings import Settings, load_settings
from newsloom.wiring import cluster, topology
from stream.codec import encode
from stream.engine import Engine
from stream.errors import Unavailable, UserError
from stream.topics import Input

APPLY_TIMEOUT_SECONDS = 60


@contextmanager
def connect(settings: Settings | None = None) -> Iterator[Engine]:
    """Kafka is contacted only by what needs it: `engine.view` reads Redis alone."""
    from stream.kafka.client import KafkaEngine

    settings = settings or load_settings()
    with closing(KafkaEngine(cluster(settings), topology(settings))) as engine:
        yield engine


def apply(engine: Engine, records: Iterable[object], topic: str = CORRECTIONS.name) -> None:
    """Send records, and return once they have taken effect."""
    inputs = [Input(topic, encode(record)) for record in records]
    cursor = engine.view.cursor(REJECTED)
    engine.send(inputs)
    if not engine.settle(APPLY_TIMEOUT_SECONDS):
        raise Unavailable(
            "Kafka has the change, but the workers have not applied it yet. It will apply when they "
            "catch up: see `newsloom status`."
        )
    for _, _, rejected in engine.view.since(REJECTED, cursor):
        # Between agents, a record travels whole inside the event that passes it on.
        if any(record.value in rejected.bytes for record in inputs):
            raise UserError(f"The change was refused by {rejected.agent}: {rejected.reason}")
