"""Each story's coherence and timeline."""

from collections.abc import Sequence

from msgspec import UNSET, Struct, UnsetType, field

from agents.chains.records import Link, Measures
from agents.chains.tables import CALENDARS, HISTORIES, KEY_SENTENCES, WINDOWS, key_in
from agents.chains.timeline import importances
from agents.core.identity import DAY, DocRef, iso_date, iso_time
from agents.core.query import build
from agents.core.state import ArticleLink, State, headline


class TimelineDay(Struct):
    date: str
    importance: float
    text: str | None  # the key sentence; None if all those kept were forgotten
    document: DocRef | None
    articles: int  # published that day
    mentions: int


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


def timelines(state: State, stories: list[str]) -> dict[str, list[TimelineDay]]:
    """Each story's days in order."""
    calendars = state.view.many(CALENDARS, stories)
    sentences = state.view.many(KEY_SENTENCES, [key_in(s, d) for s, days in calendars.items() for d in days])
    result = {}
    for story, calendar in calendars.items():
        importance, rows, used = importances(calendar), {}, set()
        for day in sorted(importance, key=lambda day: -importance[day]):
            candidates, tally = sentences.get(key_in(story, day), []), calendar[day]
            best = min(candidates, key=lambda candidate: candidate.text in used, default=None)
            text, document = (best.text, best.document) if best else (None, None)
            used.add(text)
            counts = tally.published, tally.named + tally.dated
            rows[day] = TimelineDay(iso_date(day * DAY), round(importance[day], 4), text, document, *counts)
        result[story] = [rows[day] for day in importance]
    return result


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
