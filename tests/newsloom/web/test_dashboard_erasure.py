"""What the dashboard shows and offers of erasure, in a real Chromium."""

import pytest

from agents.depth.queries import count_references
from tests.support import EmbeddedService
from tests.web import chromium, expect, serving, tab, visit


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_the_health_page_shows_warnings(browser, monkeypatch):
    service = EmbeddedService()
    status = service.engine.status()
    status.warnings = ["Forgotten text may still be in Redis's files."]
    monkeypatch.setattr(service.engine, "status", lambda: status)
    with serving(service) as client, tab(browser, client) as page:
        expect(visit(page, "health")).to_contain_text(status.warnings[0])


def test_a_reference_is_withdrawn(browser):
    service = EmbeddedService({"kind": "reference", "subject": "Skarvik", "text": "It has a pikestaff."})
    assert count_references(service.state) == 1
    with serving(service) as client, tab(browser, client) as page:
        visit(page, "findings").get_by_role("button", name="Withdraw a reference").click()
        page.get_by_label("Its subject").fill("skarvik")
        page.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("Withdrawn.")).to_be_visible()
    assert count_references(service.state) == 0
