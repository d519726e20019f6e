"""Alerts when an entity changes camp. Clustering wavers, so the entity's own sentences must show it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from agents.core.alerts import Alert
from agents.core.identity import DAY
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.alerts import AlertWriter
from agents.polarization.graph import Graph
from agents.polarization.network import ALLIED
from agents.polarization.recent import is_news
from agents.polarization.tables import Clock, Membership, parts
from agents.polarization.tally import Example

# Its camp is the one that it was in for the second number of days, of the last so many.
LOOKED_BACK_DAYS, SETTLED_DAYS = 90, 21
EVIDENCE_DAYS = 21  # in which the sentences that show the move must have come
PUBLISHERS, WARM_PUBLISHERS = 3, 2  # of its turn against an ally, and of its good terms with the new camp


class CampAlerts:
    def __init__(self, storage: Storage, graph: Graph, clock: Clock, writer: AlertWriter) -> None:
        self._graph, self._clock, self._writer = graph, clock, writer
        self._memberships = storage.table(tables.MEMBERSHIPS)
        self._camps, self._dipoles = storage.table(tables.FELLOWSHIPS), storage.table(tables.DIPOLES)

    def review(self, keys: Iterable[str]) -> Iterator[Alert]:
        """Look at the entities in the pairs of which a live document has just reported an attitude."""
        writer = self._writer
        for entity in sorted({end for key in keys for end in parts(key) if end in self._memberships}):
            was, now = self._home(entity), self._memberships[entity][-1].fellowship
            is_opposed = was and now and "-".join(sorted((was, now))) in self._dipoles
            if not (was and now and is_opposed) or writer.was_told(entity, "changed_camp"):
                continue
            left, joined = self._camps[was], self._camps[now]
            examples = self._evidence(entity, set(left.members), set(joined.members))
            if not (examples and writer.are_actors([entity])):
                continue
            voices = writer.publishers(examples)
            writer.remember(entity, "changed_camp")
            fellows = [member for member in joined.members if member != entity]
            before = writer.name(left.namesakes)
            after = writer.name([member for member in joined.namesakes if member != entity] or fellows[:1])
            detail = {
                "change": "changed_camp",
                "before": {"fellowship": was, "name": before},
                "after": {"fellowship": now, "name": after},
                "entity": entity,
                "publishers": voices,
            }
            title = f"{writer.name([entity])} changes camp: from that of {before} to that of {after}"
            sides = left.namesakes, [entity, *(member for member in joined.namesakes if member != entity)]
            yield writer.write(
                entity, 0.5 + 0.4 * (1 - 0.5 ** (voices / 4)), title, sides, writer.clearest(examples), detail
            )

    def _home(self, entity: str) -> str | None:
        start, spent = self._clock.newest - LOOKED_BACK_DAYS * DAY, Counter[str]()
        places = [*self._memberships[entity], Membership(self._clock.newest, None, None)]
        for following, place in pairwise(reversed(places)):
            if following.time <= start:
                break
            if place.fellowship:
                spent[place.fellowship] += max(0, following.time - max(start, place.time))
        return next((camp for camp, seconds in spent.most_common(1) if seconds >= SETTLED_DAYS * DAY), None)

    def _evidence(self, entity: str, left: set[str], joined: set[str]) -> list[Example]:
        """Recent sentences that set it against a former fellow, or beside a new one.

        There are none unless it has both turned against a former ally, and been on good terms with a new one.
        """
        graph, start = self._graph, self._clock.newest - EVIDENCE_DAYS * DAY
        examples, has_turned = list[Example](), False
        for key in graph.pairs.keys_with(entity):
            [other] = set(parts(key)) - {entity}
            sign = -1 if other in left else 1 if other in joined else 0
            if sign and graph.shows(key):
                shown = [
                    e
                    for e in graph.pairs.rows[key].examples
                    if e.time >= start and e.score * sign > 0 and is_news(e)
                ]
                earlier = [p for p in graph.pairs.history.rows.get(key, []) if p.time < start]
                if sign < 0 and earlier and earlier[-1].relation in ALLIED:
                    is_against = graph.pairs.relations[key] == "against"
                    has_turned |= is_against and self._writer.publishers(shown) >= PUBLISHERS
                examples += shown
        return (
            examples
            if has_turned and self._writer.publishers(e for e in examples if e.score > 0) >= WARM_PUBLISHERS
            else []
        )
