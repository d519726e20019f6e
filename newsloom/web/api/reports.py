"""The routes of coverage reports and the source list."""

from typing import Literal

from fastapi import Request, Response

from agents.core.sources import SourceAttributes
from newsloom.client import Client
from newsloom.client.reports import LoadedSources
from newsloom.readers.files import Upload
from newsloom.readers.table_writer import MEDIA_TYPES
from newsloom.report.formats import as_csv, as_html, as_text, mentions_csv
from newsloom.report.results import CoverageReport
from newsloom.report.source_list import write_source_list
from newsloom.web.api.reading import sources, stories, watches
from newsloom.web.backend import Back
from newsloom.web.replies import download, reply
from newsloom.web.routes import File, Page, PageOffset, PageSize, page_of, returns, route

_SPREADSHEET = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


def _documents_csv(report: CoverageReport) -> bytes:
    return mentions_csv([mention for each in report.watches for mention in each.mentions or ()])


route(watches, "/mentions", Client.mentions, "list_mentions")
route(stories, "/stories/blind_spots", Client.blind_spots, "list_blind_spots", threads="computing")

route(
    watches,
    "/report",
    Client.report,
    "report",
    aliases={"watches": "watch"},
    files={
        "text": File("report.txt", "text/plain", as_text),
        "csv": File("report.csv", "text/csv", as_csv),
        "html": File("report.html", "text/html", as_html, {"mentions": True}),
        "mentions": File("mentions.csv", "text/csv", _documents_csv, {"mentions": True}),
    },
)


@sources.get("/sources/list", **returns(Page[SourceAttributes], files=["text/csv", MEDIA_TYPES["xlsx"]]))
def show_source_list(
    backend: Back,
    limit: PageSize = 50,
    offset: PageOffset = 0,
    format: Literal["json", "csv", "xlsx"] = "json",
) -> Response:
    """What you have loaded about your sources."""
    rows = backend.client.source_list()
    if format == "json":
        return reply(page_of(rows, limit, offset))
    return download(write_source_list(rows, format), f"sources.{format}", MEDIA_TYPES[format])


@sources.post(
    "/sources/list",
    **returns(LoadedSources),
    openapi_extra={"requestBody": {"required": True, "content": _SPREADSHEET}},
)
async def load_sources(request: Request, backend: Back, replace: bool = False) -> Response:
    """Loads a CSV, .xlsx or .ods file with a column `source`, and any others, such as `owner`. `replace`
    also drops the sources that it does not list."""
    file = Upload("the file", await request.body())
    return reply(await backend.posting.run(lambda: backend.client.load_sources(file, replace=replace)))
