from typing import Literal

from msgspec import Struct, field


class Node(Struct, omit_defaults=True):
    """A part of a query. The first three kinds have `parts`, and the others `words`."""

    kind: Literal["and", "or", "not", "word", "acronym", "phrase", "source"]
    words: list[str] = field(default_factory=list)  # of a word: its forms, any of which will do
    parts: list["Node"] = field(default_factory=list)


class StandingQuery(Struct, kw_only=True):
    id: str
    query: str  # as the user typed it
    terms: list[str]  # lemmas of what it asks for, as in `Sentence.terms`
    needed: int  # how few of those a text can match with
    tree: Node
