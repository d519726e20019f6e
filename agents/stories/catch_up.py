"""Sends the retained documents to an analysis that was added after them.

It works in rounds. Stories asks the reparse agent for the features that the next few documents lack, and
sends those documents on once the answers are back. Each step is a record, so it happens exactly once.

The recent documents go first, the oldest of them first. Live documents queue behind them, for the new
analysis only, since it could not tell without them what is news. The older ones follow as a backfill.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from msgspec.structs import replace

from agents.core.analysis import Analysis
from agents.core.documents import Document
from agents.core.events import (
    Accepted,
    CatchUpDue,
    CatchUpStep,
    Event,
    FeedbackGiven,
    Reparse,
    Reparsed,
    RoundEnd,
    WatchSet,
)
from agents.core.identity import DocRef
from agents.core.routing import forward
from agents.core.stories import Story
from agents.core.topics import ARTICLES, REPARSE, TWEETS
from agents.stories.backlog import KNOWN, ROUND, Round, Unsent
from agents.stories.store import StoryStore
from stream.agent import Context
from stream.codec import encode
from stream.errors import UserError

# Release 0.1.0 did not store the names of its analyses.
FIRST_ANALYSES = ("novelty", "chains", "credibility", "polarization", "opinion", "depth", "feeds")
# Amounts of work are in milliseconds of parsing, as estimated from each document's kind.
COSTS = {"article": ARTICLES.weight, "tweet": TWEETS.weight}
RECENT_COST, ROUND_COST = 60_000, 1_000
ROUND_DOCUMENTS = 200


class CatchUp:
    def __init__(self, context: Context, store: StoryStore, analyses: Sequence[Analysis]) -> None:
        self._context, self._store, self._analyses = context, store, analyses
        self._archive, self._backlog = store.archive, store.backlog
        self._known, self._rounds = context.table(KNOWN), context.table(ROUND)
        self._unknown = [analysis for analysis in analyses if analysis.name not in self._known]

    def begin(self, record: Accepted) -> None:
        """Call this before each record. It queues the retained documents for any analysis that is new."""
        if not self._unknown:
            return
        before = () if self._known else FIRST_ANALYSES
        new = [each for each in self._unknown if each.catch_up and each.name not in before]
        self._known.update((analysis.name, True) for analysis in self._unknown)
        self._unknown = []
        for name, watch in self._store.watches.rows.scan():
            forward(self._context, new, WatchSet(name, watch))
        if self._queue(new):
            last = self._rounds.get("") or Round(0, [], [], 0)
            names = last.analyses + [each.name for each in new]
            self._rounds[""] = Round(last.number, names, [], 0)
            if not isinstance(record, CatchUpDue):  # that one begins a round itself
                self._next_round(self._rounds[""])

    def hold(self, document: Document) -> None:
        """Call this before a new document is added. It waits for its turn while recent ones are unsent."""
        backlog = self._backlog
        if not self._rounds:
            return
        backlog.pop(document.ref.key)  # an earlier document of that key has gone
        # Two leave for each that joins, so the queue ends however fast documents come.
        self._send(key for key in backlog.recent.oldest(2) if self._is_next_and_parsed(key))
        if backlog.recent:
            # Until a round has ended, it may come from an intake that did not know the analysis.
            now = self._rounds[""]
            backlog.recent[document.ref.key] = Unsent(now.analyses, live=True, parsed=now.intake_knows)

    def step(self, record: CatchUpStep) -> None:
        if not (now := self._rounds.get("")):
            return
        if isinstance(record, Reparsed):
            entry = self._archive.entries.get(record.document.key)
            if entry and entry.version == record.version:  # or else it was forgotten or edited meanwhile
                had_vector = bool(self._archive[record.document.key].document.vector)
                self._archive.add_features(record.document.key, record.extracted)
                if not had_vector:
                    self._store.adopt_vector(record.document.key)
        elif isinstance(record, CatchUpDue):
            self._next_round(now)
        elif record.round == now.number:
            self._rounds[""] = now = replace(now, awaited=now.awaited - 1)
            if not now.awaited:
                self._send(now.keys)
                self._next_round(replace(now, intake_knows=True))

    def _queue(self, new: Sequence[Analysis]) -> bool:
        """Queue the documents that these analyses take, with any that are still unsent to others."""
        entries, backlog = self._archive.entries, self._backlog
        names = {kind: [each.name for each in new if kind in each.kinds] for kind in COSTS}
        if not any(names[entry.kind] for entry in entries.values()):
            return False

        def turn(key: str) -> tuple[int, bool]:
            """A copy follows its original, whatever its own date."""
            entry = entries[key]
            return max(entry.time, entries.get(entry.original, entry).time), bool(entry.original)

        keys = sorted(
            (key for key, entry in entries.items() if names[entry.kind] or backlog.get(key)), key=turn
        )
        recent = set(self._within(RECENT_COST, keys[::-1]))
        for key in keys:
            was = backlog.pop(key) or Unsent([])
            queue = backlog.recent if key in recent else backlog.older
            queue[key] = Unsent(was.analyses + names[entries[key].kind])
        return True

    def _next_round(self, last: Round) -> None:
        """Answers to an earlier round are still stored, but its `RoundEnd` no longer counts."""
        queue = self._backlog.recent or self._backlog.older
        if not (keys := self._within(ROUND_COST, queue.oldest(ROUND_DOCUMENTS))):
            del self._rounds[""]
            return
        for key in keys:
            with self._reporting_failure(key):
                self._ask_for_features(key, queue[key])
        partitions = {self._context.partition(REPARSE, key): key for key in keys}
        for key in partitions.values():
            self._context.emit(REPARSE, RoundEnd(last.number + 1), key)
        self._rounds[""] = replace(last, number=last.number + 1, keys=keys, awaited=len(partitions))

    def _ask_for_features(self, key: str, unsent: Unsent) -> None:
        extracting = [analysis.name for analysis in self._named(unsent) if analysis.extract]
        if unsent.parsed or not extracting or key not in self._archive.entries:
            return
        document = self._archive[key].document
        if lacking := [name for name in extracting if name not in document.features]:
            request = Reparse(replace(document, features={}), self._archive.entries[key].version, lacking)
            self._context.emit(REPARSE, request, key)

    def _send(self, keys: Iterable[str]) -> None:
        for key in keys:
            older, unsent = key in self._backlog.older, self._backlog.pop(key)
            if unsent and key in self._archive.entries:
                with self._reporting_failure(key):
                    for event in self._events(key, unsent, older):
                        forward(self._context, self._named(unsent), event)

    def _events(self, key: str, unsent: Unsent, older: bool) -> Iterator[Event]:
        """The document as it is now, and then the feedback on it."""
        row = self._archive[key]
        if older:
            row = replace(row, document=replace(row.document, backfill=True))
        # A story may expire before its documents do.
        story = self._store.catalog.get(row.story) or Story(id=row.story, first=0, last=0)
        yield self._store.document_added(
            row, story, self._store.watches.matches(row), catch_up=not unsent.live
        )
        for kept in self._archive.feedback.get(key, ()):
            yield FeedbackGiven(kept.feedback, row.document, row.story)

    @contextmanager
    def _reporting_failure(self, key: str) -> Iterator[None]:
        """A fault costs one document. If it rejected the record at hand, no next round would begin."""
        try:
            yield
        except (UserError, MemoryError):
            raise
        except Exception as error:
            reason = f"a new analysis could not be sent it: {error!r}"
            self._context.report("stories", reason, encode(DocRef.from_key(key)))

    def _is_next_and_parsed(self, key: str) -> bool:
        return self._backlog.recent.oldest(1) == [key] and self._backlog.recent[key].parsed

    def _within(self, cost: float, keys: list[str]) -> list[str]:
        """The first of these documents, as many as can be parsed for that cost."""
        entries = self._archive.entries
        totals = accumulate(COSTS[entries[key].kind] if key in entries else 0 for key in keys)
        return [key for key, total in zip(keys, totals, strict=True) if total <= cost]

    def _named(self, unsent: Unsent) -> list[Analysis]:
        """An analysis may have been removed since it was queued for."""
        return [analysis for analysis in self._analyses if analysis.name in unsent.analyses]
