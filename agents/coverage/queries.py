"""Reads what a watch has matched."""

from collections.abc import Sequence
from typing import NamedTuple

from agents.core.errors import NotFound
from agents.core.identity import DAY
from agents.core.state import State
from agents.core.stories import Kind
from agents.coverage.tables import (
    COUNTED,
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
    since: int | None  # the stream's latest day when the watch was added
    documents: list[tuple[str, Kind, Matched]]  # with each one's key
    expired: list[Tally]


def stream_days(state: State) -> tuple[int, int] | None:
    """The first and the last day of the whole stream."""
    days = [day for _, stream in state.view.rows(STREAM) for day in (stream.since, max(stream.days))]
    return (min(days), max(days)) if days else None


def matched(state: State, watches: Sequence[str], start: int, end: int) -> dict[str, Found]:
    """What each watch has on the days, in UTC, that a span of time touches."""
    view, followed = state.view, state.view.many(FOLLOWED, watches)
    if unknown := [watch for watch in watches if watch not in followed]:
        raise NotFound(f"watch “{unknown[0]}”", "watch list", expires=False)
    counted, found = view.many(COUNTED, watches), {}
    for watch, row in followed.items():
        numbers = range(max(start // DAY, row.first or 0), min(end // DAY, row.last or 0) + 1)
        places = {day_key(watch, day): day for day in numbers}
        days = view.many(DAYS, list(places), watch)
        pages = [page_key(watch, places[place], n) for place, day in days.items() for n in range(day.pages)]
        keys = [key for page in view.many(PAGES, pages, watch).values() for key in page]
        documents: list[tuple[str, Kind, Matched]] = []
        for kind, table in MATCHED.items():
            rows = view.many(table, keys, watch)
            keys = [key for key in keys if key not in rows]
            # The agent may have changed a document between the two readings.
            documents += [(key, kind, each) for key, each in rows.items() if watch in each.watches]
        expired = [tally for day in days.values() for tally in day.expired]
        found[watch] = Found(row, counted[watch].since if watch in counted else None, documents, expired)
    return found
