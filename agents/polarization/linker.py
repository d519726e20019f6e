"""Entity linking across documents: counts mentions, and merges the names of one entity."""

from collections.abc import Callable

from agents.core.identity import stable_id
from agents.core.storage import Storage
from agents.polarization.resolver import NameResolver, exact_key
from agents.polarization.tables import ALIASES, ENTITIES, Entity, owner
from agents.text.mentions import Named
from agents.text.names import initials_of, key_of, surname_of, untitled

MAX_FORMS = 5
ENTITY_HALF_LIVES = 10  # by when even the heaviest edge has faded
ADOPTION = 5  # a name in full takes over a bare surname that has up to this many times its mentions
WELL_KNOWN = 50  # mentions, after which a surname is a person even where it was read as an organization


class EntityLinker:
    """Gives each entity one id. `on_merge` is told when one id is replaced by another."""

    def __init__(self, storage: Storage, on_merge: Callable[[str, str], None]) -> None:
        self._storage, self._on_merge = storage, on_merge
        self.departed: list[str] = []  # the ids that were merged away or deleted; the agent clears it
        self.entities, self._aliases = storage.table(ENTITIES, self._deleted), storage.table(ALIASES)
        self._entity = self.entities.get
        self.resolver = NameResolver(
            self._entity, self._aliases.get, lambda s: sorted(self.entities.group(s))
        )

    def name(self, entity_id: str) -> str:
        entity = self._entity(entity_id)
        return entity.name if entity else entity_id

    def identify(self, entities: list[Named]) -> list[str]:
        """The ids of a document's entities. It changes nothing."""
        ids = [self._identify(named) for named in entities]
        for i, named in enumerate(entities):
            known = named.famous and ids[i] != key_of(named.name)
            if named.bearers and not known and exact_key(named.name) not in self._aliases:
                ids[i] = max((ids[bearer] for bearer in named.bearers), key=self._mentions)
        return ids

    def count(self, entities: list[Named], ids: list[str], time: int) -> None:
        for named, entity_id in zip(entities, ids, strict=True):
            entity_id = self.resolver.current(entity_id)
            entity = self._entity(entity_id) or Entity(named.type, time)
            is_full_name = named.type == "person" and " " in named.name
            if not entity.type or (is_full_name and entity.mentions <= named.mentions):
                entity.type = named.type
            entity.relative = named.relative and (entity.relative or not entity.mentions)
            entity.mentions += named.mentions
            entity.time, entity.given = max(entity.time, time), entity.given or named.id is not None
            entity.initials = entity.initials or initials_of(named.name)
            if named.name in entity.forms or len(entity.forms) < MAX_FORMS:
                entity.forms[named.name] = entity.forms.get(named.name, 0) + 1
            self.entities[entity_id] = entity
            if entity.type == "person" or entity.given:
                self._adopt_short_name(entity_id, entity)
            if named.acronym:
                self._adopt_acronym(entity_id, named.acronym)

    def uncount(self, entities: list[Named], ids: list[str]) -> None:
        for named, entity_id in zip(entities, ids, strict=True):
            if entity := self._entity(entity_id):
                entity.mentions = max(0, entity.mentions - named.mentions)
                if (left := entity.forms.pop(named.name, 0) - 1) > 0:
                    entity.forms[named.name] = left
                self.entities[entity_id] = entity
                if not entity.typed and not (entity.mentions and entity.forms):
                    self.entities.drop(entity_id, "forgotten")

    def drop_if_alone(self, entities: list[Named], ids: list[str]) -> None:
        """Drop those of a document's entities that no other has mentioned."""
        for named, entity_id in zip(entities, ids, strict=True):
            if self._mentions(entity_id) <= named.mentions:
                self.uncount([named], [entity_id])

    def claim(self, text: str, time: int, *, by_surname: bool = True) -> str:
        """The id of the entity that a correction names. It is created if it has not been seen yet."""
        name = untitled(text)
        found = self.resolver.typed(text)
        if found is None or (not by_surname and found not in (text, self.resolver.by_name(name))):
            found = self.resolver.by_name(name)
        entity = self._entity(found) or Entity("", time)
        entity.typed = entity.name or name
        self.entities[found] = entity
        return found

    def merge(self, entity_id: str, into: str) -> None:
        if entity_id == into:
            return
        if gone := self.entities.pop(entity_id, None):
            kept = self.entities[into]
            kept.mentions, kept.time = kept.mentions + gone.mentions, max(kept.time, gone.time)
            kept.type, kept.typed = kept.type or gone.type, kept.typed or (gone.typed and kept.name)
            self.entities[into] = kept
            self.departed.append(entity_id)
            self._on_merge(entity_id, into)
        for alias in (*sorted(self._aliases.owned_by(owner(entity_id))), entity_id):
            self._aliases[alias] = into

    def set_apart(self, name: str, entity_id: str, time: int) -> None:
        """From now on, this spelling is an entity of its own."""
        own = key_of(name)
        if own == entity_id:
            own = f"{own}-{stable_id(exact_key(name))[:4]}"
        self._aliases.discard(own)
        self._aliases[exact_key(name)] = own
        self.entities.setdefault(own, Entity("", time, typed=name))

    def drop_stale(self, now: int, half_life: float) -> None:
        for entity_id in self.entities:
            entity = self.entities[entity_id]
            if entity.typed:
                continue
            if now - entity.time < ENTITY_HALF_LIVES * half_life:
                break
            self.entities.drop(entity_id, "expired")

    def _identify(self, named: Named) -> str:
        resolver = self.resolver
        if named.id is not None:
            return resolver.current(named.id)
        found = resolver.by_name(named.name)
        if " " in named.name or named.type not in ("person", "organization"):
            return found
        known = self._entity(found)
        if exact_key(named.name) in self._aliases or (known and known.typed):
            return found
        least = max(0 if named.type == "person" else WELL_KNOWN, known.mentions if known else 0)
        return resolver.by_surname(key_of(named.name), least) or found

    def _adopt_short_name(self, entity_id: str, entity: Entity) -> None:
        """Merge the entity of a bare surname into the person whom it most likely means."""
        short = key_of(entity_id) if entity.given else surname_of(entity_id)
        waiting = self._entity(short) if short != entity_id else None
        if not waiting or waiting.given or exact_key(waiting.name) in self._aliases:
            return
        if entity.given:
            is_meant = not waiting.mentions  # only a correction has used this name
        else:
            is_person = waiting.type in ("person", "")
            least = waiting.mentions // ADOPTION if is_person else max(WELL_KNOWN, waiting.mentions)
            is_meant = self.resolver.by_surname(short, least) == entity_id
        if is_meant:
            self.merge(short, entity_id)

    def _adopt_acronym(self, entity_id: str, acronym: str) -> None:
        short = key_of(acronym)
        if short not in self._aliases and exact_key(acronym) not in self._aliases:
            self.merge(short, entity_id)

    def _mentions(self, entity_id: str) -> int:
        entity = self._entity(entity_id)
        return entity.mentions if entity else 0

    def _deleted(self, entity_id: str, *_: object) -> None:
        self._storage.expire(owner(entity_id))
        self.departed.append(entity_id)
