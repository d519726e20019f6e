"""The features that intake extracts for credibility."""

from msgspec import Raw, Struct, field

from agents.core.documents import Document, FeatureKey
from stream.codec import decode, encode

# The five classes of Recasens et al., and the style model's loaded words.
CLASS_BITS = {"lemma": 1, "hedge": 2, "factive": 4, "implicative": 8, "report": 16, "loaded": 32}


class BiasSpan(Struct, array_like=True, gc=False):
    """A bias word or phrase."""

    start: int  # character offsets into its sentence
    end: int
    classes: int  # of `CLASS_BITS`

    @property
    def listed(self) -> bool:
        """Whether it is in the published lists. Only such words count in `bias_words` and `bias_share`."""
        return self.classes != CLASS_BITS["loaded"]


class Phrase(Struct, array_like=True, gc=False):
    """Two words, one an adjective or adverb. They are stored as hashes, so that the counts hold no text."""

    whole: int
    modifier: int
    positive: int  # how many anchor words of each kind are near
    negative: int


class StoredStyle(Struct, array_like=True, gc=False):
    """The measures of one sentence."""

    words: int
    paragraph: int
    positivity: float | None  # None if SentiWordNet has none of its content words
    negativity: float | None
    objectivity: float | None
    bias_spans: list[BiasSpan]


class Style(StoredStyle):
    phrases: list[Phrase] = field(default_factory=list)  # they are needed only when an article arrives


class CredibilityFeatures(Struct):
    opinions: list[float | None]  # one for each sentence; intake copies these two onto the sentences
    biases: list[float | None]
    styles: list[Style]
    agency: str | None = None  # the news agency that its dateline credits


FEATURES = FeatureKey("credibility", CredibilityFeatures)


def trim(article: Document) -> dict[str, Raw]:
    """It runs in the stories agent, so it decodes no more than it must."""
    fields = decode(article.features[FEATURES.analysis], dict[str, Raw])
    return {FEATURES.analysis: Raw(encode(fields | {"styles": decode(fields["styles"], list[StoredStyle])}))}
