"""Alerts in pages, each with how its source writes."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

from msgspec import Struct

from agents.alerts.queries import About, AlertFilter, Kinds, Score, newest
from agents.alerts.tables import ALERTS, StoredAlert
from agents.core.alerts import Alert
from agents.core.identity import iso_time
from agents.core.query import Arg, Limit, build
from agents.core.state import State
from agents.credibility.source_queries import Distribution, find_source
from newsloom.queries.labels import SentenceLabels, alert_labels


class SourceStyle(Struct):
    measured: int
    uncertain: bool
    opinion: Distribution
    bias: Distribution | None
    note: str


class ListedAlert(Alert, kw_only=True):
    cursor: int
    arrived: str
    replayed: bool  # a rebuild raised it again
    source_style: SourceStyle | None
    labels: list[SentenceLabels]  # of the sentences that it quotes, if feedback can be given on them


class AlertPage(Struct):
    items: list[ListedAlert]
    next: int | None
    last_event_id: str


def alert_page(
    state: State,
    *,
    kind: Kinds = None,
    story: str | None = None,
    watch: str | None = None,
    entity: About = None,
    min_score: Score = 0,
    limit: Limit = 50,
    before: Annotated[int | None, Arg("The `next` of the page before.", 0, 2**53)] = None,
) -> AlertPage:
    """Give one page of alerts, the last raised first. Their `source_style` describes style, not truth.

    Give `last_event_id` to the event stream, and it goes on from this list with nothing lost or repeated.
    """
    generation, head = state.generation, state.view.cursor(ALERTS)
    wanted = AlertFilter.of(kind, story, watch, min_score, entity)
    page = newest(state, wanted, limit + 1, head + 1 if before is None else min(before, head + 1))
    following = page[limit - 1][0] if page[limit:] else None
    return AlertPage(listed(state, page[:limit]), following, event_id(generation, head))


def event_id(generation: str, cursor: int) -> str:
    return f"{generation}:{cursor}"


def listed(state: State, page: Sequence[tuple[int, StoredAlert]]) -> list[ListedAlert]:
    style_of, rows = cache(lambda source: source and source_style(state, source)), []
    for cursor, stored in page:
        more = {"arrived": iso_time(stored.arrived), "source_style": style_of(stored.alert.source)}
        labels = alert_labels(state, stored.alert)
        rows.append(
            build(ListedAlert, stored.alert, cursor=cursor, replayed=stored.replayed, labels=labels, **more)
        )
    return rows


def source_style(state: State, source: str) -> SourceStyle | None:
    """Tell how opinionated a source is, if any of its articles has been measured."""
    row = find_source(state, source)
    return build(SourceStyle, row) if row and row.opinion and row.opinion.mean is not None else None
