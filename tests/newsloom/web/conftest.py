import pytest

from tests.support import Desk, sample
from tests.web import serving


@pytest.fixture(scope="module")
def desk():
    """The sample, for tests that change nothing."""
    return Desk({"kind": "watch", "id": "flood", "query": "flood"}, *sample())


@pytest.fixture(scope="module")
def client(desk):
    with serving(desk) as client:
        yield client
