"""A watch's query once it has been parsed, and what it found in a document."""

from typing import Literal

from msgspec import Struct, field

TITLE = -1  # the sentence index of a mention in the title
ABOUT = 0.5  # from this prominence on, a document is about the subject; below it, it mentions it in passing
AlertOn = Literal["about", "mention"]  # the articles that raise a watch's alerts


class Node(Struct, omit_defaults=True):
    """A part of a query. The first four kinds have `parts`, and the others `words`."""

    # "acronym" is release 0.1.0's name for "exact".
    kind: Literal[
        "and", "or", "not", "near", "word", "phrase", "exact", "acronym", "entity", "source", "lang", "kind"
    ]
    words: list[str] = field(default_factory=list)  # of a word: its forms, any of which will do
    parts: list["Node"] = field(default_factory=list)
    title: bool = False  # it must be in the title
    distance: int = 0  # of "near": the most words between its two parts
    ordered: bool = False  # of "near": its first part must come first
    aliases: list[int] = field(default_factory=list)  # of an entity: see `query.actors.with_aliases`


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
    alert_on: AlertOn = "mention"  # as did every watch of release 0.1.0, whose records lack this field
    archive: bool = False
