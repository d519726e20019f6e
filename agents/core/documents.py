"""An article or tweet as intake has parsed it, and the features that the analyses extracted."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from msgspec import Raw, Struct, field

from agents.core.identity import DocRef, TweetIds
from stream.codec import decode, encode

F = TypeVar("F")
OPINION_FROM = 0.5  # a sentence that scores less is written as fact


class HeldAttitude(Struct, frozen=True, array_like=True, gc=False):
    holder: str  # a name
    target: str  # a name or a noun phrase
    score: float  # from -1 to 1


class Sentence(Struct, omit_defaults=True):
    text: str  # verbatim
    terms: list[str] = field(default_factory=list)  # its lemmas in order, less stop words and punctuation
    entities: list[str] = field(default_factory=list)  # the names in it, as written
    paragraph: int = 0
    opinion: float | None = None
    bias: float | None = None
    attitudes: tuple[HeldAttitude, ...] = ()  # the clear ones


class Document(Struct, kw_only=True, omit_defaults=True, tag="Document", dict=True):
    """A parsed article or tweet. The fields that it shares with `Post` are described there."""

    kind: Literal["article", "tweet"]
    ref: DocRef
    time: int
    arrived: float
    dated: bool = True
    lang: str
    url: str | None = None
    story: str | None = None
    subject: str | None = None
    author: str | None = None
    alias: str | None = None
    repost_of: str | None = None
    reply_to: str | None = None
    links: list[str] = field(default_factory=list)
    backfill: bool = False
    title: Sentence | None = None
    sentences: list[Sentence]  # of the text; of the title if there is no text
    # The sentence vector of an article's headline and lead. Read it with `text.encoder.unpacked`.
    vector: bytes = b""
    # What each analysis extracted, by its name. It stays JSON until a `FeatureKey` reads it.
    features: dict[str, Raw] = field(name="readings")

    @property
    def with_title(self) -> list[Sentence]:
        return [self.title, *self.sentences] if self.title else self.sentences

    @property
    def tweet_ids(self) -> TweetIds | None:
        """The ids by which a platform's notices can name it. None for an article."""
        return TweetIds(self.author, self.repost_of, self.alias) if self.kind == "tweet" else None


@dataclass(frozen=True)
class FeatureKey(Generic[F]):
    """Typed access to what one analysis's `extract` returned for a document."""

    analysis: str
    kind: type[F]

    def of(self, document: Document) -> F | None:
        """None if the analysis does not apply to the document, or failed on it."""
        decoded: dict[str, F | None] = vars(document)
        if self.analysis not in decoded:
            stored = document.features.get(self.analysis)
            decoded[self.analysis] = None if stored is None else decode(stored, self.kind)
        return decoded[self.analysis]

    def required(self, document: Document) -> F:
        features = self.of(document)
        assert features is not None, f"the document has no features for {self.analysis}"
        return features

    def pack(self, features: F | None) -> dict[str, Raw]:
        """Encode features in the form that `Document.features` holds."""
        return {} if features is None else {self.analysis: Raw(encode(features))}
