"""Finds the entity that a name stands for. The agent and the queries share these rules."""

from collections.abc import Callable, Iterable, Sequence
from math import exp

from agents.polarization.entity import Entity
from agents.text.names import dominant, initials_of, key_of, surname_of, untitled

MAX_HOPS = 50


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
        return self.hops(entity_id)[-1] if self._alias(entity_id) else entity_id

    def hops(self, entity_id: str) -> list[str]:
        """Its id, and then that of each entity into which it was merged."""
        found = [entity_id]
        while len(found) < MAX_HOPS and (into := self._alias(found[-1])):
            found.append(into)
        return found

    def by_name(self, name: str) -> str:
        """The id for a name. People of one name with different middle initials get different ids."""
        found = self.current(self._alias(exact_key(name)) or key_of(name))
        if (initials := initials_of(name)) and found == key_of(name):
            entity = self.entity(found)
            if entity and entity.initials not in ("", initials):
                return self.current(f"{found}-{initials}")
        return found

    def by_surname(self, surname: str, least_mentions: int = 0, context: Sequence[str] = ()) -> str | None:
        """The bearer whom a surname most likely means, by how well known each is and by the context."""
        bearers = {
            bearer: entity
            for bearer in self._bearers(surname_of(surname) or surname.partition("-")[0])
            if f"-{surname}" in bearer and (entity := self.entity(bearer)) and not entity.relative
        }
        if all(entity.mentions < least_mentions for entity in bearers.values()):
            return None
        context = context if len(bearers) > 1 else ()
        odds = {bearer: entity.mentions * exp(entity.fit(context)) for bearer, entity in bearers.items()}
        return best if (best := dominant(odds)) and bearers[best].mentions >= least_mentions else None

    def typed(self, text: str) -> str | None:
        """The entity that a user means by an id, a name, a name with titles, or a surname."""
        name = untitled(text)
        for found in (self.current(text), self.by_name(text), self.by_name(name)):
            if self.entity(found):
                return found
        return self.by_surname(key_of(name))
