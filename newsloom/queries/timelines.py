"""A story's timeline: each day's main development, rated higher if later articles cite the day's date."""

from collections.abc import Mapping

from msgspec import Struct

from agents.chains import queries as chains
from agents.chains.tables import Calendar, DayCounts
from agents.core.identity import DAY, DocRef, iso_date
from agents.core.state import State
from agents.developments.outlines import Outline

CITATION = 0.15  # each article that cites a day takes its importance this share of the way to 1
MIN_CITATIONS = 3  # for a day with no development, such as one from before the story's first article


class TimelineDay(Struct):
    date: str
    importance: float
    text: str | None  # None if it has no development, and the sentences that were kept are forgotten
    document: DocRef | None
    articles: int  # published that day
    mentions: int
    development: str | None


def timelines(state: State, outlines: Mapping[str, Outline]) -> dict[str, list[TimelineDay]]:
    """Each story's days in order."""
    calendars = chains.calendars(state, list(outlines))
    others = {story: _other_days(calendars.get(story, {}), outlines[story]) for story in outlines}
    sentences = chains.key_sentences(state, [(story, day) for story, days in others.items() for day in days])
    found = {}
    for story, outline in outlines.items():
        calendar, rows = calendars.get(story, {}), []
        for day, entry in outline.days.items():
            counts = calendar.get(day, DayCounts())
            importance = _cited(entry.importance, counts)
            rows.append(_row(day, importance, entry.text, entry.document, counts, entry.id))
        used = {row.text for row in rows}
        for day, importance in sorted(others[story].items(), key=lambda item: (-item[1], item[0])):
            if best := min(sentences[story, day], key=lambda kept: kept.text in used, default=None):
                used.add(best.text)
                rows.append(_row(day, importance, best.text, best.document, calendar[day], None))
            elif calendar[day].carried:
                rows.append(_row(day, importance, None, None, calendar[day], None))
        found[story] = sorted(rows, key=lambda row: row.date)
    return found


def _other_days(calendar: Calendar, outline: Outline) -> dict[int, float]:
    """The importance of each day that is shown although it has no development.

    Those are the much cited ones, and those that release 0.1.0 stored from before the first development.
    """
    first, days = min(outline.days, default=None), {}
    for day, counts in calendar.items():
        if counts.carried and (first is None or day < first):
            days[day] = counts.carried
        elif counts.dated >= MIN_CITATIONS and day not in outline.days:
            days[day] = _cited(0, counts)
    return days


def _cited(importance: float, counts: DayCounts) -> float:
    return round(1 - (1 - importance) * (1 - CITATION) ** counts.dated, 4)


def _row(
    day: int, importance: float, text: str | None, ref: DocRef | None, counts: DayCounts, id: str | None
) -> TimelineDay:
    mentions = counts.named + counts.dated
    return TimelineDay(iso_date(day * DAY), importance, text, ref, counts.published, mentions, id)
