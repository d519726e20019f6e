import pytest

from tests.live import Service, addresses, start_servers


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """The settings of one real Kafka and one real Redis, which these tests share."""
    variables = addresses(tmp_path_factory.mktemp("servers"))
    # Kafka would otherwise take minutes to remove the files of deleted records.
    prompt = {
        "log.initial.task.delay.ms": 0,
        "log.retention.check.interval.ms": 1000,
        "log.cleaner.backoff.ms": 500,
        "log.segment.delete.delay.ms": 0,
    }
    with start_servers(variables, prompt):
        yield variables


@pytest.fixture
def service(environment):
    """An empty service with one worker running. See `tests.live.Service`."""
    with Service(environment) as service:
        service.start()
        yield service
