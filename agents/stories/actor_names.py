"""Decides whom a name means, by the graph's rules and corrections, as each document arrives.

The graph is another agent's, and a watch cannot wait for it. The decision on a short name is stored with the
document, so that a search finds later what a watch found then.
"""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from agents.core.corrections import ListActors, MergeEntity, RenameEntity, SplitEntity
from agents.core.documents import Document
from agents.core.events import OldNameCorrections
from agents.core.identity import stable_id
from agents.core.storage import Storage
from agents.core.tables import Table
from agents.core.topics import ACCEPTED
from agents.stories.aliases import USER_LINKS, Aliases
from agents.stories.name_variants import NameVariants
from agents.text.names import WELL_KNOWN, dominant, untitled
from agents.text.query.actors import ACTORS, Actor, name_id, short_id
from stream.codec import encode
from stream.topics import Input
from stream.view import View

REMEMBERED = 5_000  # articles

NameCorrection = MergeEntity | SplitEntity | RenameEntity | ListActors | OldNameCorrections
Use = tuple[int, int, int]  # the ids of a short name and of its bearer, and a number of mentions
# By a hash of the article. Each row is needed again when it is evicted, so all are cached.
NAME_USES: Table[list[Use]] = Table("stories.name-uses", list[Use], cached=REMEMBERED)


class ActorNames:
    def __init__(self, storage: Storage, on_change: Callable[[str], None]) -> None:
        self.aliases, self.variants = Aliases(storage.context, on_change), NameVariants(storage)
        self._uses = storage.context.table(NAME_USES, REMEMBERED, lambda _, uses: self._count(uses, -1))
        self._bearers: dict[int, dict[int, int]] = {}  # mentions, by short name and bearer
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
            for name, variant in self.variants.add(document, [a.spelling for a in actors if a.spelling]):
                self.aliases.learn(name, variant)
        actors = [replace(a, ids=a.ids + self._other_names(a), spelling=None) for a in actors]
        return replace(document, features=document.features | ACTORS.pack(actors))

    def correct(self, correction: NameCorrection) -> None:
        aliases = self.aliases
        match correction:
            case MergeEntity(entity=name, into=into, merged=merged):
                (aliases.merge if merged else aliases.unmerge)(_id(name), self._meant(into))
            case SplitEntity(entity=entity, name=name, split=True):
                aliases.split(self._as_written(name), self._meant(entity))
            case SplitEntity(entity=entity, name=name):
                own = self._as_written(name)  # a short name is decided afresh for each document
                aliases.rejoin(own, None if self._bearer(own) else self._meant(entity))
            case RenameEntity(entity=entity, name=name):
                aliases.rename(self._meant(entity), _id(name) if name else None)
            case ListActors(actors=actors, listed=listed):
                for actor in actors:
                    for alias in actor.aliases:
                        (aliases.merge if listed else aliases.unmerge)(_id(alias), _id(actor.name))
            case OldNameCorrections(corrections=corrections):
                for each in corrections:
                    if aliases.given(_corrected(each)) is None:
                        self.correct(each)

    def _meant(self, name: str) -> int:
        return _id(name) if self.aliases.given(_id(name)) else self._bearer(_id(name)) or _id(name)

    def _as_written(self, name: str) -> int:
        return name_id(name) if self.aliases.given(name_id(name)) else _id(name)

    def _other_names(self, actor: Actor) -> list[int]:
        own, short, root = actor.ids[0], actor.short, self.aliases.root
        if not short or self.aliases.given(short):  # a user has said whom it means
            return []
        if own != short:
            bearer = self._bearer(short)
            return [short_id(short)] if bearer and (bearer == own or root(bearer) == root(own)) else []
        if actor.bearers:
            mentions = self._bearers.get(short, {})
            return [max(actor.bearers, key=lambda bearer: mentions.get(bearer, 0))]
        bearer = actor.type != "place" and self._bearer(short, 0 if _may_be_short(actor) else WELL_KNOWN)
        return [bearer] if bearer else []

    def _bearer(self, short: int, least: int = 0) -> int | None:
        """Who bears a short name, unless a body or place of just that name is mentioned more."""
        names, root = self._bearers.get(short, {}), self.aliases.root
        if len(names) == 1:  # as most are
            [(name, mentions)] = names.items()
            return name if name != short and mentions >= least else None
        if not (roots := {name: root(name) for name in names if name != short}):
            return None
        counts = dict.fromkeys(roots.values(), 0)
        for name, its_root in roots.items():
            counts[its_root] += names[name]
        if (best := dominant(counts)) is None or counts[best] < max(least, names.get(short, 0)):
            return None
        # A name that the news uses, and not the one that it was merged into, since a merge may be undone.
        return max([(names[name], name) for name, its_root in roots.items() if its_root == best])[1]

    def _count(self, uses: list[Use], sign: int) -> None:
        for short, bearer, mentions in uses:
            counts = self._bearers.setdefault(short, {})
            if total := counts.pop(bearer, 0) + sign * mentions:
                counts[bearer] = total
            elif not counts:
                del self._bearers[short]


def _may_be_short(actor: Actor) -> bool:
    """Whether its name is a bare surname or acronym, and so says nothing of who bears it."""
    return actor.short == actor.ids[0] and actor.type in ("person", "acronym")


def old_corrections_due(corrections: Iterable[MergeEntity | SplitEntity], view: View) -> list[Input]:
    """The record that brings those of the graph's corrections that stories has not had."""
    new = [each for each in corrections if view.get(USER_LINKS, str(_corrected(each))) is None]
    return [Input(ACCEPTED.name, encode(OldNameCorrections(new)))] if new else []


def _corrected(correction: MergeEntity | SplitEntity) -> int:
    return _id(correction.entity if isinstance(correction, MergeEntity) else correction.name)


def _id(name: str) -> int:
    return name_id(untitled(name))
