"""Watches, what they have found, and what one would have found."""

from typing import Annotated, cast

from msgspec import UNSET, Struct, UnsetType

from agents.core.errors import InvalidArgument, NotFound
from agents.core.identity import iso_time
from agents.core.query import Arg, Results, build
from agents.core.state import ArticleLink, State, headline
from agents.core.times import Time, parse_time
from agents.core.watches import StandingQuery
from agents.novelty import queries as novelty
from agents.novelty.tables import NoveltyState, is_watch
from agents.stories.queries import newest_keys
from agents.stories.tables import WATCHES
from agents.text.query.matching import compile_query, matching
from newsloom.queries.summaries import summary, watch_summary
from newsloom.settings import Settings
from stream.errors import Rejection
from stream.tables import READ_CHUNK

WatchId = Annotated[str, Arg("A watch's id.")]
WatchQuery = Annotated[str, Arg('Words, "phrases", AND, OR, NOT, parentheses and source:NAME.')]


class WatchInfo(Struct):
    id: str
    query: str
    articles: int  # matched since it was added, without duplicates
    last_at: str | None


class WatchDetails(WatchInfo):
    summary: list[novelty.SummaryLine]
    since: novelty.Changes | UnsetType = UNSET


class WatchMatch(ArticleLink):
    published_at: str
    story: str


def watches(state: State) -> list[WatchInfo]:
    """List the watches, by id."""
    queries = sorted((query for _, query in state.view.rows(WATCHES)), key=lambda query: query.id)
    return [_info(query, novelty.watch_state(state, query.id)[1]) for query in queries]


def watch(state: State, id: WatchId, *, since: Time = None) -> WatchDetails:
    """Show a watch's running summary. `since` adds what has changed."""
    start, (scope, row) = parse_time(since), novelty.watch_state(state, id)
    if not (query := state.view.get(WATCHES, id)):
        raise NotFound(f"watch “{id}”", "watch list")
    lines = watch_summary(state, row.summary) if is_watch(scope) else summary(state, id)
    changes = UNSET if start is None else novelty.watch_changes(state, id, start, lines)
    return build(WatchDetails, _info(query, row), summary=lines, since=changes)


def preview_watch(
    state: State,
    query: WatchQuery,
    *,
    latest: Annotated[int | None, Arg("How many articles to read, at about 1,000 a second.", least=1)] = None,
) -> list[WatchMatch]:
    """List the retained articles that a watch would have followed, the last written first."""
    from agents.intake.parsing import parse_phrase

    try:
        compiled = compile_query("preview", query, lambda s: parse_phrase(s, cast(Settings, state.settings)))
    except Rejection as rejection:
        raise InvalidArgument(f"Rejected: {rejection}.") from None
    keys = newest_keys(state, kind="article")[:latest]
    found = Results[WatchMatch](read=len(keys))
    for at in range(0, len(keys), READ_CHUNK):
        found += [
            WatchMatch(d.ref.source, d.ref.id, headline(d), d.url, iso_time(d.time), row.story)
            for row in state.documents(keys[at : at + READ_CHUNK]).values()
            if not row.duplicate_of and matching([compiled], d := row.document)
        ]
    return found


def _info(query: StandingQuery, row: NoveltyState) -> WatchInfo:
    last_at = iso_time(row.latest) if row.articles else None
    return WatchInfo(query.id, query.query, row.articles, last_at)
