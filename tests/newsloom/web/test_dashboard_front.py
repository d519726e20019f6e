"""The front page and the guide of an empty service, in a real Chromium."""

import threading

from playwright.sync_api import expect

from newsloom.feeds.service import poll_feeds
from tests import site
from tests.support import EmbeddedService, article
from tests.web import BRIDGE, FERRY, PHONE, button, serving, tab, visit


def test_a_card_has_its_sentence_sources_languages_watches_disputes_and_newer_figures(service, page):
    main, ranked = visit(page, ""), service.client.developments()
    expect(main.locator(".front h2")).to_have_text([each.title for each in ranked])
    expect(main).to_contain_text("Importance, from 0 to 1")
    flood = main.locator(".front", has_text="At least 3 people died")
    for text in ("independent sources", "Meridian Wire", "Watch: flood", "Since updated. Dead: 31"):
        expect(flood).to_contain_text(text)
    expect(main.locator(".front .disputed").first).to_contain_text("Nandakumar denied")
    expect(main.locator(".front", has_text="Karsova")).to_contain_text("in English, Russian, Turkish")
    main.get_by_label("Watch").select_option("flood")
    expect(main.locator(".front")).to_have_count(len(service.client.developments(watch="flood")))
    main.get_by_role("link", name="Feed in order of time").click()
    expect(main.locator("h1")).to_have_text("Alerts")


def test_a_later_report_updates_its_card_and_what_was_read_stays_read_in_another_browser(browser):
    service = EmbeddedService(article("f", **FERRY))
    with serving(service) as client, tab(browser, client) as page, tab(browser, client, **PHONE) as other:
        page.clock.install()
        cards = visit(page, "").locator(".front")
        expect(cards).to_contain_text("Only one source so far")
        page.keyboard.press("j")
        page.keyboard.press("r")
        expect(button(cards, "Mark as unread")).to_be_visible()
        expect(cards).to_be_focused()

        again = "A ferry sank off Orrin Island on Monday after hitting rocks, and its crew was rescued."
        later = article("g", again, title="Orrin Island ferry sinks", source="Herald", hours=1)
        service.send(later, article("b", **BRIDGE))
        page.mouse.move(0, 0)
        page.clock.fast_forward(5000)
        expect(cards).to_have_count(2)
        ferry = cards.filter(has_text="Orrin")
        for text in ("2 independent sources", "Wire, Herald", "1 report since you read it", "Mark as unread"):
            expect(ferry).to_contain_text(text)
        expect(page).to_have_title("(1) Latest · newsloom")

        main = visit(other, "")
        expect(main.locator(".front h2")).to_have_text([BRIDGE["title"]])
        assert other.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        button(main, "Mark all as read").click()
        expect(main.get_by_text("You are up to date")).to_be_visible()
        button(other, "Undo").click()
        main.get_by_role("link", name=BRIDGE["title"]).click()  # opening it is reading it
        expect(main).to_contain_text("First reported")
        expect(visit(other, "front?show=read").locator(".front")).to_have_count(2)


def test_news_that_the_reader_has_not_been_shown_is_not_marked_read(browser):
    service = EmbeddedService(article("f", **FERRY), article("o", hours=-400, **BRIDGE))
    with serving(service) as client, tab(browser, client) as page:
        main = visit(page, "")
        service.send(article("c", "Astronomers found a comet on Monday.", title="Astronomers find comet"))
        button(main, "Mark all as read").click()
        expect(main.locator(".front h2")).to_have_text(["Astronomers find comet"])
        main.get_by_role("link", name="Show 1 more unread").click()
        expect(main.locator(".front", has_text=BRIDGE["title"])).to_be_visible()


def test_an_empty_service_leads_from_a_dropped_file_and_a_watch_to_a_first_alert(browser):
    rows = f'title,text,source\n{FERRY["title"]},"{FERRY["text"]}",Wire\n'
    with serving(EmbeddedService()) as client, tab(browser, client) as page:
        main, dialog = visit(page, ""), page.get_by_role("dialog")
        current = main.locator("[aria-current=step] h2").first
        expect(current).to_have_text("Add some news")
        dropped = "rows => { const d = new DataTransfer(); d.items.add(new File([rows], 'n.csv')); return d }"
        main.locator(".drop").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(dropped, rows)})
        expect(dialog).to_contain_text("It holds 1 record")
        button(dialog, "Send").click()
        expect(current).to_have_text("Watch a subject")
        button(main, "Add a watch").click()
        dialog.get_by_label("Query").fill("ferry")
        button(dialog, "Add watch").click()
        expect(main.locator("[data-done]")).to_have_count(3)
        expect(main.locator(".alert")).to_contain_text(FERRY["text"])
        main.get_by_role("link", name="Go to the front page").click()
        expect(main.locator(".front")).to_contain_text("Watch: ferry")


def test_an_empty_service_follows_a_feed_and_says_why_another_fails(browser, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    service, stop = EmbeddedService(), threading.Event()
    poller = threading.Thread(target=poll_feeds, args=(service.engine, service.settings, stop))
    with site.serving() as paper, serving(service) as client, tab(browser, client) as page:
        main, dialog = visit(page, ""), page.get_by_role("dialog")
        for url in (f"{paper.url}/missing", paper.put("/feed", site.rss(FERRY["text"]))):
            button(main, "Follow a feed").click()
            dialog.get_by_label("Its URL").fill(url)
            button(dialog, "Add feed").click()
            expect(dialog).to_be_hidden()
        poller.start()
        try:
            expect(main.locator(".error")).to_contain_text("404")
            expect(main).to_contain_text("Following Beacon")
            expect(main.locator("[aria-current=step] h2")).to_have_text("Watch a subject")
        finally:
            stop.set()
            poller.join()
