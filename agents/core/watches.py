"""A watch's query, once it has been parsed."""

from typing import Literal

from msgspec import Struct, field


class Node(Struct, omit_defaults=True):
    """A part of a query. The first three kinds have `parts`, and the others `words`."""

    kind: Literal["and", "or", "not", "word", "acronym", "phrase", "source"]
    words: list[str] = field(default_factory=list)  # of a word: its forms, any of which will do
    parts: list["Node"] = field(default_factory=list)


class WatchTopic(Struct, kw_only=True):
    """The part of a watch that travels with a document: its id, and what it is about."""

    id: str
    terms: list[str]  # lemmas of what it asks for, as in `Sentence.terms`
    needed: int  # the fewest of those terms that a matching text can have


class StandingQuery(WatchTopic, kw_only=True):
    query: str  # as the user typed it
    tree: Node

    @property
    def topic(self) -> WatchTopic:
        return WatchTopic(id=self.id, terms=self.terms, needed=self.needed)
