"""The coverage agent: records each watch's documents with their tone, and looks for hostile surges."""

from msgspec.structs import replace

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.events import DocumentAdded, WatchSet
from agents.core.identity import DAY
from agents.core.settings import CommonConfig
from agents.core.state import headline
from agents.core.watches import WatchMatch
from agents.coverage import surges
from agents.coverage.alerts import surge_alert, tweets_of
from agents.coverage.store import CoverageStore
from agents.coverage.surges import STORY, WATCH_TONE, Series
from agents.coverage.tables import (
    FOLLOWED,
    STORY_TRENDS,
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
    """Each partition has some of the watches and some of the stories."""

    def __init__(self, context: Context, config: CommonConfig) -> None:
        super().__init__(context, config)
        self._store, self._followed = CoverageStore(self.storage), self.table(FOLLOWED)

    def on_watch(self, event: WatchSet) -> None:
        """A watch that is given another query starts afresh."""
        before = self._followed.get(event.id)
        if event.query and before and before.query == event.query.query:
            return
        self._store.remove_watch(event.id)
        self.storage.expire(labels.watch(event.id))
        if event.query:
            self._followed[event.id] = Followed(event.query.query)

    def on_document(self, event: DocumentAdded) -> None:
        reader = ToneReader(event.document, self.config.cache)
        added = self._record(event, reader)
        if event.duplicate_of or event.edit:
            return
        for watch, match in added:
            if watch.alerts:
                self._follow(event, watch.id, match)
        if event.document.kind == "article" and not event.rematched and self.context.owns(event.story.id):
            self._follow(event, None, self._towards_story(event, reader))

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
        found = reader.matches(watches)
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
        if trend and event.document.time // DAY > trend.hostile.since and event.story.subject:
            return reader.opening(event.story.subject)
        return Match(about=True)

    def _follow(self, event: DocumentAdded, watch: str | None, match: Match) -> None:
        """Hostile documents are judged against the subject's own, so they surge only if their share does."""
        document, day, id = event.document, event.document.time // DAY, fingerprint32(event.document.ref.key)
        rows, key = self.table(WATCH_TRENDS if watch else STORY_TRENDS), watch or event.story.id
        trends = rows.get(key, {})
        trend = trends.setdefault(document.kind, Trend(Series(day), Series(day)))
        trend.hostile.since = min(trend.hostile.since, day)
        surges.count(trend.volume, document.time)
        is_new = tone_of(match.score) == "negative" and surges.add(
            trend.hostile, trend.volume, document.time, id
        )
        if is_new and not event.quiet:
            sensitivity = (WATCH_TONE if watch else STORY).shared(each.hostile for each in trends.values())
            if surge := surges.detect(trend.hostile, trend.volume, sensitivity):
                quote = next((quote for quote in match.quotes if quote.score < 0), None)
                self.alert(surge_alert(event, watch, "hostile", surge, quote), tweets_of(document))
        rows[key] = trends
