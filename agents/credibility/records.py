"""What intake reads from a document's wording."""

from msgspec import Struct

from agents.core.documents import FeatureKey

# The five classes of Recasens et al., and the style model's loaded words.
CLASS_BITS = {"lemma": 1, "hedge": 2, "factive": 4, "implicative": 8, "report": 16, "loaded": 32}


class Mark(Struct, array_like=True, gc=False):
    """A bias word or phrase."""

    start: int  # character offsets into its sentence
    end: int
    classes: int  # of `CLASS_BITS`

    @property
    def listed(self) -> bool:
        """Whether it is in the published lists, which alone make up the count and the share."""
        return self.classes != CLASS_BITS["loaded"]


class Phrase(Struct, array_like=True, gc=False):
    """Two words, one an adjective or adverb. Fingerprints stand for them, so that counts hold no text."""

    whole: int
    modifier: int
    positive: int  # how many anchor words of each kind are near
    negative: int


class Style(Struct, array_like=True):
    """One sentence."""

    words: int
    paragraph: int
    positivity: float | None  # None if SentiWordNet has none of its content words
    negativity: float | None
    objectivity: float | None
    marks: list[Mark]
    phrases: list[Phrase]


class CredibilityFeatures(Struct):
    opinions: list[float | None]  # one for each sentence; intake copies these two onto the sentences
    biases: list[float | None]
    styles: list[Style]
    agency: str | None = None  # the news agency that its dateline credits


FEATURES = FeatureKey("credibility", CredibilityFeatures)
