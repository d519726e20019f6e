"""Finds the entity that a name stands for. The agent and the queries share these rules."""

from collections.abc import Callable, Iterable

from agents.polarization.tables import Entity
from agents.text.names import initials_of, key_of, untitled

MAX_HOPS = 50
DOMINANCE = 3  # a bare surname goes to a bearer who is mentioned this many times as often as all the others


def exact_key(name: str) -> str:
    """The key of an alias that applies to one spelling only. Splitting an entity makes such aliases."""
    return "=" + " ".join(name.casefold().split())


class NameResolver:
    def __init__(
        self,
        entity: Callable[[str], Entity | None],
        alias: Callable[[str], str | None],
        bearers: Callable[[str], Iterable[str]],
    ) -> None:
        self.entity, self._alias, self._bearers = entity, alias, bearers

    def current(self, entity_id: str) -> str:
        """The id that an entity has after merges."""
        for _ in range(MAX_HOPS):
            if (into := self._alias(entity_id)) is None:
                break
            entity_id = into
        return entity_id

    def by_name(self, name: str) -> str:
        """The id for a name. People of one name with different middle initials get different ids."""
        found = self.current(self._alias(exact_key(name)) or key_of(name))
        if (initials := initials_of(name)) and found == key_of(name):
            entity = self.entity(found)
            if entity and entity.initials not in ("", initials):
                return self.current(f"{found}-{initials}")
        return found

    def by_surname(self, surname: str, least_mentions: int = 0) -> str | None:
        counts = {
            bearer: entity.mentions
            for bearer in self._bearers(surname)
            if (entity := self.entity(bearer)) and not entity.relative
        }
        best = max(counts, key=counts.__getitem__, default=None)
        if best and counts[best] >= max(least_mentions, DOMINANCE * (sum(counts.values()) - counts[best])):
            return best
        return None

    def typed(self, text: str) -> str | None:
        """The entity that a user means by an id, a name, a name with titles, or a surname."""
        name = untitled(text)
        for found in (self.current(text), self.by_name(text), self.by_name(name)):
            if self.entity(found):
                return found
        return self.by_surname(key_of(name))
