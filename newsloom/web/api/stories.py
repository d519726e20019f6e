"""Stories, documents, search, watches and the briefing."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from agents.polarization.tables import ENTITIES
from agents.records.identity import DocRef, iso_time
from agents.stories.tables import CARDS, DOCUMENTS
from agents.watches.query import compile_query, matching
from newsloom.digest import formats
from newsloom.digest.briefing import briefing
from newsloom.search.hits import hits
from newsloom.search.query import Search, expression
from newsloom.views import depth, joined, novelty, stories, watches
from newsloom.views.chains import article_row, headline
from newsloom.web.api.lookups import Time, known_document, known_story, seconds
from newsloom.web.backend import Back
from newsloom.web.replies import Paging, download, found, reply
from stream.tables import READ_CHUNK

router = APIRouter()
Kind = Literal["article", "tweet"]
_BRIEFINGS = {
    "text": (formats.as_text, "txt", "text/plain"),
    "markdown": (formats.as_markdown, "md", "text/markdown"),
    "html": (formats.as_html, "html", "text/html"),
}


@router.get("/stories", tags=["Stories"])
def list_stories(
    backend: Back,
    paging: Paging,
    order: stories.Order = "activity",
    since: Time = None,
    min_articles: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    """Rows of `stories.jsonl`: those with the latest document, or the most articles, first."""
    view = backend.engine.view
    rows = stories.stories(
        view, paging.limit + 1, order, offset=paging.offset, since=seconds(since), min_articles=min_articles
    )
    return paging.page(joined.with_analyses(view, rows[: paging.limit]), paging.offset + len(rows))


@router.get("/story", tags=["Stories"])
def show_story(backend: Back, id: str, since: Time = None, brief: bool = False) -> Response:
    """All that is known of a story; with `brief`, only its title, times and counts. `since` adds what
    has changed. The id of a story that was merged leads to the survivor."""
    view, start = backend.engine.view, seconds(since)
    row = known_story(view, id)
    if not brief:
        [row] = joined.with_analyses(view, [row], detailed=True)
    if start is not None:
        row["since"] = novelty.changes_since(view, row["id"], start)
    return reply(row)


@router.get("/findings", tags=["Stories"])
def list_findings(backend: Back, paging: Paging, story: str | None = None) -> Response:
    """What several tweets say about a subject that its reference lacks, the most voices first."""
    view = backend.engine.view
    return paging.whole(depth.findings(view, story and known_story(view, story)["id"]))


@router.get("/digest", tags=["Stories"])
def digest(
    backend: Back,
    since: Time = "24h",
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    format: Literal["json", "text", "markdown", "html"] = "json",
) -> Response:
    """The briefing: what changed in the watches, the top stories and the camps."""
    told = briefing(backend.engine.view, seconds(since or "24h") or 0, limit)
    if format == "json":
        return reply(told)
    write, suffix, media_type = _BRIEFINGS[format]
    return download(write(told).encode(), f"briefing.{suffix}", media_type)


@router.get("/documents", tags=["Documents"])
def list_documents(
    backend: Back, paging: Paging, story: str | None = None, kind: Kind | None = None
) -> Response:
    """Rows of `documents.jsonl`. A story's come with the latest published first; without a story, all
    retained documents come with the last written first."""
    view = backend.engine.view
    keys = stories.document_keys(view, known_story(view, story)["id"]) if story else view.keys(DOCUMENTS)
    keys.reverse()
    if story or kind:
        cards = view.many(CARDS, keys)
        keys = [key for key, card in cards.items() if kind in (None, card.kind)]
        if story:
            keys.sort(key=lambda key: -cards[key].time)
    rows = joined.documents(view, view.many(DOCUMENTS, paging.of(keys)).values())
    return paging.page(list(rows), len(keys), total=len(keys))


@router.get("/document", tags=["Documents"])
def show_document(backend: Back, source: str, id: str, watch: str | None = None) -> Response:
    """One article or tweet, with the `names` of the entities in its attitudes. With `watch`, its
    sentences hold that watch's judgement, not the story's."""
    view, document = backend.engine.view, DocRef(source, id)
    [row] = joined.documents(view, [known_document(view, document)])
    if watch:
        judged = found(novelty.judged_sentences(view, document, watch), "judgement of it by that watch")
        for sentence, scores in zip(row["sentences"], judged, strict=False):
            sentence.update(scores)
    named = [attitude[end] for attitude in row["attitudes"] or () for end in ("holder", "target")]
    return reply(row | {"names": {key: entity.name for key, entity in view.many(ENTITIES, named).items()}})


@router.get("/search", tags=["Documents"])
async def search(
    backend: Back,
    paging: Paging,
    q: Annotated[str, Query(description='Words, "phrases", prefix*, AND, OR, NOT and brackets.')] = "",
    entity: Annotated[str | None, Query(max_length=1000)] = None,
    source: str | None = None,
    lang: str | None = None,
    kind: Kind | None = None,
    since: Time = None,
    until: Time = None,
) -> Response:
    """The best match first, or the newest if no words are given. `text` is the sentence that matched best,
    and `marks` are the spans that matched, in code points."""
    wanted = Search(
        words=q,
        entity=entity,
        source=source or None,
        lang=lang or None,
        kind=kind,
        since=seconds(since),
        until=seconds(until, whole_day=True),
        limit=paging.limit + 1,
        offset=paging.offset,
    )
    expression(wanted)  # a bad query is refused before any indexing

    def find() -> list[dict[str, Any]]:
        backend.search.refresh()
        return hits(backend.search, backend.engine.view, wanted)

    rows = await backend.searching.run(find)
    return paging.page(rows[: paging.limit], paging.offset + len(rows))


@router.get("/watches", tags=["Watches"])
def list_watches(backend: Back, paging: Paging) -> Response:
    """Each has `id`, `query`, `articles` (matched since it was added) and `last_at`."""
    return paging.whole(sorted(watches.watches(backend.engine.view), key=lambda row: row["id"]))


@router.get("/watch", tags=["Watches"])
def show_watch(backend: Back, id: str, since: Time = None) -> Response:
    """A watch with its running `summary`. `since` adds what has changed."""
    view, start = backend.engine.view, seconds(since)
    row = watches.watch(view, id)
    if row is None:
        raise HTTPException(404, f"There is no watch “{id}”.")
    if start is not None:
        row["since"] = novelty.watch_changes_since(view, id, start)
    return reply(row)


@router.get("/watches/preview", tags=["Watches"])
async def preview_watch(
    backend: Back,
    paging: Paging,
    query: Annotated[str, Query(min_length=1)],
    latest: Annotated[int, Query(ge=1, description="Articles to read, at about 1,000 a second.")] = 1000,
) -> Response:
    """Which of the latest articles a watch would have followed, and how many were `read`."""

    def answer() -> Response:
        from agents.intake.parsing import parse_phrase

        view, rows = backend.engine.view, list[dict[str, Any]]()
        compiled = compile_query("preview", query, lambda text: parse_phrase(text, backend.settings))
        keys = [key for key, card in view.many(CARDS, view.keys(DOCUMENTS)).items() if card.kind == "article"]
        keys = keys[::-1][:latest]
        for at in range(0, len(keys), READ_CHUNK):
            rows += [
                article_row(row.document.ref, headline(row.document), row.document.url)
                | {"published_at": iso_time(row.document.time), "story": row.story}
                for row in view.many(DOCUMENTS, keys[at : at + READ_CHUNK]).values()
                if not row.duplicate_of and matching([compiled], row.document)
            ]
        return paging.whole(rows, read=len(keys))

    return await backend.computing.run(answer)
