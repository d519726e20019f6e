"""The routes of coverage reports and the source list."""

from typing import Annotated, Literal

from fastapi import Query, Request, Response

from agents.core.sources import SourceAttributes
from newsloom.client import Client
from newsloom.client.reports import LoadedSources
from newsloom.readers.files import Upload
from newsloom.readers.table_writer import MEDIA_TYPES
from newsloom.report.coverage import MAX_WATCHES
from newsloom.report.formats import ReportFormat, as_csv, as_html, as_text, mentions_csv
from newsloom.report.results import CoverageReport
from newsloom.report.source_list import write_source_list
from newsloom.web.api.formats import Time
from newsloom.web.api.reading import sources, stories, watches
from newsloom.web.backend import Back
from newsloom.web.replies import download, reply
from newsloom.web.routes import Page, PageOffset, PageSize, page_of, returns, route

_SPREADSHEET = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

route(watches, "/mentions", Client.mentions, "list_mentions")
route(stories, "/stories/blind_spots", Client.blind_spots, "list_blind_spots", threads="computing")


@watches.get("/report", **returns(CoverageReport, files=["text/plain", "text/csv", "text/html"]))
def report(
    backend: Back,
    watch: Annotated[list[str], Query(max_length=MAX_WATCHES, description="A watch's id. May be repeated.")],
    since: Time = None,
    until: Time = None,
    timezone: Annotated[str, Query(description="Such as Europe/Paris.", examples=["UTC"])] = "UTC",
    matching: Annotated[
        str | None, Query(description="Count only the documents that match this query.")
    ] = None,
    by: Annotated[list[str] | None, Query(description="Columns of the source list. By default, all.")] = None,
    top: Annotated[int, Query(ge=1, le=100)] = 5,
    format: Literal["json", ReportFormat, "mentions"] = "json",
) -> Response:
    """The coverage of each watch, beside the period before. The period includes `since` and excludes
    `until`, and by default is the last 30 days. The format `mentions` is a CSV file of the documents."""
    listing = format in ("html", "mentions")
    found = backend.client.report(
        watch,
        since=since,
        until=until,
        timezone=timezone,
        matching=matching,
        by=by,
        top=top,
        mentions=listing,
    )
    match format:
        case "text":
            return download(as_text(found).encode(), "report.txt", "text/plain")
        case "html":
            return download(as_html(found).encode(), "report.html", "text/html")
        case "csv":
            return download(as_csv(found), "report.csv", "text/csv")
        case "mentions":
            listed = [mention for each in found.watches for mention in each.mentions or ()]
            return download(mentions_csv(listed), "mentions.csv", "text/csv")
    return reply(found)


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
