"""Finds the spellings of one name among the latest articles, by the graph's own test."""

from collections import Counter
from collections.abc import Iterator

from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.storage import Storage
from agents.core.tables import Table
from agents.text.names import initials_of, key_of
from agents.text.query.actors import Spelling, name_id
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
        self._uses: dict[int, dict[str, list[Spelling]]] = {}  # by signature and key, the oldest first
        self._people: dict[tuple[int, str], _Person] = {}  # what those uses show, kept until they change
        for _, spellings in self._rows.scan():
            self._count(spellings)

    def add(self, document: Document, spellings: list[Spelling]) -> Iterator[tuple[int, int]]:
        """Count an article's names. Gives the ids of each that has a variant, and of that variant."""
        if not spellings or document.ref.key in self._rows:
            return
        self._count(spellings)
        self._rows[document.ref.key] = spellings
        for spelling in spellings:
            like = self._uses.get(spelling.signature, {})
            if len(like) > 1 and (key := key_of(spelling.name)) in like and is_due(len(like[key])):
                others = sorted(like.keys() - {key}, key=lambda other: (-len(like[other]), other))
                for other in others[:MAX_COMPARED]:
                    if not spelling.is_person or self._is_one_person(spelling.signature, key, other):
                        yield name_id(spelling.name), name_id(like[other][0].name)
                        break

    def forget(self, what: Forget) -> None:
        self._rows.remove(what, "forgotten")

    def _is_one_person(self, signature: int, first: str, second: str) -> bool:
        for key in (first, second):
            if (signature, key) not in self._people:
                self._people[signature, key] = _Person(self._uses[signature][key])
        return same_person(first, self._people[signature, first], second, self._people[signature, second])

    def _count(self, spellings: list[Spelling]) -> None:
        for spelling in spellings:
            like, key = self._uses.setdefault(spelling.signature, {}), key_of(spelling.name)
            like.setdefault(key, []).append(spelling)
            self._people.pop((spelling.signature, key), None)

    def _uncount(self, spellings: list[Spelling]) -> None:
        for spelling in spellings:
            like, key = self._uses[spelling.signature], key_of(spelling.name)
            self._people.pop((spelling.signature, key), None)
            like[key].remove(spelling)
            if not like[key]:
                del like[key]
            if not like:
                del self._uses[spelling.signature]
