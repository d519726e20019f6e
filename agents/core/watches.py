"""A watch's query once it has been parsed, and what it found in a document."""

from typing import Literal

from msgspec import Struct, field

TITLE = -1  # the sentence index of a mention in the title
ABOUT = 0.5  # from this prominence on, a document is about the subject; below it, it mentions it in passing


class Node(Struct, omit_defaults=True):
    """A part of a query. The first three kinds have `parts`, and the others `words`."""

    kind: Literal["and", "or", "not", "word", "acronym", "phrase", "source"]
    words: list[str] = field(default_factory=list)  # of a word: its forms, any of which will do
    parts: list["Node"] = field(default_factory=list)


class Mention(Struct, frozen=True, array_like=True, order=True, gc=False):
    """Where a document names a watch's subject."""

    sentence: int  # an index of `Document.sentences`, or `TITLE`
    start: int  # character offsets into that sentence's text
    end: int


class WatchTopic(Struct, kw_only=True):
    """A watch's id, and what it is about."""

    id: str
    terms: list[str]  # lemmas of what it asks for, as in `Sentence.terms`
    needed: int  # the fewest of those terms that a matching text can have


class WatchMatch(WatchTopic, kw_only=True, omit_defaults=True):
    """The part of a watch that travels with a document that it matches."""

    prominence: float = 1.0  # up to 1; 0 only if the document does not match
    mentions: list[Mention] = field(default_factory=list)  # in order; none for a query such as source:NAME
    alerts: bool = True  # the document is prominent enough for this watch's alerts

    @property
    def about(self) -> bool:
        return self.prominence >= ABOUT


class StandingQuery(WatchTopic, kw_only=True):
    query: str  # as the user typed it
    tree: Node

    @property
    def topic(self) -> WatchMatch:
        return WatchMatch(id=self.id, terms=self.terms, needed=self.needed)
