"""Reads what a watch has matched."""

from collections.abc import Sequence
from typing import NamedTuple

from agents.core.errors import NotFound
from agents.core.identity import DAY
from agents.core.state import State
from agents.core.stories import Kind
from agents.coverage.tables import (
    DAYS,
    FOLLOWED,
    MATCHED,
    PAGES,
    STREAM,
    Followed,
    Matched,
    Tally,
    day_key,
    page_key,
)


class Found(NamedTuple):
    followed: Followed
    documents: list[tuple[str, Kind, Matched]]  # with each one's key
    expired: list[Tally]


def stream_days(state: State) -> tuple[int, int] | None:
    """The first and the last day of the whole stream."""
    days = [day for _, stream in state.view.rows(STREAM) for day in (stream.since, max(stream.days))]
    return (min(days), max(days)) if days else None


def matched(state: State, watches: Sequence[str], start: int, end: int) -> dict[str, Found]:
    """What each watch has on the days, in UTC, that a span of time touches. A document is read once."""
    view, followed = state.view, state.view.many(FOLLOWED, watches)
    if unknown := [watch for watch in watches if watch not in followed]:
        raise NotFound(f"watch “{unknown[0]}”", "watch list")
    keys, expired = dict[str, list[str]](), dict[str, list[Tally]]()
    for watch, row in followed.items():
        numbers = range(max(start // DAY, row.first or 0), min(end // DAY, row.last or 0) + 1)
        places = {day_key(watch, day): day for day in numbers}
        days = view.many(DAYS, list(places))
        pages = [page_key(watch, places[place], n) for place, day in days.items() for n in range(day.pages)]
        keys[watch] = [key for page in view.many(PAGES, pages).values() for key in page]
        expired[watch] = [tally for day in days.values() for tally in day.expired]
    rows: dict[str, tuple[str, Kind, Matched]] = {}
    for kind, table in MATCHED.items():
        wanted = list(dict.fromkeys(key for listed in keys.values() for key in listed if key not in rows))
        rows |= {key: (key, kind, row) for key, row in view.many(table, wanted).items()}
    return {
        # The agent may have changed a document between the two readings.
        id: Found(row, [rows[k] for k in keys[id] if k in rows and id in rows[k][2].watches], expired[id])
        for id, row in followed.items()
    }
