"""Finds the spellings of one name among the latest articles, by the graph's own test."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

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


class _Person(NamedTuple):
    name: str
    initials: str
    documents: int
    forms: dict[str, int]
    context: dict[str, int]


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
            like, key = self._uses.get(spelling.signature, {}), key_of(spelling.name)
            if len(like) > 1 and key in like and is_due(len(like[key])):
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
                self._people[signature, key] = _person(self._uses[signature][key])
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


def _person(uses: list[Spelling]) -> _Person:
    recent = uses[-RECENT_USES:]
    forms, context = Counter(use.name for use in recent), Counter(" ".join(u.context for u in recent).split())
    initials = next(filter(None, map(initials_of, forms)), "")
    return _Person(
        forms.most_common(1)[0][0], initials, len(uses), forms, dict(context.most_common(MAX_CONTEXT))
    )
