from msgspec import Struct


class StandingQuery(Struct, kw_only=True):
    id: str
    query: str  # as the user typed it
    terms: list[str]  # lemmas of what it asks for, as in `Sentence.terms`
