from msgspec import Struct, field

from agents.core.documents import FeatureKey

CORROBORATING_SENTENCES = 80  # from the top of an article


class DepthFeatures(Struct, kw_only=True, omit_defaults=True):
    """Terms are those of `terms.py`, joined by spaces."""

    # Of a tweet.
    explanatory: float | None = None
    broken_rules: list[int] | None = None
    terms: str = ""
    nouns_and_verbs: str = ""
    negated: str = ""
    # Of a reference: each sentence's terms. Of an article, once routed: each sentence's lemmas.
    sentences: list[str] = field(default_factory=list)
    # Of a tweet or an article: the sentences that call something false. Of an article: those with a negation.
    denials: list[int] = field(default_factory=list)
    negations: list[int] = field(default_factory=list)


FEATURES = FeatureKey("depth", DepthFeatures)
