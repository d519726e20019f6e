"""Keeps the documents that watches matched, listed by watch and day. An evicted one lives on as a count."""

from functools import partial

from msgspec.structs import replace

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
        """With only the watches that still list it. Removing a watch deletes its lists, and no more."""
        if not (row := self._rows[kind].get(key)):
            return None
        return replace(row, watches={watch: row.watches[watch] for watch in self._listings(key, row)})

    def put(self, kind: Kind, key: str, row: Matched) -> None:
        if before := self._rows[kind].get(key):
            self._unlist(key, before)
        for watch, match in row.watches.items():
            match.page = self._list(watch, row.time // DAY, key)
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

    def _listings(self, key: str, row: Matched) -> dict[str, str]:
        """For each watch that lists the document, the key of that page."""
        places = {watch: page_key(watch, row.time // DAY, match.page) for watch, match in row.watches.items()}
        return {watch: place for watch, place in places.items() if key in self._pages.get(place, ())}

    def _unlist(self, key: str, row: Matched) -> list[str]:
        listings = self._listings(key, row)
        for place in listings.values():
            if others := [other for other in self._pages[place] if other != key]:
                self._pages[place] = others
            else:
                del self._pages[place]
        return list(listings)

    def _deleted(self, kind: Kind, key: str, row: Matched, cause: Cause) -> None:
        for watch in self._unlist(key, row):
            if cause == "evicted" and (day := self._days.get(place := day_key(watch, row.time // DAY))):
                tally = tally_of(kind, row, row.watches[watch])
                if row.time % DAY:  # midnight is kept for a bare date
                    tally.time += HOUR // 2 - row.time % HOUR
                if alike := next((old for old in day.expired if replace(old, documents=1) == tally), None):
                    alike.documents += 1
                else:
                    day.expired.append(tally)
                self._days[place] = day
