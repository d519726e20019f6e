"""The developments that a story's summary and timeline show."""

from typing import NamedTuple

from agents.core.state import State
from agents.developments.tables import BY_STORY, DEVELOPMENTS, PAST_DAYS, DayEntry, DevelopmentRow

MAIN = 3  # developments of a story


class Outline(NamedTuple):
    main: list[DevelopmentRow]  # the most important first
    days: dict[int, DayEntry]  # each day's most important, by days since 1970


def outlines(state: State, stories: list[str]) -> dict[str, Outline]:
    """Reads only the developments that are shown, however many a story has."""
    listed, past = state.view.many(BY_STORY, stories), state.view.many(PAST_DAYS, stories)
    chosen = {}
    for story in stories:
        entries = listed.get(story, {})
        ranked = sorted(entries, key=lambda id: (-entries[id].importance, entries[id].time, id))
        chosen[story] = ranked[:MAIN], {entries[id].day: id for id in reversed(ranked)}
    wanted = {id: None for main, days in chosen.values() for id in (*main, *days.values())}
    rows, found = state.view.many(DEVELOPMENTS, list(wanted)), {}
    for story, (main, ids) in chosen.items():
        days = {day: _entry(rows[id], state) for day, id in ids.items() if id in rows}
        for day, entry in past.get(story, {}).items():
            if day not in days or entry.importance > days[day].importance:
                days[day] = entry
        found[story] = Outline([rows[id] for id in main if id in rows], days)
    return found


def _entry(row: DevelopmentRow, state: State) -> DayEntry:
    report = row.told_by(state.settings)
    return DayEntry(row.id, row.importance, report.lead, report.document)
