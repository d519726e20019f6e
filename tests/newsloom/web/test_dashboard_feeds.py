"""Adding a feed in a real Chromium."""

from playwright.sync_api import expect

from tests import site
from tests.support import EmbeddedService
from tests.web import button, serving, tab, visit


def test_a_home_page_is_added_as_its_feed(browser, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with site.serving() as news, serving(EmbeddedService()) as client, tab(browser, client) as page:
        visit(page, "health")
        button(page, "Add").click()
        page.get_by_label("Its URL").fill(news.put("/", b"<html><body>News</body></html>"))
        page.get_by_label("Only what matches").fill("bridge")
        button(page, "Add feed").click()
        expect(page.get_by_text("offers no feed")).to_be_visible()
        news.put("/feed", site.rss("The bridge shut.", "Owls nested."))
        button(page, "Add feed").click()
        expect(page.get_by_text("Added Beacon. Entries: 1.")).to_be_visible()
