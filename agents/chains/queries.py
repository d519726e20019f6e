"""Each story's coherence and calendar."""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType, field

from agents.chains.records import Link, Measures
from agents.chains.tables import CALENDARS, HISTORIES, KEY_SENTENCES, WINDOWS, Calendar, KeySentence, key_in
from agents.core.identity import DocRef, iso_time
from agents.core.query import build
from agents.core.state import ArticleLink, State, headline


class ChainArticle(ArticleLink):
    published_at: str
    story: str | UnsetType = UNSET


class Chain(Struct):
    coherence: float
    minedge: float
    dispersion: float
    articles: list[ChainArticle]
    links: list[Link]  # the first joins the first two articles
    weakest: int | None  # an index into `links`
    missing: Sequence[str | DocRef] | UnsetType = UNSET  # of a scored chain: the names that fit no article


class WeakestLink(Struct):
    from_: ArticleLink = field(name="from")
    to: ArticleLink
    strength: float
    words: list[str]


class CoherencePoint(Struct):
    at: str
    articles: int
    coherence: float
    minedge: float
    dispersion: float
    weakest: WeakestLink


def measures(state: State, stories: list[str]) -> dict[str, Measures | None]:
    """The measures of each story's latest articles. A story with one article has none."""
    return {story: window.measures for story, window in state.view.many(WINDOWS, stories).items()}


def calendars(state: State, stories: list[str]) -> dict[str, Calendar]:
    return state.view.many(CALENDARS, stories)


def key_sentences(state: State, days: list[tuple[str, int]]) -> dict[tuple[str, int], list[KeySentence]]:
    """For pairs of a story and a day, the sentences that recall the day, the best first."""
    rows = state.view.many(KEY_SENTENCES, [key_in(*pair) for pair in days])
    return {pair: rows.get(key_in(*pair), []) for pair in days}


def latest_chain(state: State, story: str) -> Chain | None:
    """A story's latest articles, as a chain."""
    window = state.view.get(WINDOWS, story)
    if not window or not window.measures:
        return None
    known = _links(state, [member.ref for member in window.members])
    articles = [build(ChainArticle, known[m.ref], published_at=iso_time(m.time)) for m in window.members]
    return build(Chain, window.measures, articles=articles)


def coherence_history(state: State, story: str) -> list[CoherencePoint]:
    """The measures of `latest_chain` after each of the story's latest updates, the oldest first."""
    points, rows = state.view.get(HISTORIES, story) or [], []
    known = _links(state, [ref for point in points for ref in point.weakest])
    for point in points:
        weakest = WeakestLink(known[point.weakest[0]], known[point.weakest[1]], point.strength, point.words)
        rows.append(build(CoherencePoint, point, at=iso_time(point.time), weakest=weakest))
    return rows


def _links(state: State, refs: list[DocRef]) -> dict[DocRef, ArticleLink]:
    documents = (row.document for row in state.documents({ref.key for ref in refs}).values())
    known = {document.ref: (headline(document), document.url) for document in documents}
    return {ref: ArticleLink(ref.source, ref.id, *known.get(ref, (None, None))) for ref in refs}
