"""What intake extracts from each sentence for novelty."""

from msgspec import Struct, field

from agents.core.documents import FeatureKey
from agents.text.figures import Figure

# What a sentence is like, as bits of `Shape.traits`.
CLAUSE = 1  # it has a finite verb, or its language has no tagger
ENDED = 2  # it ends as a sentence does
PAST = 4
REFERS_BACK = 8  # it needs the sentence before it: "He denied that."
PERSONAL = 16  # it says I, we or you
QUESTION = 32
QUOTE = 64  # it starts or ends inside quotation marks
ATTRIBUTED = 128
BACKGROUND = 256  # it looks back a month or more
CAPTION = 512  # it describes a photograph or the page, or is a teaser
UNASSERTED = 1024  # something in it is negated, refused or only supposed


def stands_alone(traits: int) -> bool:
    """Whether it is a whole statement, which a reader understands without its neighbours."""
    return traits & (CLAUSE | ENDED | REFERS_BACK | QUESTION | QUOTE | PERSONAL | CAPTION) == CLAUSE | ENDED


def is_statement(traits: int) -> bool:
    """Whether it is a whole statement by the article, and no headline, caption or question."""
    return could_be_news(traits) and bool(traits & CLAUSE)


def could_be_news(traits: int) -> bool:
    """Whether it is a statement by the article, even one that needs its neighbours."""
    return traits & (ENDED | QUESTION | PERSONAL | CAPTION) == ENDED


class Shape(Struct, array_like=True, omit_defaults=True):
    """What is known of a sentence besides its terms."""

    traits: int
    words: int
    capitals: int  # words that start with one
    figures: list[Figure] = field(default_factory=list)
    denied: list[str] = field(default_factory=list)  # the terms of the statement that it flatly denies
    turns: list[str] = field(default_factory=list)  # the turning points that it says have happened
    main_turn: bool = False  # the first of them is its main verb


class NoveltyFeatures(Struct):
    shapes: list[Shape]  # one for each sentence
    lead: int | None = None  # the index of an article's sentence that says what happened


FEATURES = FeatureKey("novelty", NoveltyFeatures)
