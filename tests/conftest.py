"""Gives each test its markers, and starts the slowest files first."""

import os
from pathlib import Path

import pytest

for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

SERVICE_TESTS = Path(__file__).parent / "service"
# Each of these spends minutes waiting for Kafka, which the other tests can use if it starts early.
SLOWEST_FILES = ["test_chaos.py", "test_failover.py", "test_deadly_records.py", "test_up.py"]


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVICE_TESTS in item.path.parents:
            item.add_marker(pytest.mark.service)
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
    items.sort(key=lambda item: (item.path.name not in SLOWEST_FILES, not item.get_closest_marker("service")))


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's id. Every process must give it the same id, and gzip's hold the time."""
    return argname if isinstance(val, bytes) else None
