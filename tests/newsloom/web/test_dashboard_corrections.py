"""The history of corrections and the list of actors, in a real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.agents.polarization.feeding import Feed
from tests.web import chromium, serving, tab, visit


@pytest.mark.browser
def test_the_graph_is_corrected_and_a_correction_is_undone():
    feed = Feed().report([("Ana Ruiz", "Di Okafor", -0.9)], times=3)
    with chromium() as browser, serving(feed) as client, tab(browser, client) as page:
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
