"""Keeps each story's calendar: its counts for each day, and the sentences that recall a day."""

from agents.chains import tables
from agents.chains.tables import ArticleDays, Calendar, DayCounts, KeySentence, key_in
from agents.chains.timeline import SPARE_SENTENCES, surplus_days, weight
from agents.core import labels
from agents.core.corrections import Forget
from agents.core.identity import DocRef
from agents.core.storage import Cause, Storage


class Calendars:
    def __init__(self, storage: Storage) -> None:
        self._calendars = storage.table(tables.CALENDARS)
        self._counted = storage.table(tables.COUNTED, on_delete=self._subtract)
        self._sentences = storage.table(tables.KEY_SENTENCES, redact=self._redact)

    def add(self, story: str, document: DocRef, days: Calendar, recalled: dict[int, KeySentence]) -> None:
        """Count an article towards these days. A new version replaces the old one."""
        if (earlier := self._counted.get(document.key)) and earlier.story == story:
            for rows in (self._sentences, self._counted):
                rows.remove(Forget(source=document.source, id=document.id), "moved")
        calendar = self._calendars.get(story, {})
        for day, tally in days.items():
            _count(calendar, day, tally, 1)
        for day, sentence in recalled.items():
            kept = self._sentences.get(key_in(story, day), [])
            best = sorted([*kept, sentence], key=lambda candidate: -candidate.score)[:SPARE_SENTENCES]
            if best != kept:
                self._sentences[key_in(story, day)] = best
        self._counted[document.key] = ArticleDays(story, document, days)
        self._save(story, calendar, without=surplus_days(calendar))

    def _subtract(self, _: str, row: ArticleDays, cause: Cause) -> None:
        """An article that was only evicted stays counted, since a timeline outlasts its articles."""
        if cause in ("moved", "forgotten") and (calendar := self._calendars.get(row.story)):
            days = [day for day in row.days if day in calendar]
            for day in days:
                _count(calendar, day, row.days[day], -1)
            self._save(row.story, calendar, without=[day for day in days if not weight(calendar[day])])

    def _redact(self, key: str, sentences: list[KeySentence], what: labels.Removal) -> None:
        self._sentences[key] = [kept for kept in sentences if not labels.covers(what, kept.document)]

    def _save(self, story: str, calendar: Calendar, without: list[int]) -> None:
        for day in without:
            del calendar[day]
            self._sentences.discard(key_in(story, day))
        if calendar:
            self._calendars[story] = calendar
        else:
            self._calendars.discard(story)


def _count(calendar: Calendar, day: int, tally: DayCounts, sign: int) -> None:
    total = calendar.setdefault(day, DayCounts())
    total.published = max(total.published + sign * tally.published, 0)
    total.named = max(total.named + sign * tally.named, 0)
    total.dated = max(total.dated + sign * tally.dated, 0)
