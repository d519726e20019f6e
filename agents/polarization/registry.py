"""Links entities across documents, and keeps them."""

from collections import defaultdict
from collections.abc import Callable

from agents.core.identity import stable_id
from agents.polarization.directory import Directory, exact_key
from agents.polarization.names import initials_of, key_of, surname_of, untitled
from agents.polarization.records import Named
from agents.polarization.tables import ALIASES, ENTITIES, Entity
from stream.agent import Context

MAX_ENTITIES = 100_000
MAX_ALIASES = 100_000
MAX_FORMS = 5
ENTITY_HALF_LIVES = 10  # by when even the heaviest edge has faded
ADOPTION = 5  # a name in full takes over a bare surname that has up to this many times its mentions
WELL_KNOWN = 50  # mentions, after which a surname is a person even where it was read as an organization


class Registry:
    """`on_merge` and `on_drop` let the holders of entity ids follow."""

    def __init__(
        self, context: Context, on_merge: Callable[[str, str], None], on_drop: Callable[[str], None]
    ) -> None:
        self._on_merge, self._on_drop = on_merge, on_drop
        self.entities = context.table(ENTITIES, MAX_ENTITIES, self._dropped)
        self._aliases = context.table(ALIASES, MAX_ALIASES)
        self._bearers: defaultdict[str, set[str]] = defaultdict(set)
        self._aliases_of: defaultdict[str, set[str]] = defaultdict(set)
        for entity_id, entity in self.entities.scan():
            self._index(entity_id, entity)
        for alias, entity_id in self._aliases.scan():
            self._aliases_of[entity_id].add(alias)
        self.directory = Directory(
            self._entity, self._alias, lambda name: sorted(self._bearers.get(name, ()))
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
            entity_id = self.directory.current(entity_id)
            entity = self._entity(entity_id) or Entity(named.type, time)
            first = not entity.mentions
            if not entity.type or (
                named.type == "person" and " " in named.name and entity.mentions <= named.mentions
            ):
                entity.type, first = named.type, True
            entity.relative = named.relative and (entity.relative or not entity.mentions)
            entity.mentions += named.mentions
            entity.time, entity.given = max(entity.time, time), entity.given or named.id is not None
            entity.initials = entity.initials or initials_of(named.name)
            if named.name in entity.forms or len(entity.forms) < MAX_FORMS:
                entity.forms[named.name] = entity.forms.get(named.name, 0) + 1
            self.entities[entity_id] = entity
            if first or entity.given:
                self._index(entity_id, entity)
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
                    self._dropped(entity_id, self.entities.pop(entity_id))

    def drop_if_alone(self, entities: list[Named], ids: list[str]) -> None:
        """Drop those of a document's entities that no other has mentioned."""
        for named, entity_id in zip(entities, ids, strict=True):
            if self._mentions(entity_id) <= named.mentions:
                self.uncount([named], [entity_id])

    def claim(self, text: str, time: int, *, by_surname: bool = True) -> str:
        """The entity that a correction names. One not seen yet is made, to wait for its mentions."""
        name = untitled(text)
        found = self.directory.typed(text)
        if found is None or (not by_surname and found not in (text, self.directory.by_name(name))):
            found = self.directory.by_name(name)
        entity = self._entity(found) or Entity("", time)
        entity.typed = entity.name or name
        self.entities[found] = entity
        return found

    def merge(self, entity_id: str, into: str) -> None:
        if entity_id == into:
            return
        if gone := self.entities.pop(entity_id, None):
            self._unindex(entity_id)
            kept = self.entities[into]
            kept.mentions, kept.time = kept.mentions + gone.mentions, max(kept.time, gone.time)
            kept.type, kept.typed = kept.type or gone.type, kept.typed or (gone.typed and kept.name)
            self.entities[into] = kept
            self._index(into, kept)
            self._on_merge(entity_id, into)
        for alias in (*sorted(self._aliases_of.pop(entity_id, ())), entity_id):
            if alias == entity_id or self._aliases.get(alias) == entity_id:
                self._set_alias(alias, into)

    def set_apart(self, name: str, entity_id: str, time: int) -> None:
        """From now on, this spelling is an entity of its own."""
        own = key_of(name)
        if own == entity_id:
            own = f"{own}-{stable_id(exact_key(name))[:4]}"
        self._aliases.pop(own, None)
        self._set_alias(exact_key(name), own)
        self.entities.setdefault(own, Entity("", time, typed=name))

    def drop_stale(self, now: int, half_life: float) -> None:
        for entity_id in self.entities:
            entity = self.entities[entity_id]
            if entity.typed:
                continue
            if now - entity.time < ENTITY_HALF_LIVES * half_life:
                break
            self._dropped(entity_id, self.entities.pop(entity_id))

    def _identify(self, named: Named) -> str:
        directory = self.directory
        if named.id is not None:
            return directory.current(named.id)
        found = directory.by_name(named.name)
        if " " in named.name or named.type not in ("person", "organization"):
            return found
        known = self._entity(found)
        if exact_key(named.name) in self._aliases or (known and known.typed):
            return found
        least = max(0 if named.type == "person" else WELL_KNOWN, known.mentions if known else 0)
        return directory.by_surname(key_of(named.name), least) or found

    def _adopt_short_name(self, entity_id: str, entity: Entity) -> None:
        """A person named in full takes over what was gathered under the bare surname."""
        short = key_of(entity_id) if entity.given else surname_of(entity_id)
        waiting = self._entity(short) if short != entity_id else None
        if not waiting or waiting.given or exact_key(waiting.name) in self._aliases:
            return
        if entity.given:
            is_meant = not waiting.mentions  # it is only what a correction called this id
        else:
            least = (
                waiting.mentions // ADOPTION
                if waiting.type in ("person", "")
                else max(WELL_KNOWN, waiting.mentions)
            )
            is_meant = self.directory.by_surname(short, least) == entity_id
        if is_meant:
            self.merge(short, entity_id)

    def _adopt_acronym(self, entity_id: str, acronym: str) -> None:
        short = key_of(acronym)
        if short not in self._aliases and exact_key(acronym) not in self._aliases:
            self.merge(short, entity_id)

    def _entity(self, entity_id: str) -> Entity | None:
        return self.entities[entity_id] if entity_id in self.entities else None  # noqa: SIM401 (a miss is slow)

    def _alias(self, key: str) -> str | None:
        return self._aliases[key] if key in self._aliases else None  # noqa: SIM401

    def _mentions(self, entity_id: str) -> int:
        entity = self._entity(entity_id)
        return entity.mentions if entity else 0

    def _set_alias(self, alias: str, entity_id: str) -> None:
        self._aliases[alias] = entity_id
        self._aliases_of[entity_id].add(alias)

    def _index(self, entity_id: str, entity: Entity) -> None:
        if entity.type == "person" and not entity.given and (surname := surname_of(entity_id)):
            self._bearers[surname].add(entity_id)
        else:
            self._unindex(entity_id)

    def _unindex(self, entity_id: str) -> None:
        if (surname := surname_of(entity_id)) in self._bearers:
            self._bearers[surname].discard(entity_id)
            if not self._bearers[surname]:
                del self._bearers[surname]

    def _dropped(self, entity_id: str, _: Entity) -> None:
        self._unindex(entity_id)
        for alias in self._aliases_of.pop(entity_id, ()):
            if self._aliases.get(alias) == entity_id:
                del self._aliases[alias]
        self._on_drop(entity_id)
