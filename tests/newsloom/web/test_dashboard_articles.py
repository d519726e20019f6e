"""Articles, developments and briefings, in a real Chromium."""

from playwright.sync_api import expect

from tests.support import EmbeddedService, article
from tests.web import BRIDGE, FERRY, button, serving, tab, visit


def test_developments_lead_to_their_reports_and_to_a_briefing_in_the_readers_zone(service, browser, client):
    ranked = service.client.developments(watch="flood")
    with tab(browser, client, timezone_id="Asia/Tokyo") as page:
        main = visit(page, "developments?hours=all")
        main.get_by_label("Watch").select_option("flood")
        expect(main.locator(".development h2")).to_have_text([each.title for each in ranked])
        main.get_by_role("link", name=ranked[0].title).click()
        expect(main.locator(".lines h3")).to_have_text([report.title for report in ranked[0].reports])
        main.get_by_role("link", name="Its story").click()
        expect(main.locator(".timeline")).to_contain_text(ranked[0].title)
        visit(page, f"developments?story={ranked[0].story}&hours=all")
        expect(main.locator(".development h2")).to_have_count(
            len(service.client.developments(story=ranked[0].story))
        )

        main = visit(page, "briefing?watch=flood")
        main.get_by_label("Last day").fill("2024-05-07")
        button(main, "Show").click()
        expect(main).to_contain_text("The news on “flood” for Tuesday 7 May 2024")
        expect(main).to_contain_text("Tue 7 May, 06:45")  # the evening before, in UTC
        address = main.get_by_role("link", name="Markdown").get_attribute("href")
        assert "Asia/Tokyo" in client.get(f"/{address}").text


def test_an_article_shows_its_conflict_and_links_to_the_other_side(browser):
    closed, opened = (
        f"The harbour of Velmouth is {state} to container ships." for state in ("closed", "open")
    )
    service = EmbeddedService(
        article("a", closed, source="Herald", story="s"), article("b", opened, story="s")
    )
    with serving(service) as client, tab(browser, client) as page:
        main = visit(page, "article?source=Wire&id=b")
        expect(main.locator("q")).to_have_text([opened, closed])
        main.get_by_role("link", name="Herald").click()
        expect(main.locator(".prose")).to_have_text(closed)


def test_two_articles_are_picked_and_connected(service, page):
    main = visit(page, f"story?id={service.documents['a04']['story']}")
    rows = main.locator(".articles > li")
    titles = [rows.nth(at).locator("h3").inner_text() for at in (3, 0)]
    for at in (0, 3):
        button(rows.nth(at), "Connect").click()
    expect(main.locator(".chain h2").first).to_have_text(titles[0])
    expect(main.locator(".chain h2").last).to_have_text(titles[1])


def test_filters_times_and_briefings_use_one_named_time_zone(browser):
    service = EmbeddedService(
        article("f", **FERRY, published_at="2024-05-07T03:30:00Z"),
        article("b", **BRIDGE, published_at="2024-05-07"),  # the same day everywhere
    )
    with serving(service) as client, tab(browser, client, timezone_id="America/Los_Angeles") as page:
        for day, found, shown in (("06", FERRY, "6 May 2024, 20:30"), ("07", BRIDGE, "7 May 2024")):
            main = visit(page, f"search?since=2024-05-{day}&until=2024-05-{day}")
            expect(main.locator("h2")).to_have_text([found["title"]])
            expect(main.locator("time")).to_have_text(shown)
            expect(visit(page, f"briefing?day=2024-05-{day}").locator("h3")).to_have_text([found["title"]])
        expect(main.locator(".heading")).to_contain_text("Tuesday 7 May 2024 (America/Los Angeles)")
        expect(page.locator("#zone")).to_contain_text("America/Los Angeles")

        button(main, "Change time zone").click()
        page.get_by_label("Show times in").select_option("Asia/Tokyo")
        button(page, "Save").click()
        expect(main).to_contain_text("Tue 7 May, 12:30")
        expect(visit(page, "alerts")).to_contain_text("7 May 2024, 12:30")
