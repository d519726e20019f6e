"""The feed of alerts, in a real Chromium."""

import re
from contextlib import ExitStack

from playwright.sync_api import expect

from tests.live import free_port
from tests.support import EmbeddedService, article
from tests.web import BRIDGE, FERRY, button, raise_alerts, read, serving, tab, visit


def test_new_alerts_wait_for_a_reader_who_has_scrolled(browser):
    service = EmbeddedService()
    raise_alerts(service.engine, range(20))
    with serving(service) as client, tab(browser, client) as page:
        titles = visit(page, "alerts").locator(".alert h2")
        raise_alerts(service.engine, [20])
        expect(titles.first).to_have_text("Alert 20")
        page.evaluate("scrollTo(0, 400)")
        raise_alerts(service.engine, range(21, 61))  # more than it holds back
        expect(page).to_have_title("(40) Alerts · newsloom")
        expect(titles.first).to_have_text("Alert 20")
        button(page, "Show 40 new alerts").click()
        for count in (60, 61):
            button(page, "Show older alerts").click()
            expect(titles).to_have_count(count)
        expect(titles).to_have_text([f"Alert {n}" for n in reversed(range(61))])


def test_filters_are_in_the_address_and_the_keyboard_works(page, client):
    main = visit(page, "alerts")
    main.get_by_label("Kind").select_option("novelty")
    expect(page).to_have_url(re.compile(r"#/alerts\?kind=novelty$"))
    page.reload()
    expect(main.locator(".kind")).to_have_text(
        ["Development"] * len(read(client, "alerts", kind="novelty")["items"])
    )
    page.keyboard.press("j")
    page.keyboard.press("o")
    expect(main).to_contain_text("Summary")
    page.keyboard.type("/comet\n")
    expect(main.locator("mark").first).to_have_text(re.compile("comet", re.I))


def test_the_pages_recover_from_a_restart_with_no_alert_lost_or_doubled(browser):
    service, address = EmbeddedService(article("f", **FERRY)), f"127.0.0.1:{free_port()}"
    with ExitStack() as tabs:
        with serving(service, http=address) as client:
            feed, front, late = (tabs.enter_context(tab(browser, client)) for _ in range(3))
            titles, cards = visit(feed, "alerts").locator(".alert h2"), visit(front, "").locator(".front h2")
            visit(late, "corrections")
            raise_alerts(service.engine, [1])
            expect(titles).to_have_count(2)
        expect(feed.locator(".state")).to_have_text("Reconnecting")
        expect(visit(late, "stories")).to_contain_text("Waiting for the service")
        service.send(article("b", **BRIDGE, hours=2))
        raise_alerts(service.engine, [3])
        with serving(service, http=address):
            raise_alerts(service.engine, [4])
            expect(titles).to_have_text(["Alert 4", "Alert 3", BRIDGE["title"], "Alert 1", FERRY["title"]])
            expect(cards).to_have_count(2)
            expect(late.locator("h1")).to_have_text("Stories")
            expect(front.locator("#trouble")).to_be_hidden()
        with serving(EmbeddedService(article("b", **BRIDGE)), http=address):  # a new state, with new cursors
            expect(titles).to_have_text([BRIDGE["title"]])
