"""Words a surge as an alert."""

from typing import Literal

from agents.core.alerts import Alert, Evidence
from agents.core.documents import Document
from agents.core.events import DocumentAdded
from agents.core.identity import DAY, TweetIds, iso_time, stable_id
from agents.core.state import headline
from agents.coverage.surges import HOUR, Surge
from agents.coverage.tables import Quote

Measure = Literal["volume", "hostile"]


def surge_alert(
    event: DocumentAdded, watch: str | None, measure: Measure, surge: Surge, quote: Quote | None
) -> Alert:
    """Of a watch, or else of the document's story. It quotes the document that showed the surge."""
    document, story = event.document, event.story
    subject = f"the watch {watch}" if watch else f"“{story.title}”"
    what = f"{'hostile ' * (measure == 'hostile')}{document.kind}s"
    span = _span(document.time + (0 if document.time % DAY else DAY) - surge.since)
    usual = "less than 1 is" if surge.usual < 1 else f"about {surge.usual:,.0f} would be"
    text, marks = (quote.text, [quote.span]) if quote else (headline(document), [])
    return Alert(
        id=stable_id("surge", watch or story.id, measure, document.ref.key),
        kind="surge",
        at=iso_time(document.time),
        score=surge.score,
        title=f"Surge in {subject}: {surge.documents:,} {what} in {span}, where {usual} usual",
        story=None if watch else story.id,
        watch=watch,
        evidence=[Evidence(text=text, document=document.ref, url=document.url, marks=marks)],
        cites=[story.title_from] if story.title_from and not watch else [],
        detail={
            "measure": measure,
            "kind": document.kind,
            "since": iso_time(surge.since),
            "documents": surge.documents,
            "usual": round(surge.usual, 2),
        },
    )


def tweets_of(document: Document) -> dict[str, TweetIds]:
    return {document.ref.key: document.tweet_ids} if document.tweet_ids else {}


def _span(seconds: int) -> str:
    size, unit = (DAY, "day") if seconds >= DAY else (HOUR, "hour") if seconds >= HOUR else (60, "minute")
    number = max(round(seconds / size), 1)
    return f"{number} {unit}{'s' * (number > 1)}"
