"""What intake finds in an article, and the table that keeps it by story."""

from typing import Literal

from msgspec import Struct

from agents.core import labels
from agents.core.documents import FeatureKey
from agents.core.identity import DocRef
from agents.core.tables import Table

LEAD = 3  # an article's first sentences, which give its news
MAX_ALIKE = 6  # reports of one figure that are kept: the first few and the latest
Qualifier = Literal["at least", "more than", "about", "up to", "between"]


class Claim(Struct, kw_only=True, omit_defaults=True):
    """One figure or state, as one sentence gives it."""

    kind: str  # one of `figures.TOLLS`, "vote", "price" or "state"
    subject: str | None = None  # who is counted, if not people in general; who voted; what is open
    place: str | None = None
    setting: tuple[str, ...] = ()  # the places that the article's headline and lead name
    value: float  # of a vote, the first tally; of a state, 1 for open and 0 for closed
    high: float | None = None  # the top of a range
    qualifier: Qualifier | None = None
    shown: str  # as a reader sees it, such as "at least 31"
    change: Literal["rise", "revision"] | None = None  # the sentence says that the figure has changed
    speaker: str | None = None  # whom its clause cites
    rival: bool = False  # its article first gave another speaker's figure for the same thing
    sentence: int | None = None  # None for the headline
    span: tuple[int, int] = (0, 0)  # characters of the sentence
    headlined: bool = False  # the headline gives it, in this sentence or besides it

    @property
    def leads(self) -> bool:
        return self.headlined or (self.sentence or 0) < LEAD


class Report(Struct, omit_defaults=True):
    """A claim, and who made it."""

    claim: Claim
    text: str
    document: DocRef
    time: int
    voice: int  # a fingerprint of the publisher
    url: str | None = None
    lang: str = "en"


CLAIMS = FeatureKey("facts", list[Claim])
# A story's reports, in event time.
REPORTS: Table[list[Report]] = Table(
    "facts.reports",
    list[Report],
    per="story",
    quotes=lambda _, reports: [label for report in reports for label in labels.document(report.document)],
)
