"""Records how the edges, fellowships and dipoles stood on each day. `past.py` reads the record."""

from collections.abc import Mapping
from heapq import nlargest
from typing import TypeVar

from msgspec import structs

from agents.core.identity import DAY, iso_time
from agents.core.storage import Storage, TableRows
from agents.polarization import tables
from agents.polarization.pair import Pair
from agents.polarization.tables import Clock, Day, Dipole, EdgePoint, Fellowship, Membership

Point = TypeVar("Point", EdgePoint, Membership)
MAX_POINTS = 120  # of one edge or entity
EXACT_POINTS = 40  # the latest, which are never thinned
OPEN_DAYS = 2
DIPOLES_A_DAY, TOPICS_A_DAY = 20, 10


class EdgeHistory:
    """An edge only fades between two observations, so it needs a point only on the days that have one."""

    def __init__(self, storage: Storage, half_life: float) -> None:
        self.rows, self._half_life = storage.table(tables.EDGE_HISTORY), half_life

    def record(self, key: str, pair: Pair) -> None:
        if pair.observations <= 0:
            self.rows.discard(key)
        elif pair.established or key in self.rows:
            point = EdgePoint.of(pair, self._half_life)
            _append(self.rows, key, point if pair.established else structs.replace(point, evidence=0.0))

    def move(self, key: str, into: str | None) -> None:
        """When two edges merge, the longer history stays."""
        points = self.rows.pop(key, [])
        if into and len(points) > len(self.rows.get(into, [])):
            self.rows[into] = points


class CampHistory:
    def __init__(self, storage: Storage, clock: Clock) -> None:
        self.memberships, self.days = storage.table(tables.MEMBERSHIPS), storage.table(tables.DAYS)
        self._clock = clock

    def record(
        self, before: Mapping[str, Fellowship], camps: Mapping[str, Fellowship], dipoles: list[Dipole]
    ) -> None:
        """Add a refresh, whose dipoles come the strongest first."""
        now, was, places = self._clock.newest, _places(before), _places(camps)
        for entity, place in places.items():
            if place != was.get(entity) or entity not in self.memberships:
                _append(self.memberships, entity, Membership(now, *place))
        for entity in was:
            if entity not in places and entity in self.memberships:
                _append(self.memberships, entity, Membership(now, None, None))
        # If old news turns the clock back, it must not rewrite a day long past.
        if (today := iso_time(now)[:10]) not in self.days or today in nlargest(OPEN_DAYS, self.days):
            kept = [structs.replace(d, topics=d.topics[:TOPICS_A_DAY]) for d in dipoles[:DIPOLES_A_DAY]]
            self.days[today] = Day(self._clock.records, kept)


def _places(camps: Mapping[str, Fellowship]) -> dict[str, tuple[str, int | None]]:
    return {
        member: (key, camp.namesakes.index(member) if member in camp.namesakes else None)
        for key, camp in camps.items()
        for member in camp.members
    }


def _append(rows: TableRows[list[Point]], key: str, point: Point) -> None:
    """Keep each day's last point. When there are too many, drop the old one that stood most briefly."""
    points = rows.get(key, [])
    if points and points[-1].time // DAY >= point.time // DAY:
        point.time = max(point.time, points.pop().time)
    points.append(point)
    if len(points) > MAX_POINTS:
        old = range(1, len(points) - EXACT_POINTS)
        del points[min(old, key=lambda i: points[i + 1].time - points[i - 1].time)]
    rows[key] = points
