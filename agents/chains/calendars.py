"""Keeps each story's timeline in its tables."""

from agents.chains.tables import (
    CALENDARS,
    COUNTED,
    KEY_SENTENCES,
    Calendar,
    Counted,
    KeySentence,
    Tally,
    key_in,
)
from agents.chains.timeline import SPARE_SENTENCES, surplus_days, weight
from agents.core.corrections import Forget
from agents.core.grouped import Grouped
from agents.core.identity import DocRef
from agents.core.mentions import IndexedRows, by_key, mentions_of
from stream.agent import Context


class Calendars:
    def __init__(self, context: Context, retain_articles: int) -> None:
        self._calendars = context.table(CALENDARS)
        self._sentences = IndexedRows(context, KEY_SENTENCES, _mentions)
        self._counted = Grouped(
            context, COUNTED, retain_articles, lambda _, row: [row.story], mentions=by_key
        )

    def add(
        self, story: str, document: DocRef, days: dict[int, tuple[Tally, KeySentence]], backfill: bool
    ) -> None:
        """A new version of an article takes the old one's place."""
        if (earlier := self._counted.rows.get(document.key)) and earlier.story == story:
            self._unquote(Forget(source=document.source, id=document.id))
            self._uncount(earlier)
        calendar = self._calendars.get(story, {})
        for day, (tally, sentence) in days.items():
            _count(calendar, day, tally, 1)
            kept = self._sentences.get(key_in(story, day), [])
            best = sorted([*kept, sentence], key=lambda offer: -offer.score)[:SPARE_SENTENCES]
            if best != kept:
                self._sentences[key_in(story, day)] = best
        tallies = {day: tally for day, (tally, _) in days.items()}
        self._counted.put(document.key, Counted(story, document, tallies), backfill)
        self._save(story, calendar, without=surplus_days(calendar))

    def withdraw(self, what: Forget) -> None:
        for key in self._counted.rows.mentioning(what):
            self._uncount(self._counted.rows[key])
        self._unquote(what)

    def drop(self, story: str) -> None:
        for key in self._counted.index.members(story):
            self._counted.pop(key)
        for day in self._calendars.pop(story, {}):
            self._sentences.pop(key_in(story, day), None)

    def _uncount(self, row: Counted) -> None:
        self._counted.pop(row.document.key)
        if calendar := self._calendars.get(row.story):
            days = [day for day in row.days if day in calendar]
            for day in days:
                _count(calendar, day, row.days[day], -1)
            self._save(row.story, calendar, without=[day for day in days if not weight(calendar[day])])

    def _unquote(self, what: Forget) -> None:
        for key in self._sentences.mentioning(what):
            self._sentences[key] = [kept for kept in self._sentences[key] if not what.covers(kept.document)]

    def _save(self, story: str, calendar: Calendar, without: list[int]) -> None:
        for day in without:
            del calendar[day]
            self._sentences.pop(key_in(story, day), None)
        if calendar:
            self._calendars[story] = calendar
        else:
            self._calendars.pop(story, None)


def _mentions(_: str, sentences: list[KeySentence]) -> list[str]:
    return [name for sentence in sentences for name in mentions_of(sentence.document)]


def _count(calendar: Calendar, day: int, tally: Tally, sign: int) -> None:
    total = calendar.setdefault(day, Tally())
    total.published = max(total.published + sign * tally.published, 0)
    total.named = max(total.named + sign * tally.named, 0)
    total.dated = max(total.dated + sign * tally.dated, 0)
