"""The coverage agent: records each document that a watch matches, and looks for surges."""

from msgspec.structs import replace

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.events import DocumentAdded, WatchSet
from agents.core.identity import DAY
from agents.core.settings import CommonConfig
from agents.core.state import headline
from agents.core.stories import Kind
from agents.core.watches import WatchMatch
from agents.coverage import surges
from agents.coverage.alerts import Measure, surge_alert
from agents.coverage.store import CoverageStore
from agents.coverage.surges import STORY_SENSITIVITY, WATCH_SENSITIVITY, Series
from agents.coverage.tables import (
    FOLLOWED,
    STORY_TRENDS,
    STREAM,
    WATCH_TRENDS,
    Followed,
    Match,
    Matched,
    Trend,
    tone_of,
)
from agents.coverage.tone import ToneReader
from agents.text.hashes import fingerprint32
from stream.agent import Context

MAX_TITLE = 300


class CoverageAgent(AnalysisAgent):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        super().__init__(context, config)
        self._store = CoverageStore(self.storage)
        self._followed, self._streams = self.table(FOLLOWED), self.table(STREAM)

    def on_watch(self, event: WatchSet) -> None:
        """A watch that is given another query starts afresh."""
        before = self._followed.get(event.id)
        if event.query and before and before.query == event.query.query:
            return
        self._store.remove_watch(event.id)
        self.storage.expire(labels.watch(event.id))
        if event.query:
            today = max((max(stream.days) for stream in self._streams.values()), default=None)
            self._followed[event.id] = Followed(event.query.query, today)

    def on_document(self, event: DocumentAdded) -> None:
        document, kind = event.document, event.document.kind
        reader = ToneReader(document, self.config.cache, len(event.matches))
        added = self._record(event, reader)
        if event.duplicate_of or event.edit:
            return
        stream = self._streams.get(kind) or Series(document.time // DAY)
        if not (event.moved or event.rematched):
            surges.count(stream, document.time)
            stream.since = min(stream.since, document.time // DAY)
            self._streams[kind] = stream
        for watch, match in added:
            if watch.alerts:
                self._follow(event, stream, watch.id, match)
        if not event.rematched:
            self._follow(event, stream, None, self._towards_story(event, reader))

    def _record(self, event: DocumentAdded, reader: ToneReader) -> list[tuple[WatchMatch, Match]]:
        """Store what the document matches, and give the matches that are new."""
        document, key = event.document, event.document.ref.key
        before = self._store.get(document.kind, key)
        known = before.watches if before else {}
        if event.only_moved or not (known or event.matches):
            return []
        # A move is no reason for a watch to take in a document from before it was added.
        watches = [] if event.moved else [watch for watch in event.matches if watch.id in self._followed]
        watches = [watch for watch in watches if not (event.rematched and watch.id in known)]
        found = {watch.id: reader.match(watch.mentions, watch.about) for watch in watches}
        if event.duplicate_of:  # its sentences are quoted from the original
            found = {id: replace(match, quotes=[]) for id, match in found.items()}
        kept = known if event.moved or event.rematched else {}
        title, reprint = headline(document)[:MAX_TITLE], event.duplicate_of is not None
        row = Matched(document.time, event.voice, reprint, title, document.url, kept | found)
        self._store.put(document.kind, key, row)
        return [(watch, found[watch.id]) for watch in watches if watch.id not in known]

    def _towards_story(self, event: DocumentAdded, reader: ToneReader) -> Match:
        """A story's first day is not part of its usual range, and most stories end with it."""
        trend = self.table(STORY_TRENDS).get(event.story.id, {}).get("article")
        lasting = trend and event.document.time // DAY > trend.volume.since
        if lasting and event.document.kind == "article" and event.story.subject:
            return reader.opening(event.story.subject)
        return Match(about=True)

    def _follow(self, event: DocumentAdded, stream: Series, watch: str | None, match: Match) -> None:
        """Count the document for a watch, or else for its story, and raise an alert if a surge begins."""
        document, kind, day = event.document, event.document.kind, event.document.time // DAY
        rows, key = self.table(WATCH_TRENDS if watch else STORY_TRENDS), watch or event.story.id
        trends: dict[Kind, Trend] = rows.get(key, {})
        if kind not in trends:
            since = (self._followed[watch].since or stream.since) if watch else day
            trends[kind] = Trend(Series(since), Series(since))
        trend, id = trends[kind], fingerprint32(document.ref.key)
        if event.quiet or not watch:  # one late document does not show that a watch was counting then
            trend.volume.since = trend.hostile.since = min(trend.volume.since, day)
        # Hostile documents are judged against the subject's own, so that they surge only if their share does.
        measures: dict[Measure, tuple[Series, Series]] = {"volume": (trend.volume, stream)}
        if tone_of(match.score) == "negative":
            measures["hostile"] = (trend.hostile, trend.volume)
        for measure, (series, whole) in measures.items():
            if not surges.add(series, whole, document.time, id) or event.quiet:
                continue
            if surge := surges.detect(series, whole, WATCH_SENSITIVITY if watch else STORY_SENSITIVITY):
                quote = next((q for q in match.quotes if q.score < 0 and measure == "hostile"), None)
                tweets = {document.ref.key: document.tweet_ids} if document.tweet_ids else None
                self.alert(surge_alert(event, watch, measure, surge, quote), tweets)
        rows[key] = trends
