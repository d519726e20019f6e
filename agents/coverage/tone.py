"""How a document treats a subject: its tone towards it, and the sentences for and against it."""

from pathlib import Path

from agents.core.documents import Document
from agents.core.watches import Mention
from agents.coverage.tables import Match


class ToneReader:
    def __init__(self, document: Document, cache: Path) -> None:
        self._document, self._cache = document, cache

    def match(self, mentions: list[Mention], about: bool) -> Match:
        return Match(about)

    def opening(self, name: str) -> Match:
        return Match(True)
