"""Keeps the documents that watches matched, listed by watch and day. An evicted one lives on as a count."""

from functools import partial
from itertools import product

from msgspec.structs import replace

from agents.core import labels
from agents.core.identity import DAY
from agents.core.storage import Cause, Storage
from agents.core.stories import Kind
from agents.coverage.surges import HOUR
from agents.coverage.tables import DAYS, FOLLOWED, MATCHED, PAGES, Day, Matched, day_key, page_key, tally_of

PAGE_SIZE = 100


class CoverageStore:
    def __init__(self, storage: Storage) -> None:
        self._pages, self._days = storage.table(PAGES), storage.table(DAYS)
        self._followed = storage.table(FOLLOWED)
        self._rows = {
            kind: storage.table(table, on_delete=partial(self._deleted, kind))
            for kind, table in MATCHED.items()
        }

    def get(self, kind: Kind, key: str) -> Matched | None:
        return self._rows[kind].get(key)

    def put(self, kind: Kind, key: str, row: Matched) -> None:
        if before := self._rows[kind].get(key):
            self._unlist(key, before)
        for watch, match in row.watches.items():
            match.page = self._list(watch, row.time // DAY, key)
        self._save(kind, key, row)

    def remove_watch(self, watch: str) -> None:
        """Take it out of the documents. Its own rows go as their tables declare."""
        for place in self._pages.owned_by(labels.watch(watch)):
            for key, kind in product(self._pages[place], self._rows):
                if (row := self.get(kind, key)) and row.watches.pop(watch, None):
                    self._save(kind, key, row)

    def _save(self, kind: Kind, key: str, row: Matched) -> None:
        if row.watches:
            self._rows[kind][key] = row
        else:
            self._rows[kind].discard(key)

    def _list(self, watch: str, day: int, key: str) -> int:
        if not (listed := self._days.get(day_key(watch, day))):
            listed = self._days[day_key(watch, day)] = Day()
            followed = self._followed[watch]
            days = [each for each in (followed.first, followed.last, day) if each is not None]
            self._followed[watch] = replace(followed, first=min(days), last=max(days))
        elif len(self._pages.get(page_key(watch, day, listed.pages - 1), ())) >= PAGE_SIZE:
            listed = self._days[day_key(watch, day)] = replace(listed, pages=listed.pages + 1)
        place = page_key(watch, day, listed.pages - 1)
        self._pages[place] = [*self._pages.get(place, ()), key]
        return listed.pages - 1

    def _unlist(self, key: str, row: Matched) -> None:
        for watch, match in row.watches.items():
            place = page_key(watch, row.time // DAY, match.page)
            if others := [other for other in self._pages[place] if other != key]:
                self._pages[place] = others
            else:
                del self._pages[place]

    def _deleted(self, kind: Kind, key: str, row: Matched, cause: Cause) -> None:
        self._unlist(key, row)
        for watch, match in row.watches.items():
            if cause == "evicted" and (day := self._days.get(place := day_key(watch, row.time // DAY))):
                tally = tally_of(kind, row, match)
                if row.time % DAY:  # midnight is kept for a bare date
                    tally.time += HOUR // 2 - row.time % HOUR
                if alike := next((old for old in day.expired if replace(old, documents=1) == tally), None):
                    alike.documents += 1
                else:
                    day.expired.append(tally)
                self._days[place] = day
