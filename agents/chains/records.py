"""The dates that intake extracts for chains, and the measures of a chain."""

from msgspec import Struct

from agents.core.documents import FeatureKey


class DateMention(Struct, frozen=True, array_like=True):
    sentence: int
    day: int  # days since 1970
    explicit: bool  # "May 3", as against "Friday" or "yesterday"
    recalls: bool = False  # the sentence says what happened on that earlier day, and can be quoted alone


class ChainsFeatures(Struct):
    dates: list[DateMention]


class Link(Struct, kw_only=True):
    strength: float  # the chance that it joins two articles of one story
    words: list[str]  # the heaviest words that the two share
    active: list[str]  # the words that minedge's program chose for it
    repeat: bool  # its second article is already in the chain


class Measures(Struct, kw_only=True):
    coherence: float
    minedge: float
    dispersion: float
    links: list[Link]

    @property
    def weakest(self) -> int | None:
        return min(range(len(self.links)), key=lambda i: self.links[i].strength, default=None)


FEATURES = FeatureKey("chains", ChainsFeatures)
