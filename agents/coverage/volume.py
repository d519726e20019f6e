"""The surges agent: counts the whole stream, and looks for surges in a watch's or a story's volume."""

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.events import DocumentAdded, WatchSet
from agents.core.identity import DAY
from agents.coverage import surges
from agents.coverage.alerts import surge_alert, tweets_of
from agents.coverage.surges import STORY, WATCH_VOLUME, Series
from agents.coverage.tables import COUNTED, STORY_VOLUMES, STREAM, WATCH_VOLUMES, Counted
from agents.text.hashes import fingerprint32


class VolumeAgent(AnalysisAgent):
    def on_watch(self, event: WatchSet) -> None:
        """A watch starts afresh if it is given another query, or if the archive is about to be sent again."""
        before, watch = self.table(COUNTED).get(event.id), event.query
        same = before and watch and before.query == watch.query
        if not (same and before and watch and (before.archive or not watch.archive)):
            self.storage.expire(labels.watch(event.id))
        if watch:
            today = max((max(stream.days) for stream in self.table(STREAM).values()), default=None)
            self.table(COUNTED)[event.id] = Counted(
                watch.query, watch.archive, before.since if same and before else today
            )

    def on_document(self, event: DocumentAdded) -> None:
        document, streams = event.document, self.table(STREAM)
        stream = streams.get(document.kind) or Series(document.time // DAY)
        if not (event.moved or event.rematched):
            surges.count(stream, document.time)
            stream.since = min(stream.since, document.time // DAY)
            streams[document.kind] = stream
        for watch in () if event.moved else event.matches:
            if watch.alerts and watch.id in self.table(COUNTED):
                self._follow(event, stream, watch.id)
        if not event.rematched:
            self._follow(event, stream, None)

    def _follow(self, event: DocumentAdded, stream: Series, watch: str | None) -> None:
        """Count the document for a watch, or else for its story, and raise an alert if a surge begins."""
        document, day = event.document, event.document.time // DAY
        rows, key = self.table(WATCH_VOLUMES if watch else STORY_VOLUMES), watch or event.story.id
        volumes = rows.get(key, {})
        if document.kind not in volumes:
            volumes[document.kind] = Series(
                (self.table(COUNTED)[watch].since or stream.since) if watch else day
            )
        series = volumes[document.kind]
        if event.quiet or not watch:  # one late document does not show that a watch was counting then
            series.since = min(series.since, day)
        if surges.add(series, stream, document.time, fingerprint32(document.ref.key)) and not event.quiet:
            sensitivity = (WATCH_VOLUME if watch else STORY).shared(volumes.values())
            if surge := surges.detect(series, stream, sensitivity):
                self.alert(surge_alert(event, watch, "volume", surge, None), tweets_of(document))
        rows[key] = volumes
