import gzip

import pytest
from playwright.sync_api import expect

from tests.support import EmbeddedService
from tests.web import chromium, serving, tab, visit
from tests.workbooks import xlsx

TEXT = "The ferry to <Orrin> Island sailed again on Monday."
BOOK = xlsx(A=[["Clippings"], ["ID", "Inhalt", "Datum"], [1, TEXT, "01/02/2024"], [2, None, "02/02/2024"]])
OPTIONS = {"name": "a.xlsx", "field": ["text=Inhalt", "date=Datum"], "dates": "dmy"}


@pytest.fixture
def served():
    service = EmbeddedService()
    with serving(service) as client:
        yield service, client


def test_a_workbook_is_previewed_and_then_sent(served):
    service, client = served
    preview = client.post("/api/files", params=OPTIONS | {"dry_run": True}, content=BOOK).json()
    assert (preview["accepted"], preview["rejected"], preview["unused"]) == (1, 1, [])
    assert preview["fields"] == {"text": ["Inhalt"], "id": ["id"], "published_at": ["Datum"]}
    assert preview["first"][0]["published_at"] == "2024-02-01T00:00:00Z"
    assert preview["notes"][0].startswith("Rejected a.xlsx:4")
    assert not service.documents
    assert client.post("/api/files", params=OPTIONS, content=BOOK).status_code == 202
    assert (list(service.documents), len(service.rejected)) == (["1"], 1)


def test_a_file_that_gives_nothing_is_refused_with_the_cause(served, monkeypatch):
    monkeypatch.setattr("newsloom.readers.files.MAX_UPLOAD_BYTES", 2**20)
    for content, options, why in [
        (BOOK, {}, "Its columns are: id, inhalt, datum"),
        (BOOK, {"field": "Inhalt"}, "FIELD=COLUMN"),
        (b"", {"name": "/etc/a.csv"}, "a.csv gave no record"),
        (gzip.compress(b"\n" * 2**21), {}, "unpacks to over 1 MB"),
    ]:
        answer = served[1].post("/api/files", params=options, content=content)
        assert (answer.status_code, why in answer.json()["detail"]) == (422, True)


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def test_the_dashboard_uploads_a_file_with_named_columns(served, browser):
    service, client = served
    with tab(browser, client) as page:
        visit(page, "health").get_by_role("button", name="Upload a file").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Columns").fill("text=Inhalt")
        dialog.get_by_label("File").set_input_files(
            {"name": "a.xlsx", "mimeType": "text/plain", "buffer": BOOK}
        )
        expect(dialog.get_by_role("status")).to_contain_text("text from Inhalt")
        expect(dialog.get_by_role("status")).to_contain_text(TEXT)
        dialog.get_by_role("button", name="Send").click()
        expect(page.locator("#toast")).to_contain_text("Sent 1 record; 1 rejected")
    assert list(service.documents) == ["1"]
