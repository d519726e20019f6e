import pytest

from tests.support import EmbeddedService, sample
from tests.web import chromium, serving, tab


@pytest.fixture(scope="module")
def service():
    """The sample, for tests that change nothing."""
    return EmbeddedService({"kind": "watch", "id": "flood", "query": "flood"}, *sample())


@pytest.fixture(scope="module")
def client(service):
    with serving(service) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    with tab(browser, client) as page:
        yield page
