"""An article or tweet after intake has read it."""

from typing import Literal

from msgspec import Struct, field, structs

from agents.chains.records import ChainsReading
from agents.credibility.records import CredibilityReading
from agents.depth.records import DepthReading
from agents.novelty.records import NoveltyReading
from agents.opinion.records import OpinionReading
from agents.polarization.records import PolarizationReading
from agents.records.identity import DocRef, Posted
from agents.stories.records import StoriesReading


class Sentence(Struct, omit_defaults=True):
    text: str  # verbatim
    terms: list[str] = field(default_factory=list)  # its lemmas in order, less stop words and punctuation
    entities: list[str] = field(default_factory=list)  # the names in it, as written
    paragraph: int = 0
    opinion: float | None = None
    bias: float | None = None


class Readings(Struct, kw_only=True, omit_defaults=True):
    """What each analysis took from the parse, for its own agent."""

    stories: StoriesReading | None = None
    novelty: NoveltyReading | None = None
    chains: ChainsReading | None = None
    credibility: CredibilityReading | None = None
    polarization: PolarizationReading | None = None
    opinion: OpinionReading | None = None
    depth: DepthReading | None = None

    def adds_to(self, earlier: "Readings") -> bool:
        """Whether it has one that `earlier` lacks, as when an analysis that failed has been mended."""
        pairs = zip(structs.astuple(self), structs.astuple(earlier), strict=True)
        return any(now is not None and before is None for now, before in pairs)


class Document(Struct, kw_only=True, omit_defaults=True, tag=True):
    """Fields that it shares with `Post` mean the same."""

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
    links: list[str] = field(default_factory=list)
    backfill: bool = False
    title: Sentence | None = None
    sentences: list[Sentence]  # of the text; of the title if there is no text
    readings: Readings

    @property
    def with_title(self) -> list[Sentence]:
        return [self.title, *self.sentences] if self.title else self.sentences

    @property
    def posted(self) -> Posted | None:
        return Posted(self.author, self.repost_of, self.alias) if self.kind == "tweet" else None

    def carrying(self, readings: Readings, *, sentences: bool = True) -> "Document":
        """A copy with only what one analysis needs."""
        return structs.replace(self, readings=readings, sentences=self.sentences if sentences else [])
