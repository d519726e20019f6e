"""The features that stories extracts from each document, in intake."""

from msgspec import Raw, Struct, field, structs

from agents.core.documents import Document, FeatureKey


class StoriesFeatures(Struct, kw_only=True, omit_defaults=True):
    vector: bytes  # see `vectors.py`; most stored articles' is empty
    bloom_filter: bytes = b""  # likewise; see `bloom_filter.py`
    subject: str | None
    names: list[str]  # the main ones, in full and as written, the most prominent first
    name_terms: list[str]  # the terms that are part of a name
    figures: list[str] = field(default_factory=list)  # the numbers in the lead, dates left out
    title_figures: list[str] = field(default_factory=list)
    # Fingerprints, which ignore case and punctuation.
    wording: int  # of a tweet less its handles and links; of an article's headline
    opening: int  # of a tweet's first words; of the end of an article's first sentence, past any dateline
    sentences: list[int] = field(default_factory=list)  # of each sentence of an article
    fragments: list[int] = field(default_factory=list)  # indexes of the sentences that do not read as prose
    links: list[str] = field(default_factory=list)  # a tweet's, those in its text too
    retweet: bool = False  # it starts with "RT @name"


FEATURES = FeatureKey("stories", StoriesFeatures)
features_of = FEATURES.required


def trim(article: Document) -> dict[str, Raw]:
    """These two are seldom needed again, and can be worked out from the sentences."""
    features, terms = features_of(article), sum(len(sentence.terms) for sentence in article.sentences)
    # An article that is only a headline has it as its sentences too, where it must not count again.
    vector = features.vector if article.title and terms == len(article.title.terms) else b""
    return FEATURES.pack(structs.replace(features, vector=vector, bloom_filter=b""))
