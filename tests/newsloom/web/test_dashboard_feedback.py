"""Marks and mutes, in a real Chromium."""

from playwright.sync_api import expect

from tests.support import EmbeddedService, article, correction
from tests.web import BRIDGE, FERRY, button, serving, tab, visit


def test_feedback_that_the_service_rejects_shows_the_reason(browser):
    service = EmbeddedService({"kind": "watch", "id": "boats", "query": "ferry"}, article("f", **FERRY))
    with serving(service) as client, tab(browser, client) as page:
        main, toast = visit(page, "alerts"), page.locator("#toast")
        service.send({"kind": "watch", "id": "boats", "query": None})
        button(main, "Not new").click()
        expect(toast).to_contain_text("The watch 'boats' has not judged this document")
        expect(button(main, "Not new")).to_have_attribute("aria-pressed", "false")
        service.send(correction("forget", source="Wire", id="f"))
        button(main, "Useful").click()
        expect(toast).to_contain_text("There is no document")


def test_a_mark_shows_in_another_browser_and_is_cleared_there(browser):
    service = EmbeddedService(article("f", **FERRY))
    with serving(service) as client, tab(browser, client) as page, tab(browser, client) as other:
        pressed = visit(page, "alerts").locator("[aria-pressed=true]")
        for mark in ("Useful", "Not new"):
            button(page, mark).click()
            expect(pressed).to_have_text([mark])
        assert not service.documents["f"]["sentences"][0]["novel"] and not service.client.developments()
        main = visit(other, "article?source=Wire&id=f&sentence=0")
        expect(main.locator("[aria-pressed=true]")).to_have_text(["Not new"])
        expect(visit(other, "alerts").locator("[aria-pressed=true]")).to_have_text(["Not new"])
        button(main, "Clear mark").click()
        expect(button(main, "Clear mark")).to_be_hidden()
        assert service.documents["f"]["sentences"][0]["novel"] and service.client.developments()
        page.reload()
        expect(button(page, "Not new")).to_have_attribute("aria-pressed", "false")


def test_what_is_muted_shows_so_with_unmute_beside_it(browser):
    service = EmbeddedService(article("f", **FERRY, story="s"), article("b", **BRIDGE, source="Herald"))
    with serving(service) as client, tab(browser, client) as page:
        dialog = page.get_by_role("dialog")
        for place in ("story?id=s", "source?name=Herald"):
            main = visit(page, place)
            button(main, "Mute").click()
            button(dialog, "Mute").click()
            expect(main.locator(".heading .mute")).to_contain_text("Muted until")
        page.reload()
        expect(button(main, "Unmute")).to_be_visible()
        expect(visit(page, "stories").get_by_role("button", name="Unmute")).to_have_count(1)
        expect(visit(page, "")).to_contain_text("Muted, and left out: 2")
        expect(main.locator("aside").get_by_role("button", name="Unmute")).to_have_count(2)
        alerts = visit(page, "alerts").locator(".alert")
        expect(alerts.filter(has_text="bridge")).to_contain_text("Herald is muted")
        button(alerts.filter(has_text="ferry"), "Unmute").click()
        expect(button(alerts.filter(has_text="ferry"), "Mute story")).to_be_visible()
        assert [mute.name for mute in service.client.mutes()] == ["Herald"]
