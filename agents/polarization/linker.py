"""Entity linking across documents: counts mentions, and merges the names of one entity."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from agents.core.identity import stable_id
from agents.core.storage import Storage
from agents.polarization.entity import INDEPENDENT, Entity
from agents.polarization.resolver import NameResolver, exact_key
from agents.polarization.tables import (
    ALIASES,
    ENTITIES,
    LEARNED_ALIASES,
    MERGED,
    PROMINENT,
    PROMINENT_FROM,
    grouped_by,
    owner,
)
from agents.text.gazetteer import gazetteer
from agents.text.mentions import Named
from agents.text.name_words import INSTITUTIONS
from agents.text.names import WELL_KNOWN, dominant, is_surname, key_of, surname_of, untitled
from agents.text.short_names import acronyms, without_country
from agents.text.variants import MAX_COMPARED, context_of, is_due, is_given_name, same_person, signature

ENTITY_HALF_LIVES = 10  # by when even the heaviest edge has faded
ADOPTION = 5  # a name in full takes over a shorter one that is used alone up to this many times as often
HOME = 1.5  # the news is about a country that it mentions this many times as often as any other


class EntityLinker:
    """Gives each entity one id. `on_merge` is told when one id is replaced by another."""

    def __init__(self, storage: Storage, on_merge: Callable[[str, str], None]) -> None:
        self._storage, self._on_merge = storage, on_merge
        self.departed: list[str] = []  # the ids that were merged away or deleted; the agent clears it
        self.entities, self._aliases = storage.table(ENTITIES, self._deleted), storage.table(ALIASES)
        self._entity, self._learned = self.entities.get, storage.table(LEARNED_ALIASES)
        self._merged, self._prominent = storage.table(MERGED), storage.table(PROMINENT)
        if not self._prominent:  # release 0.1.0 did not list them
            for entity_id, entity in self.entities.scan():
                self._list_if_prominent(entity_id, entity)
        self.resolver = NameResolver(
            self._entity, lambda key: self._aliases.get(key) or self._learned.get(key), self._group
        )

    def name(self, entity_id: str) -> str:
        entity = self._entity(entity_id)
        return entity.name if entity else entity_id

    def identify(self, entities: list[Named], contexts: list[list[str]] | None = None) -> list[str]:
        """The ids of a document's entities. It changes nothing."""
        contexts = contexts or context_of(entities)
        ids = [self._identify(named, context) for named, context in zip(entities, contexts, strict=True)]
        for i, named in enumerate(entities):
            known = named.famous and ids[i] != key_of(named.name)
            if named.bearers and not known and not self._is_named_by_user(named.name):
                ids[i] = max((ids[bearer] for bearer in named.bearers), key=self._mentions)
            elif named.type == "person" and " " not in named.name and named.id is None and not named.bearers:
                ids[i] = self._by_first_name(named.name, ids[i], entities, ids) or ids[i]
        return ids

    def count(self, entities: list[Named], time: int, voice: str) -> list[str]:
        """Count a document's entities, and return their ids."""
        contexts = context_of(entities)
        ids, departed = self.identify(entities, contexts), len(self.departed)
        for named, entity_id, context in zip(entities, ids, contexts, strict=True):
            if len(self.departed) > departed:  # counting this document has merged some
                entity_id = self.resolver.current(entity_id)
            known = self._entity(entity_id)
            entity, before = known or Entity(named.type, time), known and grouped_by(known)
            entity.count(named, voice, context, 1)
            entity.time = max(entity.time, time)
            if before == grouped_by(entity):
                self.entities.rewrite(entity_id, entity)
            else:
                self.entities[entity_id] = entity
            self._list_if_prominent(entity_id, entity)
            if is_due(entity.documents):
                self._join_variants(entity_id, entity)
            if (
                entity.given or (entity.type == "person" and "-" in entity_id)
            ) and entity_id in self.entities:
                self._adopt_surname(entity_id, entity)
            for key in (*named.short, key_of(named.name)):
                if (key == entity_id or key in named.short) and self.entities.has(f"short {key}"):
                    self._settle_short_name(key)
        return (
            [self.resolver.current(entity_id) for entity_id in ids] if len(self.departed) > departed else ids
        )

    def uncount(self, entities: list[Named], ids: list[str], voice: str, *, only_alone: bool = False) -> None:
        """With `only_alone`, this drops just the entities that no other document has mentioned."""
        contexts: list[list[str]] = []
        for at, (named, entity_id) in enumerate(zip(entities, ids, strict=True)):
            if (entity := self._entity(entity_id)) and not (only_alone and entity.mentions > named.mentions):
                contexts = contexts or context_of(entities)
                entity.count(named, voice, contexts[at], -1)
                for key in (*named.short, key_of(named.name)):
                    if self._learned.get(key) == entity_id and not entity.has_key(key):
                        del self._learned[key]
                if entity.typed or (entity.mentions and entity.forms):
                    self.entities[entity_id] = entity
                else:
                    self.entities.drop(entity_id, "forgotten")

    def claim(self, text: str, time: int, *, by_surname: bool = True) -> str:
        """The id of the entity that a correction names. It is created if it has not been seen yet."""
        name = untitled(text)
        found = self.resolver.typed(text)
        if found is None or (not by_surname and found not in (text, self.resolver.by_name(name))):
            found = self.resolver.by_name(name)
        entity = self._entity(found) or Entity("", time)
        entity.typed = entity.typed if entity.chosen_name else entity.name or name
        self.entities[found] = entity
        return found

    def merge(self, entity_id: str, into: str, *, learned: bool = False) -> None:
        """A user's merge leaves the first one's aliases as they are, so that it can be undone."""
        if entity_id == into:
            return
        (self._learned if learned else self._aliases)[entity_id] = into
        for aliases in (self._aliases, self._learned) if learned else ():
            for alias in sorted(aliases.owned_by(owner(entity_id))):
                aliases[alias] = into
        if gone := self.entities.pop(entity_id, None):
            kept = self.entities[into]
            if not learned:
                self._merged[entity_id] = gone.as_corrected()
                gone.chosen_name, gone.chosen_type = "", ""
                if kept.types:  # the type of the one that stays is not put to the vote
                    gone.types = {max(kept.types, key=kept.types.__getitem__): sum(gone.types.values())}
            kept.absorb(gone)
            self.entities[into] = kept
            self._prominent.discard(entity_id)
            self._list_if_prominent(into, kept)
            self.departed.append(entity_id)
            self._on_merge(entity_id, into)

    def is_merged_by_user(self, entity_id: str) -> bool:
        return entity_id in self._merged

    def merged_as(self, name: str, into: str) -> str | None:
        """The id that an entity had before a user merged it into this other one."""
        hops, wanted = self._hops(name), self._hops(into)
        if not self._entity(wanted[-1]):
            wanted = [self.resolver.typed(into) or ""]
        return next((a for a, b in pairwise(hops) if a in self._aliases and b in wanted), None)

    def unmerge(self, entity_id: str, time: int) -> None:
        del self._aliases[entity_id]
        self.entities[entity_id] = self._merged.get(entity_id) or Entity("", time)
        self._merged.discard(entity_id)

    def choose(self, entity_id: str, *, name: str | None = None, kind: str | None = None) -> None:
        """Fix an entity's name or type. An empty one leaves it to the news again."""
        entity = self.entities[entity_id]
        if name is not None:
            old, new = key_of(entity.chosen_name), key_of(name)
            if self._learned.get(old) == entity_id and not entity.has_key(old):
                del self._learned[old]
            if name and self.resolver.current(new) == new and not self._entity(new):
                self._learned[new] = entity_id
            entity.chosen_name = name
        if kind is not None:
            entity.chosen_type = kind.lower().replace("organisation", "organization")
            entity.choose_type()
        self.entities[entity_id] = entity

    def rejoin(self, name: str, entity: str) -> None:
        """Undo `set_apart`, once the documents that use the name have been taken back."""
        if (own := self._aliases.pop(exact_key(name), None)) is None:
            return
        into, apart = self.resolver.typed(entity), self._entity(own)
        if apart and into and into != own:
            self.merge(own, into, learned=True)
        elif apart and not apart.mentions:
            self.entities.drop(own, "expired")

    def set_apart(self, name: str, entity_id: str, time: int) -> None:
        """From now on, this spelling is an entity of its own."""
        own = key_of(name)
        if own == entity_id:
            own = f"{own}-{stable_id(exact_key(name))[:4]}"
        self._aliases.discard(own)
        self._learned.discard(own)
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

    def _list_if_prominent(self, entity_id: str, entity: Entity) -> None:
        if entity.mentions >= PROMINENT_FROM and entity_id not in self._prominent:
            self._prominent[entity_id] = True

    def _identify(self, named: Named, context: list[str]) -> str:
        resolver = self.resolver
        if named.id is not None:
            return resolver.current(named.id)
        found = resolver.by_name(named.name)
        if not is_surname(named.name) or named.type in ("nationality", "religion"):
            return found
        known, key = self._entity(found), key_of(named.name)
        if self._is_named_by_user(named.name) or (known and known.typed and found == key):
            return found
        if found != key:  # the linker's own alias gives way to a bearer who fits the context better
            is_person = named.type == "person" and known and not known.short.get(key)
            return (is_person and resolver.by_surname(key, 0, context)) or found
        if named.type == "person":
            return resolver.by_surname(key, known.mentions if known else 0, context) or found
        if not self.entities.has(found):
            return found
        bearer = resolver.by_surname(found, max(WELL_KNOWN, known.mentions if known else 0), context)
        if not bearer or named.name in gazetteer().countries:
            return found
        return bearer if named.type == "organization" or self.entities[bearer].fit(context) > 0 else found

    def _by_first_name(self, name: str, usual: str, entities: list[Named], ids: list[str]) -> str | None:
        """The document's one person with this first name, unless the word's usual bearer is better known."""
        start, named = f"{name} ", zip(entities, ids, strict=True)
        people = {found for other, found in named if other.name.startswith(start) and other.type == "person"}
        if len(people) != 1 or self._is_named_by_user(name):
            return None
        return person if self._mentions(person := people.pop()) >= self._mentions(usual) else None

    def _adopt_surname(self, entity_id: str, entity: Entity) -> None:
        """Merge the entity of a bare surname into the person whom it most likely means."""
        for short in (key_of(entity_id),) if entity.given else _surnames(entity_id):
            waiting = self._entity(short) if short != entity_id else None
            if (
                not waiting
                or waiting.given
                or not (entity.given or is_surname(waiting.name))
                or self._is_set_apart(waiting)
            ):
                continue
            if entity.given:
                is_meant = not waiting.mentions  # only a correction has used this name
            elif waiting.type in ("person", ""):
                is_meant = self.resolver.by_surname(short, waiting.mentions // ADOPTION) == entity_id
            else:
                least = max(WELL_KNOWN, waiting.mentions * (ADOPTION if waiting.type == "place" else 1))
                is_meant = self.resolver.by_surname(short, least) == entity_id
            if is_meant and (entity.given or waiting.name not in gazetteer().countries):
                self.merge(short, entity_id, learned=True)

    def _settle_short_name(self, key: str) -> None:
        """A short name that stands alone means the entity whose name documents mostly shorten to it."""
        claims = {claimant: self.entities[claimant].short[key] for claimant in self._group(f"short {key}")}
        best, alone, holder = max(claims, key=claims.__getitem__), self._entity(key), self._learned.get(key)
        entity = self.entities[best]
        if key in self._aliases or best == key or (alone and (alone.given or self._is_set_apart(alone))):
            return
        if not dominant(claims):
            return
        is_agreed, uses = len(entity.voices.get(key, ())) >= INDEPENDENT, alone.documents if alone else 0
        if holder:
            if holder != best and holder in claims and is_agreed:
                self._learned[key] = best
            return
        if key.replace("-", "").upper() in acronyms(entity.name, entity.type == "person"):
            # Few names share four initials, and many share two.
            is_usual = len(key) > 3 or uses <= 3 * ADOPTION * claims[best]
            is_meant = (is_agreed and is_usual) or (len(key) > 2 and uses < INDEPENDENT)
        elif entity.type == "person":
            is_meant = is_agreed and 0 < uses <= claims[best] and not is_given_name(key)
        else:
            most = claims[best] * (2 if alone and alone.type == "place" else ADOPTION)
            is_meant = is_agreed and (key.count("-") > 1 or (claims[best] > INDEPENDENT and 0 < uses <= most))
        if is_meant:
            self.merge(key, best, learned=True)

    def _join_variants(self, entity_id: str, entity: Entity) -> None:
        """Merge two spellings of one name, keeping the id of the better known."""
        if entity.given or self._is_set_apart(entity):
            return
        like = self._group(f"like {signature(entity_id, entity.type)}")[:MAX_COMPARED]
        others = [other for other in like if other != entity_id]
        if entity.type == "person":
            others = [
                other for other in others if same_person(entity_id, entity, other, self.entities[other])
            ]
        elif not others and entity.type == "organization":
            others = self._at_home(entity)
        if other := max(others, key=self._mentions, default=None):
            known = self.entities[other]
            is_fixed = known.given or self._is_set_apart(known) or (known.typed and entity.typed)
            if not is_fixed and entity.name not in gazetteer().countries:
                self.merge(*sorted((entity_id, other), key=self._mentions), learned=True)

    def _at_home(self, entity: Entity) -> list[str]:
        """The plain "Navy" for "Kenyan Navy", if the news is mostly about that country."""
        country, rest = without_country(entity.name)
        if not country or rest.endswith("Party") or INSTITUTIONS.isdisjoint(rest.lower().split()):
            return []
        known = self._entity(plain := self.resolver.by_name(rest))
        if not known or known is entity or known.type != "organization":
            return []
        if any(without_country(form)[0] not in ("", country) for form in known.forms):
            return []
        others = [self._mentions(other) for other in self._group("country") if other != key_of(country)]
        return [plain] if self._mentions(key_of(country)) >= HOME * max(others, default=0) else []

    def _hops(self, text: str) -> list[str]:
        """From an id or a name, through each merge, to the entity's id now."""
        keys = (text, self._aliases.get(exact_key(text)), key_of(untitled(text)))
        found = [self.resolver.hops(key) for key in keys if key]
        return next((hops for hops in found if self._entity(hops[-1])), found[-1])

    def _is_named_by_user(self, name: str) -> bool:
        return exact_key(name) in self._aliases or key_of(name) in self._merged

    def _is_set_apart(self, entity: Entity) -> bool:
        return bool(entity.typed) and exact_key(entity.typed) in self._aliases

    def _group(self, label: str) -> list[str]:
        return sorted(self.entities.group(label))

    def _mentions(self, entity_id: str) -> int:
        entity = self._entity(entity_id)
        return entity.mentions if entity else 0

    def _deleted(self, entity_id: str, *_: object) -> None:
        self._storage.expire(owner(entity_id))
        self.departed.append(entity_id)


@lru_cache(maxsize=50_000)
def _surnames(key: str) -> tuple[str, ...]:
    """Such as "dyk" and "van-dyk"."""
    return tuple(sorted({surname_of(key), "-".join(key.split("-")[-2:])} - {key}))
