"""Decides whom a short name means, by the graph's rules and corrections, as each document arrives.

The graph is another agent's, and a watch cannot wait for it. The decision is stored with the document, so
that a search finds later what a watch found then.
"""

from collections import Counter

from msgspec.structs import replace

from agents.core.corrections import ListActors, MergeEntity, RenameEntity, SplitEntity
from agents.core.documents import Document
from agents.core.identity import stable_id
from agents.core.tables import Table
from agents.text.names import untitled
from agents.text.query.actors import ACTORS, Actor, name_id
from stream.agent import Context

REMEMBERED = 5_000  # articles
DOMINANCE = 3  # a short name goes to a bearer who is mentioned this many times as often as all the others
WELL_KNOWN = 50  # mentions, after which a surname is a person even where it was read as an organization

NameCorrection = MergeEntity | SplitEntity | RenameEntity | ListActors
Use = tuple[int, int, int]  # the ids of a short name and of its bearer, and a number of mentions
NAME_USES: Table[list[Use]] = Table("stories.name-uses", list[Use], cached=0)  # by a hash of the article
ENTITY_ALIASES: Table[list[int]] = Table("stories.entity-aliases", list[int])  # all of one actor's ids


class ActorNames:
    def __init__(self, context: Context) -> None:
        self.aliases = context.table(ENTITY_ALIASES)
        self._uses = context.table(NAME_USES, REMEMBERED, lambda _, uses: self._count(uses, -1))
        self._bearers: dict[int, Counter[int]] = {}
        for _, uses in self._uses.scan():
            self._count(uses, 1)

    def linked(self, document: Document) -> Document:
        """The document, with the other names that each of its actors goes by."""
        if not (actors := ACTORS.of(document)):
            return document
        if document.kind == "article" and (key := stable_id(document.ref.key)) not in self._uses:
            uses = [(a.short, a.ids[0], len(a.mentions)) for a in actors if a.short and not _may_be_short(a)]
            self._count(uses, 1)
            self._uses[key] = uses
        actors = [replace(actor, ids=actor.ids + self._other_names(actor)) for actor in actors]
        return replace(document, features=document.features | ACTORS.pack(actors))

    def correct(self, correction: NameCorrection) -> None:
        match correction:
            case MergeEntity():
                self._set_alias(correction.entity, correction.into, correction.merged)
            case SplitEntity():
                self._set_alias(correction.name, correction.entity, not correction.split)
            case RenameEntity(name=name) if name:
                self._set_alias(name, correction.entity, True)
            case ListActors():
                for actor in correction.actors:
                    for alias in actor.aliases:
                        self._set_alias(alias, actor.name, correction.listed)

    def _set_alias(self, alias: str, actor: str, is_alias: bool) -> None:
        if is_alias:
            own, into = (name_id(untitled(name)) for name in (alias, actor))
            ids = own, self._bearer(into) or into
            groups = [sorted({same for id in ids for same in self.aliases.get(str(id), [id])})]
        else:
            own = name_id(alias if str(name_id(alias)) in self.aliases else untitled(alias))
            groups = [[id for id in self.aliases.get(str(own), ()) if id != own], [own]]
        self.aliases.update((str(id), group) for group in groups for id in group)

    def _other_names(self, actor: Actor) -> list[int]:
        own, short = actor.ids[0], actor.short
        if not short or str(short) in self.aliases:  # a user has said whom it means
            return []
        if own != short:
            return [short] if self._bearer(short) == own else []
        if actor.bearers:
            return [max(actor.bearers, key=self._bearers.get(short, Counter()).__getitem__)]
        bearer = self._bearer(short, 0 if _may_be_short(actor) else WELL_KNOWN)
        return [bearer] if bearer and actor.type != "place" else []

    def _bearer(self, short: int, least: int = 0) -> int | None:
        """Who bears a short name, unless a body or place of just that name is mentioned more."""
        counts = Counter(self._bearers.get(short))
        namesake = counts.pop(short, 0)
        for bearer, mentions in counts.most_common(1):
            if mentions >= max(least, namesake, DOMINANCE * (counts.total() - mentions)):
                return bearer
        return None

    def _count(self, uses: list[Use], sign: int) -> None:
        for short, bearer, mentions in uses:
            counts = self._bearers.setdefault(short, Counter())
            counts[bearer] += sign * mentions
            if not counts[bearer]:
                del counts[bearer]
            if not counts:
                del self._bearers[short]


def _may_be_short(actor: Actor) -> bool:
    """Whether its name is a bare surname or acronym, and so says nothing of who bears it."""
    return actor.short == actor.ids[0] and actor.type in ("person", "acronym")
