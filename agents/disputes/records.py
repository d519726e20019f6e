"""What intake finds in an article, and the table that keeps it by story."""

from msgspec import Struct, field

from agents.core import labels
from agents.core.conflicts import Statement
from agents.core.documents import FeatureKey
from agents.core.tables import Table

SENTENCES = 20  # of an article, that are read


class Denial(Struct, kw_only=True, omit_defaults=True):
    """What a sentence says is not so."""

    sentence: int
    speaker: str | None = None
    denied: str = ""  # as an affirmative clause; empty in "Voss denied the report"
    terms: list[str] = field(
        default_factory=list
    )  # the stems of `denied`, or of "theft" in "a charge of theft"
    verb: str = ""  # the stem of its main word
    claimant: str | None = None  # the last word of the name in "denied Reyes's claim"
    refers_to: int | None = None  # the sentence just before that makes the claim
    start: int = 0  # the character at which it follows its claim, as in "…, a charge that Voss denies"
    explicit: bool = False  # it is called false, and not only negated
    passing: bool = False  # it may become true later, as "has not resigned" may


class DisputeFeatures(Struct, omit_defaults=True):
    assertions: list[int]  # the sentences that state something, and deny or suppose nothing
    denials: list[Denial] = field(default_factory=list)


class Assertion(Struct, array_like=True):
    statement: Statement
    terms: list[str]  # stems
    leads: bool


class StatedDenial(Struct, array_like=True):
    statement: Statement
    denial: Denial


class Said(Struct):
    """The latest that a story's articles have asserted and denied, in order of arrival."""

    assertions: list[Assertion] = field(default_factory=list)
    denials: list[StatedDenial] = field(default_factory=list)


def _quoted(_: str, said: Said) -> list[str]:
    documents = {each.statement.document for part in (said.assertions, said.denials) for each in part}
    return [label for document in sorted(documents) for label in labels.document(document)]


FEATURES = FeatureKey("disputes", DisputeFeatures)
SAID: Table[Said] = Table("disputes.said", Said, per="story", quotes=_quoted)
