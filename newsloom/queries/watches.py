"""Watches, what they have found, and what one would have found."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from agents.core.errors import NotFound
from agents.core.identity import iso_time
from agents.core.query import Arg, Offset, OptionalLimit, Results, build
from agents.core.state import State
from agents.core.times import Time, parse_time
from agents.core.watches import ABOUT, AlertOn, StandingQuery
from agents.novelty import queries as novelty
from agents.novelty.tables import is_watch
from agents.stories.backlog import SCANS
from agents.stories.queries import newest_keys
from agents.stories.tables import WATCHES
from agents.stories.watches import COUNTS, WatchCounts
from agents.text.query.fields import DocumentFields
from newsloom.queries.summaries import summary, watch_summary
from newsloom.search.hits import Hit, aliased, hit_of
from newsloom.search.query import QUERY_HELP, parsed
from stream.tables import READ_CHUNK

LEAST_JUDGED = 50
WatchId = Annotated[str, Arg("A watch's id.")]
WatchQuery = Annotated[str, Arg(QUERY_HELP)]


class WatchInfo(Struct):
    id: str
    query: str
    alert_on: AlertOn
    archive: bool
    reading_archive: bool  # it has yet to be tried on some retained documents
    articles: int  # that it has matched, without reprints
    about: int  # those of them that are about its subject
    passing: int  # those that only mention it
    reprints: int
    tweets: int
    last_at: str | None


class WatchDetails(WatchInfo):
    summary: list[novelty.SummaryLine]
    since: novelty.Changes | UnsetType = UNSET


def watches(state: State) -> list[WatchInfo]:
    """List the watches, by id."""
    queries = sorted((query for _, query in state.view.rows(WATCHES)), key=lambda query: query.id)
    return _described(state, queries)


def watch(state: State, id: WatchId, *, since: Time = None) -> WatchDetails:
    """Show a watch's counts and running summary. `since` adds what has changed."""
    start, (scope, row) = parse_time(since), novelty.watch_state(state, id)
    [info] = _described(state, [stored_watch(state, id)])
    lines = watch_summary(state, row.summary) if is_watch(scope) else summary(state, id)
    changes = UNSET if start is None else novelty.watch_changes(state, id, start, lines)
    return build(WatchDetails, info, summary=lines, since=changes)


def stored_watch(state: State, id: str) -> StandingQuery:
    if query := state.view.get(WATCHES, id):
        return query
    raise NotFound(f"watch “{id}”", "watch list", expires=False)


def preview_watch(
    state: State,
    query: WatchQuery,
    *,
    latest: Annotated[int | None, Arg("How many documents to read.", least=1)] = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[Hit]:
    """List the retained articles and tweets that a watch would have matched, the last written first.

    `about` counts those that are about its subject among the `judged`: all, or with a limit at least 50.
    """
    tree, keys = aliased(parsed(query), state.view), newest_keys(state)[:latest]
    matched = state.matching(query, keys)
    judged, found = matched[offset:][: limit and max(limit, LEAST_JUDGED)], list[Hit]()
    for at in range(0, len(judged), READ_CHUNK):
        for row in state.documents(judged[at : at + READ_CHUNK]).values():
            found.append(hit_of(row, DocumentFields(row.document, row.boilerplate), tree))
    about = sum(hit.prominence >= ABOUT for hit in found)
    return Results(found[:limit], total=len(matched), read=len(keys), judged=len(found), about=about)


def _described(state: State, queries: list[StandingQuery]) -> list[WatchInfo]:
    counted, reading = state.view.many(COUNTS, [query.id for query in queries]), set(state.view.keys(SCANS))

    def info(query: StandingQuery) -> WatchInfo:
        counts, row = counted.get(query.id, WatchCounts()), novelty.watch_state(state, query.id)[1]
        latest = max(counts.latest, row.latest)
        return build(
            WatchInfo,
            counts,
            id=query.id,
            query=query.query,
            alert_on=query.alert_on,
            archive=query.archive,
            reading_archive=query.id in reading,
            # Novelty also has a story's own articles, and those that release 0.1.0 counted.
            articles=max(counts.about + counts.passing, row.articles),
            last_at=iso_time(latest) if latest else None,
        )

    return list(map(info, queries))
