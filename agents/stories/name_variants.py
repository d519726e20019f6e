"""Finds the spellings of one name among the latest articles, by the graph's own test."""

from collections import Counter
from collections.abc import Iterator

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.storage import Storage
from agents.core.tables import Table
from agents.text.names import initials_of, key_of
from agents.text.query.actors import Spelling
from agents.text.variants import MAX_COMPARED, MAX_CONTEXT, is_due, same_person

ARTICLES = 5_000  # their spellings are in memory anyway, so caching their rows spares a read at each eviction
RECENT_USES = 20  # of a name, which show the company that it keeps
SPELLINGS_SEEN: Table[list[Spelling]] = Table(
    "stories.spellings-seen",
    list[Spelling],
    cached=ARTICLES,
    per="document",
    keep=ARTICLES,
    backfill_first=False,
)


class _Person:
    """What a name's latest uses show. Most comparisons end at the context, so the forms are counted late."""

    __slots__ = ("_names", "context", "documents", "initials")

    def __init__(self, uses: list[Spelling]) -> None:
        recent = uses[-RECENT_USES:]
        self._names, self.documents = [use.name for use in recent], len(uses)
        self.initials = next(filter(None, map(initials_of, self._names)), "")
        context = Counter(" ".join([use.context for use in recent]).split())
        self.context = {
            word: context[word]
            for word in sorted(context, key=context.__getitem__, reverse=True)[:MAX_CONTEXT]
        }

    @property
    def forms(self) -> Counter[str]:
        return Counter(self._names)

    @property
    def name(self) -> str:
        return max(self._names, key=self._names.count)


class NameVariants:
    def __init__(self, storage: Storage) -> None:
        self._rows = storage.table(SPELLINGS_SEEN, lambda _, spellings, cause: self._uncount(spellings))
        self._uses: dict[int, dict[int, list[Spelling]]] = {}  # by signature and id, the oldest first
        self._people: dict[tuple[int, int], _Person] = {}  # what those uses show, kept until they change
        for _, spellings in self._rows.scan():
            self._count(spellings)

    def add(self, document: Document, spellings: list[Spelling]) -> Iterator[tuple[int, int]]:
        """Count an article's names. Gives the ids of each that has a variant, and of that variant."""
        if not spellings or document.ref.key in self._rows:
            return
        self._count(spellings)
        self._rows[document.ref.key] = spellings
        for spelling in spellings:
            like, own = self._uses.get(spelling.signature, {}), spelling.id
            if len(like) > 1 and own in like and is_due(len(like[own])):
                others = [(-len(uses), key_of(uses[0].name), id) for id, uses in like.items() if id != own]
                for _, key, other in sorted(others)[:MAX_COMPARED]:
                    if not spelling.is_person or self._is_one_person(spelling, key, other):
                        yield own, other
                        break

    def forget(self, what: Forget) -> None:
        self._rows.remove(what, "forgotten")

    def _is_one_person(self, spelling: Spelling, other_key: str, other: int) -> bool:
        first, second = self._person(spelling.signature, spelling.id), self._person(spelling.signature, other)
        return same_person(key_of(spelling.name), first, other_key, second)

    def _person(self, signature: int, id: int) -> _Person:
        if (signature, id) not in self._people:
            self._people[signature, id] = _Person(self._uses[signature][id])
        return self._people[signature, id]

    def _count(self, spellings: list[Spelling]) -> None:
        for spelling in spellings:
            self._uses.setdefault(spelling.signature, {}).setdefault(spelling.id, []).append(spelling)
            self._people.pop((spelling.signature, spelling.id), None)

    def _uncount(self, spellings: list[Spelling]) -> None:
        for spelling in spellings:
            like = self._uses[spelling.signature]
            self._people.pop((spelling.signature, spelling.id), None)
            like[spelling.id].remove(spelling)
            if not like[spelling.id]:
                del like[spelling.id]
            if not like:
                del self._uses[spelling.signature]
