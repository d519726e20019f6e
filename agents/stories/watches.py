"""Matches documents against the watches, and counts what each has matched."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from agents.core.storage import Storage
from agents.core.stories import DocumentRow
from agents.core.tables import Table
from agents.core.watches import StandingQuery, WatchMatch
from agents.stories.actor_names import ActorNames
from agents.stories.spellings import Spellings
from agents.stories.tables import WATCHES
from agents.text.query.actors import with_aliases
from agents.text.query.fields import DocumentFields
from agents.text.query.index import WatchIndex
from agents.text.query.matching import match_of


class WatchCounts(Struct, omit_defaults=True):
    """Each document counts once, as it was when the watch first saw it."""

    about: int = 0  # articles, without reprints
    passing: int = 0
    reprints: int = 0
    tweets: int = 0
    latest: int = 0


COUNTS: Table[WatchCounts] = Table("stories.watch-counts", WatchCounts, cached=4096)


class Watches:
    def __init__(self, storage: Storage) -> None:
        context = storage.context
        self.rows, self.counts = context.table(WATCHES), context.table(COUNTS)
        self.names = ActorNames(storage, self._name_changed)
        self.spellings = Spellings(context, self._name_changed)
        self._watched_names: set[str] = set()
        self._built: WatchIndex | None = None

    def set(self, name: str, watch: StandingQuery | None) -> None:
        before = self.rows.pop(name, None)
        self._index.remove(name)
        if not (before and watch and before.query == watch.query):
            self.counts.pop(name, None)
        if watch:
            self.rows[name] = watch
            self._index.add(self._with_aliases(watch))

    def matches(self, row: DocumentRow, among: Collection[str] | None = None) -> list[WatchMatch]:
        if not self._index.watches:
            return []
        text = DocumentFields(row.document, row.boilerplate)
        return [match_of(watch, text) for watch in self._index.matching(text, among)]

    def topic(self, story: str, matches: list[WatchMatch]) -> WatchMatch | None:
        """The watch whose id is the story's, whether or not the document matches it."""
        if not (watch := self._index.watches.get(story)):
            return None
        found = next((match for match in matches if match.id == story), None)
        return found or WatchMatch(id=story, terms=watch.terms, needed=watch.needed, prominence=0)

    def count(self, row: DocumentRow, matches: list[WatchMatch]) -> None:
        for match in matches:
            counts = self.counts.get(match.id) or WatchCounts()
            if row.document.kind == "tweet":
                counts.tweets += 1
            elif row.duplicate_of:
                counts.reprints += 1
            else:
                counts.about += match.about
                counts.passing += not match.about
            counts.latest = max(counts.latest, row.document.time)
            self.counts[match.id] = counts

    @property
    def _index(self) -> WatchIndex:
        if self._built is None:
            self._built = WatchIndex(self._with_aliases(watch) for _, watch in self.rows.scan())
        return self._built

    def _with_aliases(self, watch: StandingQuery) -> StandingQuery:
        return replace(watch, tree=with_aliases(watch.tree, self._other_names))

    def _other_names(self, key: str) -> list[int]:
        self._watched_names.add(key)
        return [*self.names.aliases.groups.get(key, ()), *self.spellings.rows.get(key, ())]

    def _name_changed(self, key: str) -> None:
        if key in self._watched_names:
            self._built = None
