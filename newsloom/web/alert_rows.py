"""Alerts as the API gives them."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from agents.alerts.tables import ALERTS, StoredAlert
from agents.records.identity import iso_time
from newsloom.views import credibility, stories
from newsloom.views.alerts import AlertFilter
from stream.view import View

Row = dict[str, Any]
Numbered = tuple[int, StoredAlert]
WINDOW = 200


def head(view: View) -> int:
    """The cursor of the latest alert."""
    return view.cursor(ALERTS)


def newest(view: View, wanted: AlertFilter, limit: int, before: int) -> list[Numbered]:
    """Those below a cursor, the latest first. A table is read forwards, so this steps back by windows."""
    survivor = cache(lambda story: story and stories.resolve(view, story))
    oldest = next((cursor for cursor, _, _ in view.since(ALERTS, 0, 1)), before)
    found: list[Numbered] = []
    while before > oldest and len(found) < limit:
        after = max(before - 1 - WINDOW, 0)
        found += [
            (cursor, stored)
            for cursor, _, stored in reversed(view.since(ALERTS, after, WINDOW))
            if cursor < before
            and wanted.passes(stored.alert)
            and (wanted.story is None or survivor(stored.alert.story) == survivor(wanted.story))
        ]
        before = after + 1
    return found[:limit]


def rows(view: View, page: Sequence[Numbered]) -> list[Row]:
    style_of = cache(lambda source: source and _style(credibility.source(view, source)))
    return [
        msgspec.to_builtins(stored.alert)
        | {
            "cursor": cursor,
            "arrived": iso_time(stored.arrived),
            "replayed": stored.replayed,
            "source_style": style_of(stored.alert.source),
        }
        for cursor, stored in page
    ]


def _style(source: Row | None) -> Row | None:
    if not source or not source["opinion"] or source["opinion"]["mean"] is None:
        return None
    return {name: source[name] for name in ("measured", "uncertain", "opinion", "bias", "note")}
