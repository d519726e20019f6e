"""Keeps one sentence for each day of a story after the day's developments have been evicted."""

from agents.core import labels
from agents.core.storage import Storage
from agents.developments.tables import PAST_DAYS, DayEntry

MAX_DAYS = 730  # of one story; the least important go first


class PastDays:
    def __init__(self, storage: Storage) -> None:
        self._rows = storage.table(PAST_DAYS, redact=self._redact)

    def add(self, story: str, entries: dict[int, DayEntry]) -> None:
        days = self._rows.get(story, {})
        better = {d: e for d, e in entries.items() if d not in days or e.importance > days[d].importance}
        if better:
            ranked = sorted((days | better).items(), key=lambda item: (-item[1].importance, item[0]))
            self._rows[story] = dict(ranked[:MAX_DAYS])

    def merge(self, story: str, into: str) -> None:
        self.add(into, self._rows.get(story, {}))

    def _redact(self, story: str, days: dict[int, DayEntry], what: labels.Removal) -> None:
        self._rows[story] = {d: entry for d, entry in days.items() if not labels.covers(what, entry.document)}
