"""The pages of stories, the graph and health, in a real Chromium."""

import re
import time

from playwright.sync_api import expect

from newsloom.webhooks.config import Webhook
from newsloom.webhooks.delivery import AlertSender
from tests.receiver import SECRET, Receiver
from tests.support import EmbeddedService
from tests.web import HOSTILE, PHONE, button, raise_alerts, read, serving, tab, visit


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


def test_an_empty_service_says_what_to_do(browser):
    with serving(EmbeddedService()) as client, tab(browser, client) as page:
        for place in "alerts stories developments briefing sources graph dipoles search findings".split():
            expect(visit(page, place).locator(".empty").first).to_be_visible()


def test_a_click_on_an_edge_shows_its_sentences(page, client):
    main = visit(page, "graph")
    colour = "name => document.querySelector(`.node[aria-label='${name}'] circle`).style.fill"
    main.locator(".edge.for", has_text="Reyes").locator(".reach").first.click(force=True)
    edge = read(client, "graph/edge", a="Reyes", b="Haddad")
    expect(main.locator("aside")).to_contain_text(edge["examples"][0]["text"])
    expect(page).to_have_url(re.compile(r"a=amira-haddad&b=tomas-reyes"))
    reyes, haddad, voss = (page.evaluate(colour, n) for n in ("Tomas Reyes", "Amira Haddad", "Helena Voss"))
    assert reyes == haddad != voss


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
