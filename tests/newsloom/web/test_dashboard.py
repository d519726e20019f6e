"""The dashboard in a real Chromium."""

import re
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from agents.core.alerts import Evidence
from agents.core.identity import DocRef
from newsloom.webhooks.config import Webhook
from newsloom.webhooks.delivery import AlertSender
from stream.topics import Input
from tests.receiver import SECRET, Receiver
from tests.support import EmbeddedService, article, correction, sample, tweet
from tests.web import TOKEN, chromium, raise_alerts, read, serving, tab, visit

HOSTILE = '<img src=x onerror="window.ran=1">'
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    with tab(browser, client) as page:
        yield page


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).first


def test_a_story_shows_its_current_toll_and_how_it_changed(service, page):
    main = visit(page, f"story?id={service.documents['a04']['story']}")
    dead = main.locator(".facts > li").first
    expect(dead.locator("strong")).to_have_text("31")
    expect(dead.locator("figure")).to_have_attribute("aria-label", "Dead: at least 3, then 12, then 31")
    expect(dead.locator("circle")).to_have_count(3)
    dead.get_by_text("2 changes").click()
    expect(dead.locator("mark").last).to_have_text("At least 3")


def test_a_story_shows_both_sides_of_a_dispute_and_what_settled_it(service, page):
    main = visit(page, f"story?id={service.documents['a11']['story']}")
    quotes = main.locator(".disputes blockquote")
    expect(quotes).to_contain_text(["The attackers claimed", "Nandakumar denied", "the hospital admitted"])
    expect(quotes.first).to_contain_text("Meridian Wire")


def test_every_view_opens_and_fits_a_phone(service, browser, client):
    story = service.stories[service.documents["a04"]["story"]]
    views = {
        "alerts": ["Kessock", "style, not truth"],
        "watch?id=flood": ["Summary", "Kessock"],
        "stories": [story["title"]],
        f"story?id={story['id']}": [
            story["summary"][0]["text"],
            *("What changed", "Timeline", "Weakest link", "Tweet sentiment", "Deep findings", "not truth"),
        ],
        "findings": ["peat"],
        "article?source=Meridian+Wire&id=a04": ["At least 3 people died"],
        "search?q=comet": ["Oyelaran"],
        "connect?a=a01&b=a28&min_length=3": ["weakest link"],
        "developments?hours=all": ["Kessock", "Only one source so far"],
        f"development?id={service.client.developments()[0].id}": ["Reports", "independent sources"],
        "briefing?hours=720": ["Top stories"],
        "sources?compare=The+Lantern&compare=Meridian+Wire": ["not truth", "Yes, by more than chance"],
        "source?name=The+Lantern": ["95% interval", "not truth"],
        "graph?a=helena-voss": ["Opponents"],
        "dipoles": ["automation plan"],
        "health": ["Records waiting", "polarization"],
        "story?id=nothing": ["There is no story"],
        "nowhere": ["no such page"],
    }
    with tab(browser, client, **PHONE) as page:
        for place, texts in views.items():
            main = visit(page, place)
            for text in texts:
                expect(main).to_contain_text(text)
            assert not re.search(r"undefined|NaN|\[object|null", main.inner_text()), place
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"], place


def test_developments_lead_to_their_reports_and_to_a_briefing_in_the_readers_zone(service, browser, client):
    ranked = service.client.developments(watch="flood")
    with tab(browser, client, timezone_id="Asia/Tokyo") as page:
        main = visit(page, "developments?hours=all")
        main.get_by_label("Watch").select_option("flood")
        expect(main.locator(".development h2")).to_have_text([each.title for each in ranked])
        main.get_by_role("link", name=ranked[0].title).click()
        expect(main.locator(".lines h3")).to_have_text([report.title for report in ranked[0].reports])
        main.get_by_role("link", name="Its story").click()
        expect(main.locator(".development h3").first).to_have_text(ranked[0].title)
        main.get_by_role("link", name="See all").click()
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


def test_an_empty_service_says_what_to_do(browser):
    with serving(EmbeddedService()) as client, tab(browser, client) as page:
        for place in "alerts stories developments briefing sources graph dipoles search findings".split():
            expect(visit(page, place).locator(".empty").first).to_be_visible()


def test_the_api_documentation_works_offline(page):
    page.goto("/docs")
    page.locator("#operations-Service-status").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"embedded"')


def test_hostile_text_stays_text(browser):
    text = "The ferry to Orrin Island sailed again on Monday after three weeks of repairs."
    escaped = HOSTILE.replace("<", "&lt;")  # intake strips real tags, and turns these into them
    service = EmbeddedService(
        {"kind": "watch", "id": HOSTILE, "query": "ferry"},
        article("1", f"<p>{text} {escaped}</p>", source=HOSTILE, story="s", url="javascript:window.ran=1"),
        tweet("2", text, source=HOSTILE, story="s"),
        correction("rename", story="s", title=HOSTILE),
        correction("add_feed", url="https://feeds.example/", title=HOSTILE),
    )
    service.engine.send([Input("articles", HOSTILE.encode())])
    quote = Evidence(
        text=f"🙂 ferry {HOSTILE}",
        marks=[(2, 7)],
        document=DocRef(HOSTILE, "1"),
        url="javascript:window.ran=1",
    )
    raise_alerts(service.engine, [9], title=HOSTILE, evidence=[quote])
    places = [
        *("stories", "story?id=s", "search?q=ferry", "sources", "health", "briefing", "developments"),
        f"development?id={service.client.developments()[0].id}",
        f"article?{urlencode({'source': HOSTILE, 'id': '1'})}",
        f"source?{urlencode({'name': HOSTILE})}",
        f"watch?{urlencode({'id': HOSTILE})}",
        f"story?{urlencode({'id': HOSTILE})}",
        "alerts",
    ]
    with serving(service) as client, tab(browser, client) as page:
        for place in places:
            main = visit(page, place)
            expect(main).to_contain_text(HOSTILE)
            expect(main.locator("img, script, [href^='javascript' i]")).to_have_count(0)
        expect(main.locator(".alert", has_text="🙂").locator("mark")).to_have_text("ferry")
        assert page.evaluate("window.ran") is None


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


def test_two_articles_are_picked_and_connected(service, page):
    main = visit(page, f"story?id={service.documents['a04']['story']}")
    rows = main.locator(".articles > li")
    titles = [rows.nth(at).locator("h3").inner_text() for at in (3, 0)]
    for at in (0, 3):
        button(rows.nth(at), "Connect").click()
    expect(main.locator(".chain h2").first).to_have_text(titles[0])
    expect(main.locator(".chain h2").last).to_have_text(titles[1])


def test_a_click_on_an_edge_shows_its_sentences(page, client):
    main = visit(page, "graph")
    colour = "name => document.querySelector(`.node[aria-label='${name}'] circle`).style.fill"
    main.locator(".edge.for", has_text="Reyes").locator(".reach").first.click(force=True)
    edge = read(client, "graph/edge", a="Reyes", b="Haddad")
    expect(main.locator("aside")).to_contain_text(edge["examples"][0]["text"])
    expect(page).to_have_url(re.compile(r"a=amira-haddad&b=tomas-reyes"))
    reyes, haddad, voss = (page.evaluate(colour, n) for n in ("Tomas Reyes", "Amira Haddad", "Helena Voss"))
    assert reyes == haddad != voss


def test_feedback_watches_and_corrections_reach_the_agents(browser):
    service = EmbeddedService(*sample())
    alert = max(service.alerts("novelty"), key=lambda alert: alert["at"])
    quote, flood, strike = alert["evidence"][0], *(service.documents[id]["story"] for id in ("a04", "a01"))

    def is_novel():
        return next(
            s["novel"]
            for s in service.documents[quote["document"]["id"]]["sentences"]
            if s["text"] == quote["text"]
        )

    with serving(service) as client, tab(browser, client) as page:
        main, dialog, toast = (
            visit(page, "alerts?kind=novelty"),
            page.locator("dialog"),
            page.locator("#toast"),
        )
        assert is_novel()
        button(main, "Not new").click()
        expect(button(main, "Not new")).to_have_attribute("aria-pressed", "true")
        assert not is_novel()

        button(main, "Add").click()
        dialog.get_by_label("Query").fill("NOT comet")
        button(dialog, "Add watch").click()
        expect(dialog).to_contain_text("nearly everything")
        dialog.get_by_label("Query").fill('"port strike"')
        button(dialog, "Add watch").click()
        expect(main.get_by_role("link", name='"port strike"')).to_be_visible()

        button(main, "Mute story").click()
        button(dialog, "Mute").click()
        expect(button(main, "Unmute")).to_be_visible()
        assert [mute["name"] for mute in read(client, "mutes")["items"]] == [alert["story"]]
        button(toast, "Undo").click()
        expect(button(main, "Unmute")).to_be_hidden()

        button(visit(page, f"story?id={flood}"), "Rename").click()
        dialog.get_by_label("Title").fill("The flood")
        page.keyboard.press("Enter")
        expect(main.locator("h1")).to_have_text("The flood")

        button(visit(page, f"story?id={strike}"), "Merge").click()
        dialog.get_by_label("Find a story").fill("Kessock")
        dialog.get_by_label("The flood").check()
        button(dialog, "Merge").click()
        expect(toast).to_have_text("Merged.")
        assert service.documents["a01"]["story"] == service.documents["a04"]["story"]

        button(visit(page, "article?source=Meridian+Wire&id=a01"), "Forget").click()
        button(dialog, "Forget").click()
        expect(main.locator("h1")).to_have_text("Stories")
        assert "a01" not in service.documents


def test_a_shared_link_survives_signing_in(service, browser):
    with serving(service, http_token=TOKEN) as client, tab(browser, client) as page:
        main = visit(page, "alerts?kind=depth")
        for typed, outcome in (("wrong", "That is not the token"), (f" {TOKEN} ", "Live")):
            main.get_by_label("Token").fill(typed)
            page.keyboard.press("Enter")
            expect(main).to_contain_text(outcome)
        expect(main.locator(".kind").first).to_have_text("Deep finding")
        assert TOKEN not in page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
        button(visit(page, "health"), "Sign out").click()
        expect(main.locator("h1")).to_have_text("Sign in")


def test_a_refused_message_is_sent_again_from_the_health_page(browser):
    service = EmbeddedService()
    raise_alerts(service.engine, [1], title=HOSTILE)
    with Receiver() as receiver, serving(service) as client, tab(browser, client) as page:
        sender, receiver.status = (
            AlertSender(service.engine, Webhook(name="a", url=receiver.url, secret=SECRET)),
            400,
        )
        for _ in range(3):
            sender.step(time.time())
        main = visit(page, "health")
        expect(main).to_contain_text(HOSTILE)
        button(main, "Send again").click()
        expect(page.get_by_text("1 message queued")).to_be_visible()
        receiver.status = 200
        sender.step(time.time())
        assert receiver.ids == ["n1"]
        expect(main).not_to_contain_text("Failed deliveries")


def test_the_theme_follows_the_system_until_it_is_switched(browser, client):
    with tab(browser, client, color_scheme="dark") as page:
        visit(page, "findings")
        dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.get_by_label("Switch between light and dark").click()
        page.reload()
        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert int(re.findall(r"\d+", dark)[0]) < 64 < 192 < int(re.findall(r"\d+", light)[0])
