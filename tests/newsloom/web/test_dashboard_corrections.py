"""Corrections, their history and their undoing, in a real Chromium."""

from playwright.sync_api import expect

from tests.agents.polarization.feeding import Feed
from tests.support import EmbeddedService, article, correction
from tests.web import BRIDGE, FERRY, button, serving, tab, visit


def test_the_graph_is_corrected_and_a_correction_is_undone(browser):
    feed = Feed().report([("Ana Ruiz", "Di Okafor", -0.9)], times=3)
    with serving(feed) as client, tab(browser, client) as page:
        dialog = page.get_by_role("dialog")
        visit(page, "graph?a=ana-ruiz").get_by_role("button", name="Rename").click()
        dialog.get_by_label("Name").fill("<b>Anita</b>")
        dialog.get_by_role("button", name="Rename").click()
        expect(dialog).to_be_hidden()

        main = visit(page, "graph?a=ana-ruiz&b=di-okafor")
        main.get_by_role("button", name="Not evidence").first.click()
        expect(main.get_by_role("button", name="Not evidence")).to_have_count(2)

        main = visit(page, "corrections")
        main.get_by_role("button", name="Load actors").click()
        file = {"name": "list.csv", "mimeType": "text/csv", "buffer": b"Name;Aliases\nDi Okafor;The Whip\n"}
        dialog.get_by_label("File").set_input_files(file)
        dialog.get_by_role("button", name="Load").click()
        expect(main).to_contain_text("Loaded a list of actors: 1")
        renaming = main.get_by_role("listitem").filter(has_text="Renamed Ana Ruiz to <b>Anita</b>")
        renaming.get_by_role("button", name="Undo").click()
        expect(renaming).to_contain_text("undone")
        assert client.get("/api/graph/entity?name=ana-ruiz").json()["name"] == "Ana Ruiz"


def two_stories():
    return EmbeddedService(article("f", **FERRY, story="ferry"), article("b", **BRIDGE, story="bridge"))


def test_enter_in_the_move_dialog_moves_nothing_and_a_last_article_leads_to_its_new_story(browser):
    service = two_stories()
    with serving(service) as client, tab(browser, client) as page:
        main, dialog = visit(page, "story?id=ferry"), page.get_by_role("dialog")
        button(main, "Move").click()
        expect(dialog.get_by_label("Find a story")).to_be_focused()
        page.keyboard.press("Enter")
        expect(dialog.get_by_label(BRIDGE["title"])).to_be_focused()
        button(dialog, "Move").click()
        expect(dialog).to_contain_text("Choose a story.")
        assert service.client.corrections() == []

        dialog.get_by_label(BRIDGE["title"]).check()
        page.keyboard.press("Enter")
        expect(main.locator(".articles h3")).to_have_count(2)
        expect(main.locator(".corrections")).to_contain_text(f"Moved “{FERRY['title']}” (Wire) to “")
        assert service.documents["f"]["story"] == "bridge"

        button(page.locator("#toast"), "Undo").click()
        expect(main.locator(".articles h3")).to_have_text([FERRY["title"]])
        expect(main.locator(".corrections")).to_contain_text("undone")
        assert service.documents["f"]["story"] == "ferry"


def test_merging_and_forgetting_name_what_will_go_and_show_in_what_changed(browser):
    service = two_stories().send(article("copy", **FERRY, source="Herald", story="ferry", hours=1))
    with serving(service) as client, tab(browser, client) as page:
        main, dialog = visit(page, "story?id=ferry"), page.get_by_role("dialog")
        button(main, "Merge").click()
        expect(dialog).to_contain_text(f"“{FERRY['title']}” will stop being a story of its own")
        expect(dialog).to_contain_text("1 article and 1 reprint")
        dialog.get_by_label("Find a story").fill("Skarrow")
        dialog.get_by_label(BRIDGE["title"]).check()
        button(dialog, "Merge").click()
        changes = main.locator("section", has_text="What changed")
        expect(changes).to_contain_text(f"Merged “{FERRY['title']}” into “")

        button(visit(page, "article?source=Wire&id=f"), "Forget").click()
        going = [FERRY["title"], "1 reprint, from Herald", "1 alert that quotes it"]
        expect(dialog.get_by_role("listitem")).to_contain_text(going)
        expect(button(dialog, "Cancel")).to_be_focused()
        button(dialog, "Forget").click()
        expect(changes).to_contain_text("Forgot a document")
        expect(main).not_to_contain_text("Orrin")
        rows = visit(page, "corrections").get_by_role("listitem")
        expect(rows).to_contain_text(["Forgot a document", f"Merged another story into “{BRIDGE['title']}”"])
        expect(button(main, "Undo")).to_be_hidden()

        button(visit(page, "story?id=bridge"), "Forget").click()
        expect(dialog).to_contain_text("Its story, which has nothing else")
        button(dialog, "Forget").click()
        expect(main.locator("h1")).to_have_text("Stories")


def test_a_picked_article_that_is_forgotten_is_gone_everywhere(browser):
    service = two_stories()
    with serving(service) as client, tab(browser, client) as page:
        page.clock.install()
        main, picked = visit(page, "article?source=Wire&id=f"), page.locator("#picked")
        button(main, "Connect").click()
        expect(picked).to_contain_text(FERRY["title"])
        assert "Orrin" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
        button(main, "Forget").click()
        button(page.get_by_role("dialog"), "Forget").click()
        expect(picked).to_be_empty()

        button(visit(page, "story?id=bridge"), "Connect").click()
        expect(visit(page, "alerts").locator(".alert")).to_have_count(1)
        service.send(correction("forget", source="Wire", id="b"))  # as another user would
        page.clock.fast_forward(30_000)
        expect(page.locator("body")).not_to_contain_text("Skarrow")
