"""What holds for the whole dashboard, in a real Chromium."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from agents.core.alerts import Evidence
from agents.core.identity import DocRef
from stream.topics import Input
from tests.support import EmbeddedService, article, correction, sample, tweet
from tests.web import HOSTILE, TOKEN, button, raise_alerts, read, serving, tab, visit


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
        *("front", "start", "corrections", "alerts"),
    ]
    with serving(service) as client, tab(browser, client) as page:
        for place in places:
            main = visit(page, place)
            expect(main).to_contain_text(HOSTILE)
            expect(main.locator("img, script, [href^='javascript' i]")).to_have_count(0)
        expect(main.locator(".alert", has_text="🙂").locator("mark")).to_have_text("ferry")
        assert page.evaluate("window.ran") is None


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
        expect(main.locator("h1")).to_have_text("The flood")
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


def test_the_theme_follows_the_system_until_it_is_switched(browser, client):
    with tab(browser, client, color_scheme="dark") as page:
        visit(page, "findings")
        dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.get_by_label("Switch between light and dark").click()
        page.reload()
        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert int(re.findall(r"\d+", dark)[0]) < 64 < 192 < int(re.findall(r"\d+", light)[0])
