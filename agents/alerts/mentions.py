"""Finds the rows that a forgotten document is in, without reading them all."""

from collections import defaultdict
from collections.abc import Iterable

from agents.records.corrections import Forget
from agents.records.identity import DocRef


class Mentions:
    def __init__(self) -> None:
        self._documents: dict[str, set[DocRef]] = {}
        self._rows_by_source: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, row: str, documents: Iterable[DocRef]) -> None:
        self._documents[row] = set(documents)
        for document in self._documents[row]:
            self._rows_by_source[document.source].add(row)

    def discard(self, row: str) -> None:
        for source in {document.source for document in self._documents.pop(row, ())}:
            self._rows_by_source[source].discard(row)
            if not self._rows_by_source[source]:
                del self._rows_by_source[source]

    def pop_covered(self, forget: Forget) -> list[str]:
        candidates = self._rows_by_source.get(forget.source, ())
        rows = sorted(row for row in candidates if any(map(forget.covers, self._documents[row])))
        for row in rows:
            self.discard(row)
        return rows
