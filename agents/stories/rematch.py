"""Matches the retained documents against the watches that start from the archive, the oldest first.

It works in rounds, so that live news is never held up for long. Each round ends with a record that goes
through the reparse agent and comes back, as in a catch-up.
"""

from collections.abc import Sequence
from heapq import nsmallest

from agents.core.analysis import Analysis
from agents.core.events import RoundEnd, WatchSet
from agents.core.routing import forward
from agents.core.stories import Story
from agents.core.topics import REPARSE
from agents.stories.backlog import SCAN_ROUND, SCANS, Place, Scan
from agents.stories.store import StoryStore
from agents.text.hashes import fingerprint
from stream.agent import Context

ROUND_DOCUMENTS = 200


class Rematch:
    def __init__(self, context: Context, store: StoryStore, analyses: Sequence[Analysis]) -> None:
        self._context, self._store, self._entries = context, store, store.archive.entries
        self._analyses = [analysis for analysis in analyses if analysis.rematch]
        self._scans, self._round = context.table(SCANS), context.table(SCAN_ROUND)

    def on_watch(self, event: WatchSet) -> None:
        """Call this before the watch is stored."""
        before, watch = self._store.watches.rows.get(event.id), event.query
        if before and watch and before.query == watch.query and (before.archive or not watch.archive):
            return
        self._scans.pop(event.id, None)
        if watch and watch.archive and self._entries:
            self._store.watches.counts.pop(event.id, None)
            self._scans[event.id] = Scan(None, max(map(self._place, self._entries)), [])
            if len(self._scans) == 1:
                self.next_round()

    def on_arrival(self, key: str) -> None:
        """A new document has been matched already, so a scan that has yet to pass its time must skip it."""
        if self._scans and key in self._entries:
            for name, scan in self._ahead(self._place(key)).items():
                self._scans[name] = Scan(scan.done, scan.last, [*scan.skipped, fingerprint(key)])

    def next_round(self) -> None:
        """The end of any earlier round no longer counts."""
        if self._scans:
            self._round[""] = number = self._round.get("", 0) + 1
            self._context.emit(REPARSE, RoundEnd(number, watches=True), "")

    def step(self, record: RoundEnd) -> None:
        if record.round != self._round.get("") or not self._scans:
            return
        done = [scan.done for scan in self._scans.values()]
        start = None if None in done else min(filter(None, done))
        places = nsmallest(ROUND_DOCUMENTS, (p for p in map(self._place, self._entries) if _after(p, start)))
        for place in places:
            self._match(place)
        for name, scan in list(self._scans.items()):
            if not places or places[-1] >= scan.last:
                del self._scans[name]
            elif _after(places[-1], scan.done):
                self._scans[name] = Scan(places[-1], scan.last, scan.skipped)
        self.next_round()

    def _ahead(self, place: Place) -> dict[str, Scan]:
        scans = self._scans.items()
        return {name: scan for name, scan in scans if _after(place, scan.done) and place <= scan.last}

    def _match(self, place: Place) -> None:
        store, key = self._store, place[1]
        hashed = fingerprint(key)
        names = [name for name, scan in self._ahead(place).items() if hashed not in scan.skipped]
        if names and (matches := store.watches.matches(row := store.archive[key], names)):
            store.watches.count(row, matches)
            # A story may expire before its documents do.
            story = store.catalog.get(row.story) or Story(id=row.story, first=0, last=0)
            event = store.document_added(row, story, matches, catch_up=True, rematched=True)
            forward(self._context, store.backlog.recipients(event, self._analyses), event)

    def _place(self, key: str) -> Place:
        return self._entries[key].time, key


def _after(place: Place, done: Place | None) -> bool:
    return done is None or place > done
