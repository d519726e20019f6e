"""The names that are one actor's, because a user said so or because they are spellings of one name.

As in the graph, each alias leads to one other name, so that a merge can be undone alone.
"""

from collections.abc import Callable, MutableMapping

from agents.core.tables import Table
from stream.agent import Context

MAX_LEARNED = 100_000
UNDONE = 0
ENTITY_ALIASES: Table[list[int]] = Table("stories.entity-aliases", list[int])  # all of one actor's ids
# Under a name's id: that of the name it was merged into, its own if it was split off, or `UNDONE`.
USER_LINKS: Table[int] = Table("stories.name-links", int)
LEARNED_LINKS: Table[int] = Table("stories.learned-name-links", int)


class Aliases:
    """`on_change` is told each key of `groups` whose row changes."""

    def __init__(self, context: Context, on_change: Callable[[str], None]) -> None:
        self.groups, self._on_change = context.table(ENTITY_ALIASES), on_change
        self._given = context.table(USER_LINKS)
        self._learned = context.table(LEARNED_LINKS, MAX_LEARNED, lambda key, _: self._regroup(int(key)))
        self._roots: dict[int, int] = {}  # of the names in `groups`, each once it has been asked for

    def hops(self, name: int) -> list[int]:
        """The name, and then each that it leads to."""
        found = [name]
        while (
            into := self._given.get(key := str(found[-1])) or self._learned.get(key)
        ) and into not in found:
            found.append(into)
        return found

    def root(self, name: int) -> int:
        if name not in self._roots and str(name) in self.groups:
            self._roots[name] = self.hops(name)[-1]
        return self._roots.get(name, name)

    def given(self, name: int) -> int | None:
        """What a user has said of a name, as in `USER_LINKS`."""
        return self._given.get(str(name))

    def merge(self, name: int, into: int) -> None:
        if (name := self.root(name)) != (into := self.root(into)):
            self._link(self._given, name, into)

    def unmerge(self, name: int, into: int) -> None:
        wanted = self.hops(into)
        merged = (hop for hop in self.hops(name) if self.given(hop) in wanted and hop not in wanted)
        if (found := next(merged, None)) is not None:
            self._link(self._given, found, UNDONE)

    def split(self, name: int, entity: int) -> None:
        """The link between the two may lead either way."""
        hops = self.hops(entity)
        if name in hops[1:]:
            name_of_entity = hops[hops.index(name) - 1]
            self._link(self._given, name_of_entity, name_of_entity)
        self._link(self._given, name, name)

    def rejoin(self, name: int, entity: int | None) -> None:
        if self.given(name) == name:
            self._link(self._given, name, UNDONE)
            if entity:
                self.learn(name, entity, despite_splits=True)

    def learn(self, name: int, into: int, *, despite_splits: bool = False) -> None:
        name, into = self.root(name), self.root(into)
        if name != into and (despite_splits or not (self.given(name) or self.given(into))):
            self._link(self._given if self.given(name) else self._learned, name, into)

    def rename(self, entity: int, name: int | None) -> None:
        """The name that a user chooses is an alias, until they choose another."""
        key = f"name of {self.root(entity)}"
        if old := self._given.pop(key, None):
            self.unmerge(old, entity)
        if name and self.root(name) != self.root(entity):
            self._given[key] = name
            self.merge(name, entity)

    def _link(self, links: MutableMapping[str, int], name: int, into: int) -> None:
        self._learned.pop(str(name), None)
        links[str(name)] = into
        self._regroup(name, into or name)

    def _regroup(self, *names: int) -> None:
        groups: dict[int, list[int]] = {}
        for name in sorted({same for each in names for same in self.groups.get(str(each), [each])}):
            self._roots.pop(name, None)
            groups.setdefault(self.hops(name)[-1], []).append(name)
        for group in groups.values():
            for key in map(str, group):
                if group[1:]:
                    self.groups[key] = group
                else:
                    self.groups.pop(key, None)
                self._on_change(key)
