"""What intake extracts from an article for developments, and the form in which articles are compared."""

from msgspec import Struct, field

from agents.core.documents import FeatureKey

MIN_FOUNDER = 0.6  # an article less likely than this to be a report may join a development, but starts none
MIN_TEXT_FOUNDER = 0.85  # unless its text alone is this likely to be one
MIN_REPORT = 0.15  # having joined one is further evidence, so then this is enough to count as a report


class Fact(Struct, frozen=True, array_like=True):
    """A toll that an article's opening gives: "31 people died" is 31 `dead`."""

    unit: str
    value: float
    sentence: int | None  # its index, or None for the headline
    span: tuple[int, int]  # character offsets into that sentence


class ArticleFeatures(Struct, kw_only=True, omit_defaults=True):
    """The defaults are for text that is not tagged English, which the models cannot read."""

    report: float = 1.0  # the chance that it reports something that happened, and is not comment
    text_report: float = 1.0  # the same without the headline, which may be a question above a plain report
    major: float = 0.0  # how major that sounds, in log odds; 0 is the average report
    lead: int = 0  # the index of the sentence that says what happened
    highlights: list[tuple[int, int]] = field(default_factory=list)  # character spans of the lead
    headline_tells: bool = False  # if not, the lead makes the better title
    day: int | None = None  # when it happened, in days since 1970, if the opening says so
    verbs: list[str] = field(default_factory=list)  # of the headline and the lead
    tolls: list[Fact] = field(default_factory=list)
    denied: str | None = None  # the one of those verbs that the lead negates
    ended: bool = False  # it says that something has ended, reopened or resumed


class Terms(Struct, array_like=True, frozen=True):
    """A sparse vector."""

    slots: bytes  # hashes of the terms, as uint16
    weights: bytes  # as float16


class Profile(Struct, kw_only=True, frozen=True):
    """An article as matching sees it. A development is matched by the profiles of its first articles."""

    time: int
    space: (
        str  # only profiles of one space are compared: `MEANING` if there is a vector, or else the language
    )
    vector: bytes  # int8; outside `MEANING` it is a hash of the terms, which only finds candidates
    lang: str = "en"
    source: int  # a fingerprint, or 0 if the source is unknown
    report: float
    day: int | None
    body: Terms  # words and pairs of words, of unit length
    headline: Terms  # the weights sum to 1
    opening: Terms  # every weight is 1


FEATURES = FeatureKey("developments", ArticleFeatures)
