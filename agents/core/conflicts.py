"""Statements of a story that conflict. Each analysis that finds them writes a table of its own."""

from typing import Literal

from msgspec import Struct, field

from agents.core import labels
from agents.core.identity import DocRef
from agents.core.tables import Table

Case = Literal["dispute", "correction", "update"]


class Statement(Struct, kw_only=True, omit_defaults=True):
    """A sentence of an article."""

    text: str
    document: DocRef
    time: int
    voice: int  # a fingerprint of the publisher
    url: str | None = None
    speaker: str | None = None  # whom the sentence cites
    marks: list[tuple[int, int]] = field(default_factory=list)  # the characters that conflict

    @property
    def wording(self) -> tuple[object, ...]:
        """Equal in a reprint, and different for two figures of one sentence."""
        return self.text, *self.marks


class Conflict(Struct, kw_only=True, omit_defaults=True):
    """Two claims that cannot both hold, each with the statements that carry it, oldest first."""

    case: Case
    claim: list[Statement]
    counterclaim: list[Statement]
    score: float  # how surely they conflict
    about: str | None = None  # the kind of figure, if they give one differently
    settled_by: Statement | None = None
    alerted: bool = False

    @property
    def sides(self) -> tuple[list[Statement], list[Statement]]:
        return self.claim, self.counterclaim

    def continued_by(self, other: "Conflict") -> bool:
        """Disputes that share a sentence are one. Each update or correction is a step of its own."""
        ours, theirs = ({said.wording for side in each.sides for said in side} for each in (self, other))
        alike = (self.case, self.about) == (other.case, other.about)
        return alike and (not ours.isdisjoint(theirs) if self.case == "dispute" else ours == theirs)

    @property
    def statements(self) -> list[Statement]:
        return [*self.claim, *self.counterclaim, *filter(None, [self.settled_by])]


def _table(name: str) -> Table[list[Conflict]]:
    return Table(
        name,
        list[Conflict],
        per="story",
        quotes=lambda _, row: [
            x for each in row for s in each.statements for x in labels.document(s.document)
        ],
    )


DENIAL_CONFLICTS = _table("disputes.conflicts")
FIGURE_CONFLICTS = _table("facts.conflicts")
SENTENCE_CONFLICTS = _table("novelty.conflicts")
