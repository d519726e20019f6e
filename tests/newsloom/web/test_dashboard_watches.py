"""The watch form and the watch list, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.agents.stories.test_watches import BRIDGE, POST, RECALL
from tests.support import EmbeddedService
from tests.web import chromium, serving, tab, visit


@pytest.mark.browser
def test_a_search_becomes_a_watch_and_a_list_is_loaded_and_saved():
    with (
        chromium() as browser,
        serving(EmbeddedService(RECALL, POST, BRIDGE)) as client,
        tab(browser, client) as page,
    ):
        expect(visit(page, "search?q=(norv*")).to_contain_text("▶(norv*")
        visit(page, "search?q=norv*").get_by_role("button", name="Watch this query").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_role("button", name="Preview").click()
        expect(dialog).to_contain_text("3 of the latest 3 documents, 2 of them about its subject")
        dialog.get_by_label("Start from").select_option("true")
        dialog.get_by_role("button", name="Add watch").click()
        expect(dialog).to_be_hidden()
        main = visit(page, "watch?id=norv")
        expect(main).to_contain_text("1 in passing")
        main.get_by_role("link", name="Its documents").click()
        expect(main).to_contain_text("mentioned in passing")

        visit(page, "alerts").get_by_role("button", name="Spreadsheet").click()
        file = {"name": "list.csv", "mimeType": "text/csv", "buffer": b"Name;Query\nbridge;title:bridge\n"}
        dialog.get_by_label("File").set_input_files(file)
        dialog.get_by_role("button", name="Load").click()
        expect(page.locator("#toast")).to_contain_text("Watches added: 1")
        assert '"bridge","title:bridge"' in client.get("/api/watches/file").text

        main = visit(page, "stories")
        main.get_by_label("Matching").fill("title:bridge")
        main.get_by_label("Matching").press("Enter")
        expect(main).not_to_contain_text("Norvik")
        expect(main).to_contain_text("Dalby")
