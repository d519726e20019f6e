"""The routes that offer a choice of format, or that take their arguments otherwise than `Client` does."""

from functools import partial
from typing import Annotated, Literal

from fastapi import HTTPException, Query, Request, Response
from msgspec import Struct

from agents.credibility.factors import FACTORS, Factor
from agents.credibility.source_queries import Comparison
from newsloom import graph_files
from newsloom.client import Client
from newsloom.client.writing import ARCHIVE_HELP, LoadedWatches
from newsloom.digest.formats import Format, written
from newsloom.queries.service import FeedHealth
from newsloom.queries.stories import BriefStory, StoryDetails
from newsloom.readers.files import Upload
from newsloom.readers.opml import write_opml
from newsloom.readers.table_writer import MEDIA_TYPES, TableFormat
from newsloom.web.api.reading import graph, service, sources, stories, watches
from newsloom.web.backend import Back
from newsloom.web.replies import download, reply
from newsloom.web.routes import File, Items, Page, PageOffset, PageSize, page_of, returns, route

Time = Annotated[str | None, Query(description="A date, a time, or an age such as 24h.", examples=["24h"])]
_WATCH_LIST = {
    "required": True,
    "content": {"text/csv": {"schema": {"type": "string"}, "example": "id,query\nferry,ferr*"}},
}
_ACTOR_LIST = {
    "required": True,
    "content": {"text/csv": {"schema": {"type": "string"}, "example": "name,aliases\nOrrin Ferries,OFL"}},
}


class LoadedActors(Struct):
    actors: int


@stories.get("/story", **returns(StoryDetails, BriefStory))
def show_story(backend: Back, id: str, since: Time = None, brief: bool = False) -> Response:
    """All that is known of a story; with `brief`, only its title, times and counts. `since` adds what
    has changed. The id of a story that was merged leads to the survivor."""
    client = backend.client
    return reply(
        client.brief_story(id, since=since) if brief else client.story(id, since=since, articles=None)
    )


_BRIEFINGS: dict[Format, tuple[str, str]] = {
    "text": ("briefing.txt", "text/plain"),
    "markdown": ("briefing.md", "text/markdown"),
    "html": ("briefing.html", "text/html"),
}
route(
    stories,
    "/digest",
    Client.digest,
    "digest",
    files={name: File(*file, partial(written, format=name)) for name, file in _BRIEFINGS.items()},
)
route(
    graph,
    "/graph",
    Client.graph,
    "whole_graph",
    files={
        name: File(f"graph.{name}", "application/xml", graph_files.WRITERS[name])
        for name in ("graphml", "gexf")
    },
)


@graph.post("/graph/actors", **returns(LoadedActors), openapi_extra={"requestBody": _ACTOR_LIST})
async def load_actors(request: Request, backend: Back) -> Response:
    """The body is a CSV, .xlsx or .ods file with the columns `name`, `type` and `aliases`."""
    file = Upload("the file", await request.body())
    return reply(LoadedActors(await backend.posting.run(backend.client.load_actors, file)))


@service.get("/feeds", **returns(Page[FeedHealth], files=["text/x-opml"]))
def list_feeds(
    backend: Back, limit: PageSize = 50, offset: PageOffset = 0, format: Literal["json", "opml"] = "json"
) -> Response:
    """The feeds and their health, without credentials. Corrections add and remove them."""
    feeds = backend.client.feeds()
    if format == "opml":
        return download(write_opml((feed.title, feed.url) for feed in feeds), "feeds.opml", "text/x-opml")
    return reply(page_of(feeds, limit, offset))


@sources.get("/sources/compare", **returns(Items[Comparison]))
def compare_sources(
    backend: Back,
    source: Annotated[list[str] | None, Query(description="A side of its own. May be repeated.")] = None,
    group: Annotated[list[str] | None, Query(description="GROUP=SOURCE. May be repeated.")] = None,
    factor: Annotated[list[Factor] | None, Query(description="By default, all.")] = None,
    recent: bool = False,
) -> Response:
    """Tests whether sources or groups write differently; with none named, all that are ranked."""
    groups = {name: [name] for name in source or ()}
    for name, _, member in (text.partition("=") for text in group or ()):
        if not name or not member:
            raise HTTPException(422, "Write each `group` as GROUP=SOURCE, such as Wires=Reuters.")
        groups.setdefault(name, []).append(member)
    return reply(Items(backend.client.compare_sources(groups, factors=factor or FACTORS, recent=recent)))


@watches.get("/watches/file", **returns(files=list(MEDIA_TYPES.values())))
def save_watches(backend: Back, format: TableFormat = "csv") -> Response:
    """The watches as a spreadsheet."""
    return download(backend.client.watch_list(format), f"watches.{format}", MEDIA_TYPES[format])


@watches.post("/watches/file", **returns(LoadedWatches), openapi_extra={"requestBody": _WATCH_LIST})
async def load_watches(
    request: Request, backend: Back, archive: Annotated[bool, Query(description=ARCHIVE_HELP)] = False
) -> Response:
    """The body is a CSV, .xlsx or .ods file with the columns `id` and `query`. All its watches are added or
    changed, or none. Other watches stay."""
    file = Upload("the file", await request.body())
    return reply(await backend.posting.run(lambda: backend.client.load_watches(file, archive=archive)))
