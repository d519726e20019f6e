"""Coverage reports and the source list in a real Chromium: the dashboard's, and the page to send."""

import pytest
from playwright.sync_api import expect

from tests.coverage_news import MAY, NEWS, SOURCE_LIST, WATCHES
from tests.support import EmbeddedService
from tests.web import chromium, read, serving, tab, visit


@pytest.fixture(scope="module")
def service():
    return EmbeddedService(*WATCHES, *NEWS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_a_watchs_page_is_its_report_and_each_figure_opens_its_documents(browser, client):
    with tab(browser, client, timezone_id="UTC") as page:
        main = visit(page, "watch?id=orrin&from=2024-05-01&to=2024-05-31")
        expect(main.locator(".tiles dd a").first).to_have_text("6")
        main.get_by_label("Compare with").select_option("kessock")
        expect(main.locator("tr", has_text="kessock")).to_contain_text("25%")
        main.locator(".volume a[title^='7 May']").click()
        expect(main.locator("h1")).to_have_text("Documents of orrin")
        expect(main.locator("li h2")).to_have_text(["Mayor condemns Orrin Ferries"] * 2)


def test_a_source_list_is_loaded_and_breaks_down_reports_and_stories(browser):
    service = EmbeddedService(*WATCHES, *NEWS)
    with serving(service) as client, tab(browser, client) as page:
        main = visit(page, "coverage")
        main.get_by_role("button", name="Load a source list").click()
        file = {"name": "sources.csv", "mimeType": "text/csv", "buffer": SOURCE_LIST.encode()}
        page.get_by_label("File").set_input_files(file)
        page.get_by_role("button", name="Load", exact=True).click()
        expect(main).to_contain_text("No group ignores a story")
        assert read(client, "sources/list")["total"] == 3
        expect(visit(page, "watch?id=orrin").locator("tr", has_text="North Sound")).to_contain_text("3")
        expect(visit(page, f"story?id={service.documents['attack']['story']}")).to_contain_text("left 1")


def test_the_page_to_send_opens_its_documents_with_no_script_and_no_server(browser, client):
    sent = client.get("/api/report", params={"watch": ["orrin", "kessock"], "format": "html", **MAY})
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.route("**/*", lambda route: route.fulfill(body=sent.content, content_type="text/html"))
        page.goto("http://127.0.0.1/report.html")
        listed = page.locator(".documents li:visible")
        expect(listed).to_have_count(0)
        for figure, count in ((".overview td:nth-child(2) a", 6), ("tr:has-text('Herald') a", 2)):
            page.locator(figure).first.click()
            expect(listed).to_have_count(count)
            page.locator(".pick:target a").click()
        expect(listed).to_have_count(0)
