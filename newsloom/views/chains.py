"""Each story's coherence and timeline, and the way in to chains across stories."""

from typing import TYPE_CHECKING, Any

from agents.chains.records import Measures
from agents.chains.tables import CALENDARS, HISTORIES, KEY_SENTENCES, WINDOWS, Window, key_in
from agents.chains.timeline import importances
from agents.records.documents import Document
from agents.records.identity import DAY, DocRef, iso_date, iso_time
from agents.stories.tables import DOCUMENTS
from newsloom.views import credibility
from stream.view import View

if TYPE_CHECKING:
    from newsloom.views.chain_index import ChainIndex

Row = dict[str, Any]


def chain_index() -> "ChainIndex":
    """An empty index, to keep. Call `refresh(view, generation)`, then `connect`, `suggest` or `score`.

    Their options are in `agents.chains.options`: `index.connect(a, b, Connecting())`.
    """
    from newsloom.views.chain_index import ChainIndex

    return ChainIndex()


def add_to_documents(view: View, documents: dict[str, Row]) -> None:
    """Chains judges stories, not documents."""


def add_to_stories(view: View, stories: dict[str, Row], *, detailed: bool) -> None:
    """Add `coherence`, `minedge` and `dispersion` (None below two articles) and `timeline`.

    With `detailed`, also `chain` and `coherence_history`: see `window_chain` and `history`.
    """
    windows, days = view.many(WINDOWS, list(stories)), timelines(view, list(stories))
    for story, row in stories.items():
        window = windows.get(story) or Window()
        row |= _numbers(window.measures) | {"timeline": days.get(story, [])}
        if detailed:
            row |= {"chain": window_chain(view, window), "coherence_history": history(view, story)}


def timelines(view: View, stories: list[str]) -> dict[str, list[Row]]:
    """Each story's days in order: `date`, `importance`, `articles` (published that day), `mentions`,
    and the key sentence's `text` and `document`, which are None if all those kept were forgotten.
    """
    calendars = view.many(CALENDARS, stories)
    sentences = view.many(KEY_SENTENCES, [key_in(s, day) for s, days in calendars.items() for day in days])
    result = {}
    for story, calendar in calendars.items():
        importance, rows, used = importances(calendar), {}, set()
        for day in sorted(importance, key=lambda day: -importance[day]):
            offers, tally = sentences.get(key_in(story, day), []), calendar[day]
            best = min(offers, key=lambda offer: offer.text in used, default=None)
            used.add(best and best.text)
            rows[day] = {
                "date": iso_date(day * DAY),
                "importance": round(importance[day], 4),
                "text": best and best.text,
                "document": best and best.document,
                "articles": tally.published,
                "mentions": tally.named + tally.dated,
            }
        result[story] = [rows[day] for day in importance]
    return result


def window_chain(view: View, window: Window) -> Row | None:
    """A story's latest articles as a `chain_row`."""
    if window.measures is None:
        return None
    known = _articles(view, [member.ref for member in window.members])
    articles = [known[member.ref] | {"published_at": iso_time(member.time)} for member in window.members]
    return chain_row(articles, window.measures)


def history(view: View, story: str) -> list[Row]:
    """The window after each of the latest updates, oldest first: `at`, `articles` (how many), `coherence`,
    `minedge`, `dispersion`, and the `weakest` link's `from` and `to` (articles), `strength` and `words`.
    """
    points = view.get(HISTORIES, story) or []
    known = _articles(view, [ref for point in points for ref in point.weakest])
    return [
        {
            "at": iso_time(point.time),
            "articles": point.articles,
            "coherence": point.coherence,
            "minedge": point.minedge,
            "dispersion": point.dispersion,
            "weakest": {
                "from": known[point.weakest[0]],
                "to": known[point.weakest[1]],
                "strength": point.strength,
                "words": point.words,
            },
        }
        for point in points
    ]


def chain_row(articles: list[Row], measures: Measures) -> Row:
    """`coherence`, `minedge`, `dispersion`; `articles` (each `source`, `id`, `title`, `url`, `published_at`);
    `links`, the first joining the first two articles (each `strength`, `words`, `active`, `repeat`);
    and `weakest`, an index into `links`.
    """
    links = [
        {"strength": link.strength, "words": link.words, "active": link.active, "repeat": link.repeat}
        for link in measures.links
    ]
    return _numbers(measures) | {"articles": articles, "links": links, "weakest": measures.weakest}


def with_style(view: View, chain: Row) -> Row:
    """A `chain_row` with `style`, its balance of fact and opinion: see `credibility.along`."""
    refs = [DocRef(article["source"], article["id"]) for article in chain["articles"]]
    return chain | {"style": credibility.along(view, refs)}


def article_row(ref: DocRef, title: str | None, url: str | None) -> Row:
    return {"source": ref.source, "id": ref.id, "title": title, "url": url}


def headline(document: Document) -> str:
    return (document.title or document.sentences[0]).text


def _articles(view: View, refs: list[DocRef]) -> dict[DocRef, Row]:
    """An article that is no longer retained has no title."""
    retained = view.many(DOCUMENTS, list(dict.fromkeys(ref.key for ref in refs)))
    documents = (row.document for row in retained.values())
    known = {d.ref: article_row(d.ref, headline(d), d.url) for d in documents}
    return {ref: known.get(ref) or article_row(ref, None, None) for ref in refs}


def _numbers(measures: Measures | None) -> Row:
    return {name: measures and getattr(measures, name) for name in ("coherence", "minedge", "dispersion")}
