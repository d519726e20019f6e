"""How commands reach the running service."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from agents.core.topics import CORRECTIONS
from agents.intake.rejections import REJECTED
from newsloom.settings import Settings, load_settings
from newsloom.wiring import cluster, topology
from stream.codec import encode
from stream.engine import Engine
from stream.errors import Unavailable, UserError
from stream.topics import Input, Rejected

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
    for _, rejected in refusals(engine, inputs, cursor):
        raise UserError(f"The change was refused by {rejected.agent}: {rejected.reason}")


def refusals(engine: Engine, inputs: Sequence[Input], cursor: int) -> Iterator[tuple[int, Rejected]]:
    """The inputs, by their place in the list, that an agent has rejected since this cursor of `REJECTED`."""
    while page := engine.view.since(REJECTED, cursor):
        cursor = page[-1][0]
        for _, _, rejected in page:
            # Between agents, a record travels whole inside the event that passes it on.
            yield from ((at, rejected) for at, sent in enumerate(inputs) if sent.value in rejected.bytes)
